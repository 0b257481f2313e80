#include "cuda/device/thread_pool.h"

#include <sched.h>

#include <algorithm>
#include <system_error>

namespace cudaj2k {

size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores)
                                                          : std::max(std::thread::hardware_concurrency(), 1U);
}

void ThreadPool::hire(size_t count) try {
  while (threads_.size() + 1 < std::min(cores_, count))
    threads_.emplace_back([this](const std::stop_token& stop) { help(stop); });
} catch (const std::system_error&) {
  cores_ = threads_.size() + 1;  // The system allows no more.
}

void ThreadPool::Loop::work() {
  for (uint32_t first = 0; (first = next.fetch_add(grain)) < count;)
    body(first, std::min(first + grain, count));
}

void ThreadPool::run(uint32_t count, const Body& body) {
  constexpr size_t kPiecesPerCore = 16;
  std::unique_lock lock(mutex_);
  hire(count);
  Loop loop{body, count, static_cast<uint32_t>(count / (kPiecesPerCore * cores_) + 1)};
  loops_.push_back(&loop);
  lock.unlock();
  if (count > 1) loop_added_.notify_one();
  loop.work();
  lock.lock();
  std::erase(loops_, &loop);
  helper_left_.wait(lock, [&] { return loop.helpers == 0; });
}

void ThreadPool::help(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (loop_added_.wait(lock, stop, [&] { return !loops_.empty(); })) {
    Loop* loop = loops_.front();
    ++loop->helpers;
    lock.unlock();
    // Each helper calls the next, so that a short loop does not wake them all.
    if (loop->next + loop->grain < loop->count) loop_added_.notify_one();
    loop->work();
    lock.lock();
    std::erase(loops_, loop);
    if (--loop->helpers == 0) helper_left_.notify_all();
  }
}

}  // namespace cudaj2k
