// Keeps a device's user within a budget of memory, and counts what it does.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>

namespace cudaj2k {

inline constexpr size_t kMegabyte = 1'000'000;

/// Bytes. Pinned memory counts as the host's.
struct Footprint {
  size_t device = 0;
  size_t host = 0;

  Footprint operator+(Footprint other) const { return {device + other.device, host + other.host}; }
  Footprint operator-(Footprint other) const { return {device - other.device, host - other.host}; }
  Footprint operator*(size_t count) const { return {device * count, host * count}; }
  bool fits_in(Footprint room) const { return device <= room.device && host <= room.host; }
};

/// What a batch is busy with.
enum class Phase : uint8_t { parse, upload, blocks, wavelet, packets, download, none };
inline constexpr std::array kPhaseNames = {"parse", "upload", "blocks", "wavelet", "packets", "download"};

struct Statistics {
  uint64_t frames = 0;  ///< That were sent on.
  uint64_t errors = 0;  ///< Frames that were dropped or damaged.
  uint64_t batches = 0;
  uint64_t batched_frames = 0;
  uint64_t largest_batch = 0;
  Footprint memory;
  Footprint peak_memory;
  std::array<double, kPhaseNames.size()> seconds{};
};

/// Any thread may call it.
class Meter {
 public:
  /// Without a GPU, the device's memory is the host's.
  explicit Meter(bool has_gpu = false) : has_gpu_(has_gpu) {}

  /// Before anything is taken.
  void set_budget(Footprint budget) { budget_ = budget; }
  Footprint budget() const { return budget_; }
  Footprint placed(Footprint bytes) const {
    return has_gpu_ ? bytes : Footprint{0, bytes.device + bytes.host};
  }

  void count_frame() { frames_.fetch_add(1, std::memory_order_relaxed); }
  void count_error() { errors_.fetch_add(1, std::memory_order_relaxed); }
  void count_batch(size_t frames);

  bool times_phases() const { return times_phases_; }
  void time_phases(bool wanted) { times_phases_ = wanted; }
  void add_time(Phase phase, double seconds);

  Statistics statistics() const;

 private:
  friend class Share;
  void take(Footprint bytes);
  void give_back(Footprint bytes);

  bool has_gpu_;
  Footprint budget_{SIZE_MAX, SIZE_MAX};
  std::atomic<bool> times_phases_ = false;
  std::atomic<uint64_t> frames_ = 0;
  std::atomic<uint64_t> errors_ = 0;
  mutable std::mutex mutex_;
  Statistics statistics_;
};

/// Some of a meter's budget, for as long as this lives.
class Share {
 public:
  explicit Share(std::shared_ptr<Meter> meter) : meter_(std::move(meter)) {}
  Share(const Share&) = delete;
  Share& operator=(const Share&) = delete;
  ~Share() { clear(); }

  Footprint bytes() const { return bytes_; }

  /// Throws Fault::memory rather than pass the budget.
  void add(Footprint more);
  void release(Footprint some) noexcept;
  void clear() noexcept { release(bytes_); }

 private:
  std::shared_ptr<Meter> meter_;
  Footprint bytes_;
};

/// Times the phases that a thread goes through, if the meter asks for that.
class PhaseClock {
 public:
  explicit PhaseClock(Meter& meter) : meter_(meter) {}

  void enter(Phase phase);

 private:
  Meter& meter_;
  Phase phase_ = Phase::none;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace cudaj2k
