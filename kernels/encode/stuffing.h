// Bit streams on their way into bytes. Each has a rule for which bytes hold only seven bits, so that no
// marker can arise. Bits are kept in the order that they are sent, the first one lowest.
#pragma once

#include "kernels/intrinsics.h"

namespace cudaj2k::encode {

/// MagSgn and SigProp. `short_bytes` gives the top bit of each such byte in a word, from the bytes before
/// each.
struct Forward {
  static constexpr int kDirection = 1;
  static constexpr uint32_t kBeforeStart = 0;

  static KERNEL_FN uint32_t short_bytes(uint32_t before, uint32_t /*word*/) { return bytes_of_ff(before); }
  static KERNEL_FN uint32_t byte(uint32_t bits, bool is_short) { return bits & (is_short ? 0x7F : 0xFF); }
};

/// VLC and MagRef.
struct Backward : Forward {
  static constexpr int kDirection = -1;
  static constexpr uint32_t kBeforeStart = 0xFF;

  static KERNEL_FN uint32_t short_bytes(uint32_t before, uint32_t word) {
    return bytes_ending_in_7f(word) & bytes_above_8f(before);
  }
};

/// MEL and packet headers.
struct TopBitFirst : Forward {
  static KERNEL_FN uint32_t byte(uint32_t bits, bool is_short) {
    return reverse_bits(bits) >> (is_short ? 25 : 24);
  }
};

/// A number of 1 to 32 bits, as a stream that sends the top one first has it.
KERNEL_FN uint32_t top_first(uint32_t value, uint32_t count) { return reverse_bits(value) >> (32 - count); }

/// A stream that one thread writes.
template <class Rule>
class SerialWriter {
 public:
  /// `start` is the place of the first byte.
  KERNEL_FN explicit SerialWriter(uint8_t* start) : start_(start) {}

  /// Up to 24 bits.
  KERNEL_FN void put(uint32_t bits, int count) {
    bits_ |= bits << count_;
    count_ += count;
    while (count_ >= width()) write_byte();
  }

  /// What is not yet written, and which bits of that byte it decides.
  KERNEL_FN uint32_t open_byte() const { return Rule::byte(bits_, is_short()); }
  KERNEL_FN uint32_t open_mask() const { return ~Rule::byte(~low_bits(count_), is_short()) & 0xFF; }
  KERNEL_FN bool is_open() const { return count_ > 0 || (Rule::kDirection > 0 && is_short()); }

  /// Fills the last byte with zeros, and returns the stream's size. It does not end in 0xFF.
  KERNEL_FN uint32_t finish() {
    if (is_open()) write_byte();
    return size_;
  }

  KERNEL_FN uint32_t size() const { return size_; }

 private:
  KERNEL_FN bool is_short() const { return (Rule::short_bytes(before_, bits_) & 0x80) != 0; }
  KERNEL_FN int width() const { return is_short() ? 7 : 8; }

  KERNEL_FN void write_byte() {
    const int taken = width();
    store(start_ + Rule::kDirection * size_++, static_cast<uint8_t>(open_byte()));
    before_ = bits_ & low_bits(taken);
    bits_ >>= taken;
    count_ -= taken;
  }

  uint8_t* start_;
  int size_ = 0;
  uint32_t bits_ = 0;
  int count_ = 0;
  uint32_t before_ = Rule::kBeforeStart;
};

/// Bits that the lanes of a warp set in shared scratch, each at its own place.
template <int kWords>
struct BitRing {
  std::array<uint32_t, kWords> words;

  KERNEL_FN uint32_t& word(uint32_t index) { return words[index % kWords]; }

  KERNEL_FN void clear() {
    for_lanes([&](int lane) {
      UNROLL
      for (int i = 0; i < kWords; i += kLanes) words[i + lane] = 0;
    });
  }

