// Threads that wait for the file system, so that the one that feeds the GPU does not.
#pragma once

#include <future>
#include <utility>
#include <vector>

#include "cuda/device/thread_pool.h"

namespace cudaj2k::cli {

/// Works on one lot of items at a time, as handing over each would cost more than a small file does. An item
/// has a `failure`, which gets the message of anything that the work throws.
template <class Item>
class Crew {
 public:
  using Step = std::function<void(Item&)>;

  /// The threads do the `work`, and the caller's own then has `conclude` called for each item, in order.
  Crew(size_t threads, Step work, Step conclude)
      : work_(std::move(work)), conclude_(std::move(conclude)), pool_(threads) {}

  /// To the next lot. Returns how many that has.
  size_t add(Item item) {
    next_.push_back(std::move(item));
    return next_.size();
  }

  bool is_busy() const {
    return running_.valid() && running_.wait_for(std::chrono::seconds(0)) == std::future_status::timeout;
  }

  /// Waits for the last lot, starts on the next, and concludes the last.
  void start_lot() {
    if (running_.valid()) running_.get();
    Lot done = std::exchange(lot_, std::exchange(next_, {}));
    // With no thread to be had, the work is done by the next call.
    if (!lot_.empty()) running_ = std::async(std::launch::async | std::launch::deferred, &Crew::run, this);
    for (Item& item : done) conclude_(item);
  }

  void finish() {
    while (!next_.empty() || !lot_.empty()) start_lot();
  }

 private:
  using Lot = std::vector<Item>;

  void run() {
    pool_.run(static_cast<uint32_t>(lot_.size()), [&](uint32_t first, uint32_t end) {
      for (uint32_t i = first; i < end; ++i) attempt(lot_[i]);
    });
  }

  void attempt(Item& item) const try { work_(item); } catch (const std::exception& error) {
    item.failure = error.what();
  }

  Step work_;
  Step conclude_;
  ThreadPool pool_;
  Lot next_;
  Lot lot_;
  std::future<void> running_;
};

}  // namespace cudaj2k::cli
