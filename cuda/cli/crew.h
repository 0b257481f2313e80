// Threads that wait for the file system, so that the one that feeds the GPU does not.
#pragma once

#include <future>
#include <vector>

#include "cuda/device/thread_pool.h"

namespace cudaj2k::cli {

/// Works on one lot of items at a time, as handing over each would cost more than a small file does. An item
/// has a `failure`, which gets the message of anything that the work throws.
template <class Item>
class Crew {
 public:
  using Lot = std::vector<Item>;

  Crew(size_t threads, std::function<void(Item&)> work) : work_(std::move(work)), pool_(threads) {}

  bool is_busy() const {
    return running_.valid() && running_.wait_for(std::chrono::seconds(0)) == std::future_status::timeout;
  }

  /// Waits for the last lot, which it returns, and starts on the next.
  Lot exchange(Lot next) {
    if (running_.valid()) running_.get();
    std::swap(lot_, next);
    // With no thread to be had, the work is done by the next call.
    if (!lot_.empty()) running_ = std::async(std::launch::async | std::launch::deferred, &Crew::run, this);
    return next;
  }

 private:
  void run() {
    pool_.run(static_cast<uint32_t>(lot_.size()), [&](uint32_t first, uint32_t end) {
      for (uint32_t i = first; i < end; ++i) attempt(lot_[i]);
    });
  }

  void attempt(Item& item) const try { work_(item); } catch (const std::exception& error) {
    item.failure = error.what();
  }

  std::function<void(Item&)> work_;
  ThreadPool pool_;
  Lot lot_;
  std::future<void> running_;
};

}  // namespace cudaj2k::cli
