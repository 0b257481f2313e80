// The MagSgn stream of an HT block, unstuffed by a whole warp so that lanes can read at any bit.
#pragma once

#include "kernels/ht_readers.h"

namespace cudaj2k::ht {

class MagSgnReader {
 public:
  /// Holds the most that 32 quads take (124 words) and one refill.
  using Ring = std::array<uint32_t, 256>;

  KERNEL_FN MagSgnReader(const CleanupSegment& segment, Ring& ring)
      : ring_(ring),
        lead_(static_cast<int>(reinterpret_cast<uintptr_t>(segment.data) & 3)),
        words_(segment.data - lead_),
        size_(segment.prefix_size() + lead_),
        position_(8 * lead_) {
    fetch();
  }

  /// Shares out the next bits: each lane's count in `lengths` becomes the position of its own.
  KERNEL_FN void share(Lanes<uint32_t>& lengths) {
    const uint32_t total = exclusive_scan(lengths);
    for_lanes([&](int lane) { lengths[lane] += position_; });
    position_ += total;
    while (filled_ < position_) refill();
  }

  /// The 32 bits from a position on. Only those of the last share() mean anything.
  KERNEL_FN uint32_t at(uint32_t position) const {
    return bits_from(word(position / 32), word(position / 32 + 1), position);
  }

  /// An encoder may leave out a last byte of 0xFF, but no more.
  KERNEL_FN bool overran() const { return position_ > 8U * (size_ + 1); }

 private:
  KERNEL_FN uint32_t& word(uint32_t index) const { return ring_[index % std::tuple_size_v<Ring>]; }

  KERNEL_FN void fetch() {
    for_lanes([&](int lane) {
      const int offset = offset_ + 4 * lane;
      next_[lane] = offset < size_ ? load<uint32_t>(words_ + offset) : 0;
    });
  }

  /// The fetched bytes, with zeros before the segment and ones after it.
  KERNEL_FN Lanes<uint32_t> take_words() {
    Lanes<uint32_t> words;
    for_lanes([&](int lane) {
      const int offset = offset_ + 4 * lane;
      words[lane] = (next_[lane] | ~low_bytes(size_ - offset)) & ~low_bytes(lead_ - offset);
    });
    offset_ += 4 * kLanes;
    fetch();
    return words;
  }

  /// Appends 128 bytes to the ring. A byte that follows 0xFF gives only seven bits.
  KERNEL_FN void refill() {
    Lanes<uint32_t> words = take_words();
    const Lanes<uint32_t> left = from_left(words);
    const uint32_t last = from_lane(words, kLanes - 1);
    Lanes<uint32_t> offsets;
    sync();
    for_lanes([&](int lane) {
      const uint32_t before = preceding_bytes(lane == 0 ? previous_ : left[lane], words[lane]);
      const uint32_t stuffing = bytes_of_ff(before);
      words[lane] = remove_bits(words[lane], stuffing);
      offsets[lane] = 32 - count_ones(stuffing);
      word((filled_ + 31) / 32 + lane) = 0;
    });
    const uint32_t total = exclusive_scan(offsets);
    sync();
    for_lanes([&](int lane) {
      const uint32_t position = filled_ + offsets[lane];
      const uint64_t placed = uint64_t{words[lane]} << position % 32;
      shared_or(word(position / 32), static_cast<uint32_t>(placed));
      shared_or(word(position / 32 + 1), static_cast<uint32_t>(placed >> 32));
    });
    sync();
    filled_ += total;
    previous_ = last;
  }

  Ring& ring_;
  int lead_;  ///< Bytes between the aligned start and the segment's.
  const uint8_t* words_;
  int size_;
  uint32_t position_;
  int offset_ = 0;
  uint32_t filled_ = 0;
  uint32_t previous_ = 0;
  Lanes<uint32_t> next_;
};

}  // namespace cudaj2k::ht
