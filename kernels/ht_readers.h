// The bit streams of an HT block that one thread reads in order (T.814, 7.1).
#pragma once

#include "kernels/block_job.h"
#include "kernels/ht_tables.h"
#include "kernels/intrinsics.h"

namespace cudaj2k::ht {

/// A cleanup segment: MagSgn bytes, then a suffix that MEL reads forward and VLC backward.
struct CleanupSegment {
  const uint8_t* data;
  int size;
  int suffix_size = 0;

  KERNEL_FN CleanupSegment(const HtBlockJob& job, const BlockMemory& memory)
      : data(memory.input + job.cleanup), size(job.cleanup_size) {
    if (size >= 2) suffix_size = ht_suffix_size(data + size);
  }

  KERNEL_FN bool valid() const { return is_ht_suffix_size(suffix_size, size); }
  KERNEL_FN int prefix_size() const { return size - suffix_size; }
};

/// Takes the bits marked in `stuffing` out of `word`, and closes the gaps.
KERNEL_FN uint32_t remove_bits(uint32_t word, uint32_t stuffing) {
  while (stuffing != 0) {
    const uint32_t below = low_bits(top_bit(stuffing));
    word = (word & below) | (word >> 1 & ~below);
    stuffing &= below;
  }
  return word;
}

/// Reads from the last byte to the first, then zeros: the VLC and MagRef streams.
/// It takes aligned words, and asks for each one a refill early, to hide the wait.
class BackwardReader {
 public:
  /// `forced` are bits of the first byte read that count as set.
  KERNEL_FN BackwardReader(const uint8_t* data, int size, uint32_t forced) {
    const int excess = static_cast<int>(-reinterpret_cast<uintptr_t>(data + size) & 3);
    start_ = data;
    bytes_left_ = size + excess;
    const uint32_t own = ~0U >> 8 * excess;
    next_ = (load<uint32_t>(start_ + (bytes_left_ - 4)) & own) | (kBeforeStart & ~own) |
            forced << (24 - 8 * excess);
    refill();
    skip(8 * excess);
  }

  /// The next 32 bits, the first one lowest.
  KERNEL_FN uint32_t peek() {
    while (count_ < 32) refill();
    return static_cast<uint32_t>(bits_);
  }

  KERNEL_FN void skip(uint32_t count) {
    bits_ >>= count;
    count_ -= count;
  }

 private:
  /// The first byte is read as if one above 0x8F came before it.
  static constexpr uint32_t kBeforeStart = 0x90909090;

  KERNEL_FN void refill() {
    uint32_t word = swap_bytes(next_);
    if (bytes_left_ > 4) {
      next_ = load<uint32_t>(start_ + (bytes_left_ - 8));
    } else {
      word &= low_bytes(bytes_left_);
    }
    bytes_left_ -= 4;

    const uint32_t before = preceding_bytes(previous_, word);
    const uint32_t stuffing = bytes_ending_in_7f(word) & bytes_above_8f(before);
    previous_ = word;
    bits_ |= uint64_t{remove_bits(word, stuffing)} << count_;
    count_ += 32 - count_ones(stuffing);
  }

  uint64_t bits_ = 0;
  uint32_t count_ = 0;
  uint32_t previous_ = kBeforeStart;
  uint32_t next_;
  int bytes_left_;  ///< Up to the end of next_.
  const uint8_t* start_;
};

/// Reads from the first byte to the last, then zeros: the SigProp stream.
class ForwardReader {
 public:
  KERNEL_FN ForwardReader(const uint8_t* data, int size) : data_(data), size_(size) {}

  KERNEL_FN uint32_t peek() {
    while (count_ < 32) {
      const uint32_t byte = position_ < size_ ? data_[position_++] : 0;
      bits_ |= uint64_t{byte & low_bits(width_)} << count_;
      count_ += width_;
      width_ = byte == 0xFF ? 7 : 8;
    }
    return static_cast<uint32_t>(bits_);
  }

  KERNEL_FN void skip(uint32_t count) {
    bits_ >>= count;
    count_ -= count;
  }

 private:
  const uint8_t* data_;
  int size_;
  int position_ = 0;
  uint64_t bits_ = 0;
  uint32_t count_ = 0;
  uint32_t width_ = 8;
};

/// The adaptive run-length code (7.3.3). Runs are expanded ahead of need into a queue of symbols,
/// so that taking one needs no branch for the lanes of a warp to disagree on.
class MelReader {
 public:
  KERNEL_FN explicit MelReader(const CleanupSegment& segment)
      : address_(segment.data + segment.prefix_size()), bytes_left_(segment.suffix_size), next_(*address_) {}

  /// The next symbols, at least `count` of them, for a count up to 30. The first one is lowest.
  KERNEL_FN uint32_t peek(int count) {
    while (queue_ >> count == 0) expand_run();
    return static_cast<uint32_t>(queue_);
  }

  KERNEL_FN void skip(uint32_t count) { queue_ >>= count; }

 private:
  KERNEL_FN void expand_run() {
    if (count_ < 6) read_byte();
    const uint32_t exponent = mel_exponent(state_);
    const bool whole = (bits_ >> (count_ - 1) & 1) != 0;  // A whole run, with no 1 after it.
    count_ -= whole ? 1 : 1 + exponent;
    const uint32_t zeros = whole ? 1U << exponent : bits_ >> count_ & low_bits(exponent);
    state_ = whole ? std::min(state_ + 1, +kLastMelState) : std::max(state_ - 1, 0);

    const int queued = top_bit(static_cast<uint32_t>(queue_));
    queue_ = (queue_ ^ 1U << queued) | uint64_t{whole ? 1U : 3U} << (queued + zeros);
  }

  KERNEL_FN void read_byte() {
    // The last 12 bits of the segment hold the suffix's size and read as ones, like all beyond.
    const uint32_t byte = bytes_left_ > 2 ? next_ : bytes_left_ == 2 ? next_ | 0x0F : 0xFF;
    if (--bytes_left_ > 0) next_ = *++address_;
    bits_ = bits_ << width_ | (byte & low_bits(width_));
    count_ += width_;
    width_ = byte == 0xFF ? 7 : 8;
  }

  const uint8_t* address_;
  int bytes_left_;
  uint32_t next_;
  uint32_t bits_ = 0;
  uint32_t count_ = 0;
  uint32_t width_ = 8;
  int state_ = 0;
  uint64_t queue_ = 1;  ///< Symbols from the lowest bit up, closed by a 1.
};

}  // namespace cudaj2k::ht
