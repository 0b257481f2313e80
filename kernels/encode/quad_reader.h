// Reads a block's pairs of quads in the order that they are coded, 32 at a time whatever the block's shape.
#pragma once

#include "kernels/encode/jobs.h"
#include "kernels/intrinsics.h"

namespace cudaj2k::encode {

/// Four columns of two rows, column by column: so each quad is top-left, bottom-left, top-right,
/// bottom-right.
using QuadPair = std::array<int32_t, 8>;

KERNEL_FN uint32_t magnitude_of(int32_t index) { return index < 0 ? -index : index; }

/// Quantises the middle of a stored magnitude's interval, by BandStep::scale.
KERNEL_FN uint32_t rescaled(uint32_t magnitude, uint32_t scale) {
  return multiply_high(2 * magnitude + 1, scale);
}

/// A quick look, in wide loads, for a magnitude that no sample of the block exceeds. It is 0 for a block of
/// zeros, and otherwise at most twice too large, unless its neighbours in the same vectors are larger.
template <class Index>
KERNEL_FN uint32_t magnitude_bound(const BlockJob& job, const uint8_t* scratch) {
  using Vector = Pack<uint32_t, 4>;
  constexpr uint32_t kTogether = 8;  // Loads that are on their way at once.
  const auto skew = static_cast<uint32_t>(job.coefficients % sizeof(Vector));
  const uint32_t vectors = (skew + job.width * sizeof(Index) + sizeof(Vector) - 1) / sizeof(Vector);
  const int shift = top_bit(2 * vectors - 1);  // Rows count as a power of two of vectors.
  const uint8_t* start = scratch + (job.coefficients - skew);
  // Where a bit differs from the one below: the top one tells a signed value's size.
  Lanes<uint32_t> changes{};
  for_lanes([&](int lane) {
    for (uint32_t first = lane; first < uint32_t{job.height} << shift; first += kTogether * kLanes) {
      UNROLL
      for (uint32_t k = 0, i = first; k < kTogether; ++k, i += kLanes) {
        const uint32_t y = std::min(i >> shift, job.height - 1U);
        const auto words = load<Vector>(
            start + (y * job.pitch + std::min(i & low_bits(shift), vectors - 1) * uint32_t{sizeof(Vector)}));
        UNROLL
        for (const uint32_t word : words) changes[lane] |= word ^ word << 1;
      }
    }
    if constexpr (sizeof(Index) == 2) changes[lane] = (changes[lane] | changes[lane] >> 16) & 0xFFFF;
    changes[lane] = ~changes[lane];  // So that minimum() finds the largest.
  });
  const uint32_t largest = ~minimum(changes);
  return largest == 0 ? 0 : 1U << std::min(top_bit(largest), +kLargestExponent);
}

/// Pairs are numbered as if a row had a power of two of them. Samples past the block are zeros.
template <class Index>
class QuadReader {
 public:
  KERNEL_FN QuadReader(const BlockJob& job, const uint8_t* scratch)
      : start_(scratch + job.coefficients),
        pitch_(job.pitch),
        width_(job.width),
        height_(job.height),
        aligned_(job.coefficients % sizeof(Words) == 0 && job.width % 4 == 0),
        row_shift_(top_bit((job.width + 3U) / 4 * 2 - 1)),
        count_(job.quad_rows() << row_shift_) {
    fetch(0);
  }

  KERNEL_FN uint32_t count() const { return count_; }
  KERNEL_FN uint32_t row_length() const { return 1U << row_shift_; }
  KERNEL_FN uint32_t column(uint32_t pair) const { return pair & (row_length() - 1); }

  /// Whether the pair's first (0) or second quad is part of the block.
  KERNEL_FN bool is_inside(uint32_t pair, uint32_t quad) const {
    return pair < count_ && 4 * column(pair) + 2 * quad < width_;
  }

  /// The pairs from `first` on, for each multiple of 32 in turn.
  KERNEL_FN Lanes<QuadPair> take(uint32_t first) {
    Lanes<QuadPair> pairs;
    for_lanes([&](int lane) {
      UNROLL
      for (int i = 0; i < 8; ++i) pairs[lane][i] = unpack(rows_[i % 2][lane], i / 2);
    });
    fetch(first + kLanes);
    return pairs;
  }

 private:
  /// Four samples. Kept as words: unpacking at the load would wait for it.
  using Words = Pack<uint32_t, sizeof(Index)>;

  static KERNEL_FN int32_t unpack(const Words& words, int x) {
    if constexpr (sizeof(Index) == 4) return static_cast<int32_t>(words[x]);
    return static_cast<int16_t>(words[x / 2] >> x % 2 * 16);
  }

  static KERNEL_FN Words load_ragged(const uint8_t* address, uint32_t count) {
    Words words{};
    UNROLL
    for (uint32_t x = 0; x < 4; ++x) {
      if (x < count)
        words[x * sizeof(Index) / 4] |=
            uint32_t{load<std::make_unsigned_t<Index>>(address + x * sizeof(Index))}
            << x * sizeof(Index) % 4 * 8;
    }
    return words;
  }

  KERNEL_FN void fetch(uint32_t first) {
    const auto each_row = [&](const auto& read) {
      for_lanes([&](int lane) {
        const uint32_t x = 4 * column(first + lane);
        const uint32_t y = 2 * ((first + lane) >> row_shift_);
        UNROLL
        for (uint32_t i = 0; i < 2; ++i)
          rows_[i][lane] = x < width_ && y + i < height_
                               ? read(start_ + ((y + i) * pitch_ + x * uint32_t{sizeof(Index)}), width_ - x)
                               : Words{};
      });
    };
    if (aligned_) {
      each_row([](const uint8_t* address, uint32_t /*count*/) { return load<Words>(address); });
    } else {
      each_row([](const uint8_t* address, uint32_t count) { return load_ragged(address, count); });
    }
  }

  const uint8_t* start_;
  uint32_t pitch_;
  uint32_t width_;
  uint32_t height_;
  bool aligned_;
  uint32_t row_shift_;
  uint32_t count_;
  std::array<Lanes<Words>, 2> rows_;
};

}  // namespace cudaj2k::encode
