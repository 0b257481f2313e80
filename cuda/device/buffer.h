// Memory that grows to the largest size asked of it, and is then reused.
#pragma once

#include <algorithm>

#include "cuda/device/device.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace cudaj2k {

class Buffer {
 public:
  explicit Buffer(Space space) : space_(space) {}

  uint8_t* data() const { return memory_.get(); }
  size_t size() const { return size_; }

  /// Loses the content if it grows.
  uint8_t* fit(Device& device, size_t bytes) {
    if (bytes > size_) {
      // Allocating stalls the whole GPU, so small buffers leap ahead. Large ones leave room for frames to
      // vary.
      const Footprint budget = device.meter()->budget();
      const size_t longest_leap = std::min({size_t{4} << 20, budget.device / 1024, budget.host / 1024});
      const size_t size = bytes + std::max(bytes / 16, std::min(3 * bytes, longest_leap));
      memory_.reset();
      size_ = 0;
      memory_ = device.allocate(space_, size);
      size_ = size;
    }
#ifdef __SANITIZE_ADDRESS__
    // Or the room to spare would hide a kernel that overruns what was asked for.
    ASAN_UNPOISON_MEMORY_REGION(data(), bytes);
    ASAN_POISON_MEMORY_REGION(data() + bytes, size_ - bytes);
#endif
    return data();
  }

 private:
  Space space_;
  Memory memory_;
  size_t size_ = 0;
};

}  // namespace cudaj2k
