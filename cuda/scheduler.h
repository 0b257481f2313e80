// Frames go in without waiting and come out in order, many at a time in between.
#pragma once

#include <malloc.h>

#include <algorithm>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <utility>
#include <vector>

#include "cuda/fitting.h"
#include "cuda/task.h"

namespace cudaj2k {

/// Each worker has a queue of its own. A free worker takes all the waiting frames that fit a batch and never
/// waits for more, so a live stream gets batches of one and a backlog gets full ones.
///
/// A request has `samples`, and input_bytes() takes it. One thread at a time may submit and receive; any may
/// call wait_until_ready().
template <class Request, class Outcome>
class Scheduler {
 public:
  static constexpr size_t kMaxInFlight = 1024;

  /// Gives every task an outcome. A frame that is alone is `urgent`.
  using Runner = std::function<void(std::span<Task<Request, Outcome>* const>, bool urgent)>;
  using RunnerMaker = std::function<Runner(size_t worker)>;

  Scheduler(const Device& device, const Capacity& capacity, RunnerMaker make_runner)
      : on_gpu_(device.is_gpu()),
        meter_(device.meter()),
        capacity_(capacity),
        make_runner_(std::move(make_runner)),
        planned_{capacity.queues, capacity.batch_samples} {}

  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  /// Waits for the batches that have started.
  ~Scheduler() { discard(); }

  /// For fewer than kMaxInFlight frames in flight.
  void submit(Request request) {
    const std::scoped_lock lock(mutex_);
    if (submitted_ - received_ == kMaxInFlight)
      throw Error(Fault::unsupported, "too many frames are in flight");
    call_worker();
    slot(submitted_++) = {.task = {std::move(request), {}}};
  }

  /// For the thread that submits.
  size_t in_flight() const { return submitted_ - received_; }

  /// Whether receive() would return at once.
  bool ready() const {
    return finished_.load(std::memory_order_acquire) > received_.load(std::memory_order_relaxed);
  }

  /// False if stopped first.
  bool wait_until_ready(const std::stop_token& stop) {
    while (!ready() && !stop.stop_requested()) {
      if (lone_frame_running_) {
        std::this_thread::yield();  // Being woken would add a tenth to its time.
      } else {
        std::unique_lock lock(mutex_);
        progress_.wait(lock, stop, [&] { return ready() || lone_frame_running_; });
      }
    }
    return !stop.stop_requested();
  }

  /// Waits for the oldest frame in flight.
  Outcome receive() {
    wait_until_ready({});
    Outcome outcome = std::move(slot(received_).task.outcome);
    ++received_;
    return outcome;
  }

  /// Forgets every frame in flight, once nothing reads or writes them any more.
  void discard() {
    std::unique_lock lock(mutex_);
    submitted_ = taken_;
    progress_.wait(lock, [&] { return finished_ == taken_; });
    received_ = taken_;
  }

 protected:
  const Capacity& capacity() const { return capacity_; }
  bool on_gpu() const { return on_gpu_; }

  const Meter& meter() const { return *meter_; }

  /// Shrinks the batches, and then the workers, until they fit the memory. Returns how many frames in flight
  /// keep them busy. Call it with none in flight. Throws if the budget has no room for one.
  size_t fit(const Demand& demand) {
    const Fitting fitting = fit_demand(demand, capacity_, *meter_);
    limit(fitting.workers, fitting.batch * demand.frame_samples);
    reserve(fitting.reserved);
    return fitting.depth;
  }

  /// Sets some of the budget aside for the frames in flight, while there are none.
  void reserve(Footprint bytes) {
    reserved_.clear();
    if (!(meter_->statistics().memory + meter_->placed(bytes)).fits_in(meter_->budget())) free_work_memory();
    reserved_.add(bytes);
  }

  /// Workers past the limit stop, and free their memory. Call it with no frame in flight.
  void limit(size_t workers, size_t batch_samples) {
    std::vector<std::unique_ptr<Worker>> retired;  // They stop after the lock is released.
    const std::scoped_lock lock(mutex_);
    pace_ = planned_ = {workers, batch_samples};
    for (; workers_.size() > workers; workers_.pop_back()) retired.push_back(std::move(workers_.back()));
    worker_called_ = false;
  }

 private:
  using Batch = std::vector<Task<Request, Outcome>*>;

  /// Keeps offsets into a batch's input within 32 bits.
  static constexpr size_t kBatchInputBytes = 1 << 30;

  /// A neighbour that took the memory may have let go by then.
  static constexpr size_t kBatchesToRecover = 1000;

  struct Pace {
    size_t workers;
    size_t batch_samples;
  };

  struct Slot {
    Task<Request, Outcome> task;
    bool done = false;
  };

  struct Worker {
    size_t index = 0;
    Runner run;  ///< Made when it is needed. It owns the memory.
    std::condition_variable_any wake;
    bool idle = true;
    std::jthread thread;
  };

  Slot& slot(uint64_t number) { return slots_[number % kMaxInFlight]; }

