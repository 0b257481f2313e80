// Brings a block's quad records into shared scratch in wide loads, well ahead of their use.
#pragma once

#include "kernels/block_job.h"
#include "kernels/intrinsics.h"

namespace cudaj2k::ht {

class RecordReader {
 public:
  using Group = Pack<uint32_t, HtBlockJob::kGroup / 2>;
  static constexpr uint32_t kRingBytes = 2 * kLanes * sizeof(Group);
  /// The ring's start is repeated behind its end, so that no read has to wrap.
  static constexpr int kRepeated = kLanes / HtBlockJob::kGroup;
  using Ring = std::array<Group, 2 * kLanes + kRepeated>;

  KERNEL_FN RecordReader(const uint8_t* records, uint32_t bytes, Ring& ring)
      : records_(records), bytes_(bytes), ring_(ring) {
    fetch();
  }

  /// The records from a byte offset on, for `count` lanes, and zeros for the rest. Offsets only grow.
  KERNEL_FN Lanes<uint32_t> read(uint32_t offset, uint32_t count) {
    if (offset + 2 * count > filled_) refill();
    const auto first = static_cast<int>(offset % kRingBytes / 2);
    Lanes<uint32_t> records;
    for_lanes([&](int lane) {
      const auto record = load_shared<uint16_t>(ring_.data(), first + lane);
      records[lane] = static_cast<uint32_t>(lane) < count ? record : 0;
    });
    return records;
  }

 private:
  KERNEL_FN void fetch() {
    for_lanes([&](int lane) {
      const uint32_t offset = filled_ + lane * sizeof(Group);
      next_[lane] = offset < bytes_ ? load<Group>(records_ + offset) : Group{};
    });
  }

  KERNEL_FN void refill() {
    sync();
    for_lanes([&](int lane) {
      const uint32_t place = filled_ % kRingBytes / sizeof(Group) + lane;
      ring_[place] = next_[lane];
      if (place < kRepeated) ring_[2 * kLanes + place] = next_[lane];
    });
    sync();
    filled_ += kLanes * sizeof(Group);
    fetch();
  }

  const uint8_t* records_;
  uint32_t bytes_;
  Ring& ring_;
  uint32_t filled_ = 0;
  Lanes<Group> next_;
};

}  // namespace cudaj2k::ht