  KERNEL_FN void put(uint32_t position, uint32_t bits) {
    if (bits == 0) return;  // Lanes with nothing to say would queue for the same word.
    const uint64_t placed = uint64_t{bits} << position % 32;
    shared_or(word(position / 32), static_cast<uint32_t>(placed));
    if (placed >> 32 != 0) shared_or(word(position / 32 + 1), static_cast<uint32_t>(placed >> 32));
  }
};

/// A stream that a warp writes. It takes 128 bytes on the guess that none is short, and keeps them up to the
/// first that is. The ring holds what lanes put at one time, and 33 words more.
template <class Rule, int kWords>
class WarpWriter {
 public:
  using Ring = BitRing<kWords>;

  /// A sync() has to follow before the first put().
  KERNEL_FN WarpWriter(Ring& ring, uint8_t* start) : ring_(ring), start_(start) { ring.clear(); }

  /// Sets bits at an offset from the stream's end.
  KERNEL_FN void put(uint32_t offset, uint32_t bits) const { ring_.put(end_ + offset, bits); }

  /// Moves the end past what was put.
  KERNEL_FN void advance(uint32_t count) {
    end_ += count;
    while (end_ - position_ >= 8 * kChunk) write_chunk(kChunk);
  }

  /// Writes the rest, with zeros to fill the last byte, and returns how many of its bits are used.
  KERNEL_FN uint32_t finish() {
    uint32_t used = 8;
    while (static_cast<int32_t>(end_ - position_) > 0) {
      const uint32_t bytes = std::min((end_ - position_ + 7) / 8, +kChunk);
      used = end_ - write_chunk(bytes);
    }
    return used;
  }

  /// As finish(), but with ones.
  KERNEL_FN void finish_with_ones() {
    once([&] { put(0, 0x7F); });
    finish();
  }

  KERNEL_FN uint32_t size() const { return size_; }
  KERNEL_FN bool ends_in_ff() const { return size_ > 0 && before_ == 0xFF; }

 private:
  static constexpr uint32_t kChunk = 4 * kLanes;

  /// Writes up to `most` bytes, and returns the position of the last one's first bit.
  KERNEL_FN uint32_t write_chunk(uint32_t most) {
    sync();
    Lanes<uint32_t> words;
    for_lanes([&](int lane) {
      words[lane] =
          bits_from(ring_.word(position_ / 32 + lane), ring_.word(position_ / 32 + lane + 1), position_);
    });
    const uint32_t first_short = find_short_byte(words);
    const uint32_t count = std::min(first_short + 1, most);
    const uint32_t last = position_ + 8 * (count - 1);
    const uint32_t next = last + (first_short < most ? 7 : 8);
    sync();
    for_lanes([&](int lane) {
      uint8_t* address = start_ + Rule::kDirection * static_cast<int>(size_ + 4 * lane);
      UNROLL
      for (int i = 0; i < 4; ++i) {
        const uint32_t index = 4 * lane + i;
        if (index < count)
          store(address + Rule::kDirection * i,
                static_cast<uint8_t>(Rule::byte(words[lane] >> 8 * i, index == first_short)));
      }
      if (position_ / 32 + lane < next / 32) ring_.word(position_ / 32 + lane) = 0;
    });
    before_ =
        from_lane(words, static_cast<int>(count - 1) / 4) >> (count - 1) % 4 * 8 & low_bits(next - last);
    size_ += count;
    position_ = next;
    sync();
    return last;
  }

  KERNEL_FN uint32_t find_short_byte(const Lanes<uint32_t>& words) const {
    const Lanes<uint32_t> left = from_left(words);
    Lanes<uint32_t> places;
    for_lanes([&](int lane) {
      const uint32_t before = preceding_bytes(lane == 0 ? before_ << 24 : left[lane], words[lane]);
      const uint32_t shorts = Rule::short_bytes(before, words[lane]);
      places[lane] = shorts == 0 ? kChunk : 4 * lane + lowest_bit(shorts) / 8;
    });
    return minimum(places);
  }

  Ring& ring_;
  uint8_t* start_;
  uint32_t end_ = 0;  ///< In bits, as is the position of the first one not yet written.
  uint32_t position_ = 0;
  uint32_t size_ = 0;
  uint32_t before_ = Rule::kBeforeStart;
};

}  // namespace cudaj2k::encode