  /// Prefers the first workers, so that a light load touches the memory of few.
  void call_worker() {
    if (worker_called_) return;
    auto idle = std::ranges::find_if(workers_, &Worker::idle);
    if (idle == workers_.end() || (*idle)->index >= pace_.workers) {
      if (workers_.size() >= pace_.workers) return;
      try {
        add_worker();
      } catch (const std::exception&) {
        if (workers_.empty()) throw;
        pace_.workers = workers_.size();  // The busy ones will get to the frames.
        return;
      }
      idle = std::prev(workers_.end());
    }
    (*idle)->idle = false;
    (*idle)->wake.notify_one();
    worker_called_ = true;
  }

  void add_worker() {
    auto worker = std::make_unique<Worker>();
    worker->index = workers_.size();
    worker->thread = std::jthread([this, &own = *worker](const std::stop_token& stop) { work(own, stop); });
    workers_.push_back(std::move(worker));
  }

  void take_batch(Batch& batch) {
    batch.clear();
    size_t samples = 0;
    size_t bytes = 0;
    for (; taken_ < submitted_ && batch.size() < capacity_.largest_batch; ++taken_) {
      auto& task = slot(taken_).task;
      samples += task.request.samples;
      bytes += input_bytes(task.request);
      if (!batch.empty() && (samples > pace_.batch_samples || bytes > kBatchInputBytes)) break;
      batch.push_back(&task);
    }
  }

  void free_work_memory() {
    const std::scoped_lock lock(mutex_);
    for (const auto& worker : workers_) worker->run = nullptr;
    malloc_trim(0);  // Or the heap would keep it, beside what the next attempt takes.
  }

  static bool ran_out(const Task<Request, Outcome>* task) {
    return task->outcome.error && task->outcome.error->fault() == Fault::memory;
  }

  void run(Worker& worker, std::span<Task<Request, Outcome>* const> tasks, bool urgent) try {
    if (!worker.run) {
      const std::scoped_lock lock(mutex_);
      worker.run = make_runner_(worker.index);
    }
    worker.run(tasks, urgent);
  } catch (const std::exception& failure) {
    for (auto* task : tasks) task->outcome.error = Error::from(failure);
  }

  /// Gives each frame that ran out of memory all that there is. If that helps, less is attempted for a while.
  void run_one_by_one(Worker& worker, const Batch& batch) {
    const std::scoped_lock others_wait(running_);
    size_t samples = 0;
    free_work_memory();
    for (auto* const& task : batch) {
      samples += task->request.samples;
      for (int attempt = 0; attempt < 2 && ran_out(task); ++attempt) {
        if (attempt > 0) free_work_memory();  // What the frames before it took may not suit it.
        task->outcome = {};
        run(worker, {&task, 1}, false);
      }
    }
    free_work_memory();
    if (std::ranges::any_of(batch, ran_out)) return;
    const std::scoped_lock lock(mutex_);
    batches_since_shortage_ = 0;
    pace_.batch_samples = std::min(pace_.batch_samples, samples * 3 / 4);
    if (batch.size() == 1) pace_.workers = std::max<size_t>(std::min(pace_.workers, workers_.size()) - 1, 1);
  }

  void run_batch(Worker& worker, const Batch& batch, bool alone) {
    meter_->count_batch(batch.size());
    std::shared_lock beside_others(running_);
    run(worker, batch, alone);
    beside_others.unlock();
    if (std::ranges::any_of(batch, ran_out)) run_one_by_one(worker, batch);
  }

  void mark_done(uint64_t first, size_t count) {
    for (size_t i = 0; i < count; ++i) slot(first + i).done = true;
    if (first != finished_) return;
    while (finished_ < taken_ && slot(finished_).done) ++finished_;
    lone_frame_running_ = false;
    progress_.notify_all();
  }

  void work(Worker& worker, const std::stop_token& stop) {
    Batch batch;
    std::unique_lock lock(mutex_);
    while (worker.wake.wait(lock, stop, [&] { return !worker.idle; })) {
      worker_called_ = false;
      while (taken_ < submitted_ && worker.index < pace_.workers) {
        const uint64_t first = taken_;
        if (++batches_since_shortage_ == kBatchesToRecover) pace_ = planned_;
        take_batch(batch);
        if (taken_ < submitted_) call_worker();
        const bool alone = submitted_ - finished_ == 1;
        lone_frame_running_ = alone && on_gpu_;
        lock.unlock();
        if (alone) progress_.notify_all();
        run_batch(worker, batch, alone);
        lock.lock();
        mark_done(first, batch.size());
      }
      worker.idle = true;
      if (taken_ < submitted_) call_worker();
    }
  }

  bool on_gpu_;
  std::shared_ptr<Meter> meter_;
  Share reserved_{meter_};
  Capacity capacity_;
  RunnerMaker make_runner_;
  Pace planned_;
  Pace pace_ = planned_;  ///< Less, for a while after memory ran out.
  size_t batches_since_shortage_ = 0;

  std::shared_mutex running_;  ///< Taken before mutex_.
  std::mutex mutex_;
  std::condition_variable_any progress_;
  std::vector<Slot> slots_{kMaxInFlight};
  // Counts of frames, each at most the one before.
  uint64_t submitted_ = 0;
  uint64_t taken_ = 0;
  std::atomic<uint64_t> finished_ = 0;  ///< Up to the first that is not done.
  std::atomic<uint64_t> received_ = 0;
  bool worker_called_ = false;  ///< One is on its way to the waiting frames.
  std::atomic<bool> lone_frame_running_ = false;
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace cudaj2k
