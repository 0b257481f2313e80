// The bits of a packet header (T.800, B.10.1).
#pragma once

#include <bit>

#include "cuda/codestream/bytes.h"

namespace cudaj2k {

/// Reads zeros past the end, and leaves it to finish() to complain.
class HeaderBits {
 public:
  explicit HeaderBits(Bytes bytes) : bytes_(bytes) {}

  /// The next 32 bits, the first one highest.
  uint32_t peek() {
    if (count_ < 32) refill();
    return static_cast<uint32_t>(bits_ >> 32);
  }

  void skip(int count) {
    bits_ <<= count;
    count_ -= count;
  }

  /// For a count from 1 to 32.
  uint32_t take(int count) {
    const uint32_t value = peek() >> (32 - count);
    skip(count);
    return value;
  }

  bool flag() { return take(1) != 0; }

  /// Counts the zeros before the next 1 and takes both, or stops after `most` zeros.
  int zeros_before_one(int most) {
    for (int zeros = 0;; zeros += 32) {
      const int run = std::countl_zero(peek());
      if (run >= most - zeros) {
        skip(most - zeros);
        return most;
      }
      skip(std::min(run + 1, 32));
      if (run < 32) return zeros + run;
    }
  }

  bool exhausted() const { return position_ > bytes_.size() + 8; }

  /// Ends the header and returns its length.
  size_t finish() {
    while (count_ >= width_of(position_ - 1)) count_ -= width_of(--position_);
    if (width_of(position_) == 7) ++position_;  // The stuffed bit is owed even at the end.
    expect(position_ <= bytes_.size(), "the stream ends inside a packet header");
    return position_;
  }

 private:
  uint8_t byte_at(size_t position) const { return position < bytes_.size() ? bytes_[position] : 0; }
  int width_of(size_t position) const { return byte_at(position - 1) == 0xFF ? 7 : 8; }

  void refill() {
    for (int i = 0; i < 4 || count_ < 32; ++i) {
      const int width = width_of(position_);
      count_ += width;
      bits_ |= uint64_t{byte_at(position_++) & ((1U << width) - 1)} << (64 - count_);
    }
  }

  Bytes bytes_;
  size_t position_ = 0;
  uint64_t bits_ = 0;
  int count_ = 0;
};

}  // namespace cudaj2k
