// Spreads loops over the host's cores.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace cudaj2k {

/// The cores that this process may run on.
size_t usable_cores();

class ThreadPool {
 public:
  /// Runs the items [first, end). It must not throw.
  using Body = std::function<void(uint32_t first, uint32_t end)>;

  /// `cores` counts the calling thread, which works too. The others start when there is work for them.
  explicit ThreadPool(size_t cores) : cores_(cores) {}

  /// Returns when every item has run. Several threads may call it at once.
  void run(uint32_t count, const Body& body);

 private:
  struct Loop {
    const Body& body;
    uint32_t count;
    uint32_t grain;
    std::atomic<uint32_t> next = 0;
    int helpers = 0;

    void work();
  };

  void hire(size_t count);
  void help(const std::stop_token& stop);

  size_t cores_;
  std::mutex mutex_;
  std::condition_variable_any loop_added_;
  std::condition_variable helper_left_;
  std::vector<Loop*> loops_;
  std::vector<std::jthread> threads_;
};

}  // namespace cudaj2k
