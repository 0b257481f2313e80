// Pinning is slow, so freed blocks are kept for the next frame of about that size.
#pragma once

#include <deque>
#include <mutex>

#include "cuda/device/device.h"

namespace cudaj2k {

/// Any thread may call it. The meter counts the blocks that wait.
class PinnedCache : public std::enable_shared_from_this<PinnedCache> {
 public:
  explicit PinnedCache(std::shared_ptr<Device> device) : device_(std::move(device)) {}

  /// The memory comes back here when it is freed.
  Memory take(size_t bytes);

  /// For a coded frame, in pinned memory only if that helps.
  Memory take_for_frame(size_t bytes);

  /// Small frames are copied by the host, to travel together.
  bool pins(size_t bytes) const { return device_->is_gpu() && bytes >= kSmallDownload; }

 private:
  struct Spare {
    size_t size;
    Memory block;
  };

  Memory find(size_t size);
  size_t room_for_spares() const;
  void keep(size_t size, Memory block) noexcept;

  std::shared_ptr<Device> device_;
  std::mutex mutex_;
  std::deque<Spare> spares_;  ///< The newest first.
  size_t lent_ = 0;
  size_t most_lent_ = 0;
  Share spare_bytes_{device_->meter()};
};

}  // namespace cudaj2k
