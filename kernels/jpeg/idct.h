// The inverse DCT of an 8 by 8 block (T.81, A.3.3), in integers or in floats.
#pragma once

#include "kernels/intrinsics.h"

namespace cudaj2k::jpeg {

template <class T>
using Eight = std::array<T, 8>;

/// The first four samples of the waves 1, 3, 5 and 7, and the first two of 2 and 6. The rest mirror them.
template <class T>
struct Waves {
  T flat;
  std::array<std::array<T, 2>, 2> even;
  std::array<std::array<T, 4>, 4> odd;
};

template <class Sample>
struct Arithmetic;

/// The weights are what the products of Loeffler, Ligtenberg and Moschytz's factors come to when each factor
/// is rounded to 13 bits. With this rounding between the passes, that is libjpeg's accurate integer transform
/// to the bit. Sums wrap.
template <>
struct Arithmetic<int32_t> {
  using Number = uint32_t;
  static constexpr int kWeightBits = 13;

  KERNEL_FN explicit Arithmetic(uint32_t peak) : kept_bits_(peak > 255 ? 1 : 2) {}

  static constexpr Waves<int32_t> waves() {
    return {1 << kWeightBits,
            {{{10703, 4433}, {4433, -10704}}},
            {{{11363, 9633, 6437, 2260},
              {9633, -2259, -11362, -6436},
              {6437, -11362, 2261, 9633},
              {2260, -6436, 9633, -11363}}}};
  }

  static KERNEL_FN Number weigh(int32_t weight, int32_t x, Number sum) {
    return static_cast<Number>(weight) * x + sum;
  }
  KERNEL_FN Number rounding(int pass) const { return 1U << (shift(pass) - 1); }
  KERNEL_FN int32_t scale(int pass, Number sum) const { return static_cast<int32_t>(sum) >> shift(pass); }

 private:
  /// The weights are too large by the root of 8, which after both passes makes three bits.
  KERNEL_FN int shift(int pass) const { return kWeightBits + (pass == 0 ? -kept_bits_ : kept_bits_ + 3); }

  int kept_bits_;  ///< Of fraction, between the passes.
};

template <>
struct Arithmetic<float> {
  using Number = float;

  KERNEL_FN explicit Arithmetic(uint32_t /*peak*/) {}

  static constexpr Waves<float> waves() {
    // cos(k pi / 16) / 2
    constexpr float k1 = 0.490392640F;
    constexpr float k2 = 0.461939766F;
    constexpr float k3 = 0.415734806F;
    constexpr float k4 = 0.353553391F;
    constexpr float k5 = 0.277785117F;
    constexpr float k6 = 0.191341716F;
    constexpr float k7 = 0.097545161F;
    return {k4,
            {{{k2, k6}, {k6, -k2}}},
            {{{k1, k3, k5, k7}, {k3, -k7, -k1, -k5}, {k5, -k1, k7, k3}, {k7, -k5, k3, -k1}}}};
  }

  static KERNEL_FN Number weigh(float weight, float x, Number sum) { return multiply_add(weight, x, sum); }
  static KERNEL_FN Number rounding(int /*pass*/) { return 0; }
  static KERNEL_FN float scale(int /*pass*/, Number sum) { return sum; }
};

/// Pass 0 is down the columns, and pass 1 along the rows.
template <class Sample>
KERNEL_FN Eight<Sample> inverse_dct(const Arithmetic<Sample>& math, int pass, const Eight<Sample>& in) {
  using Math = Arithmetic<Sample>;
  constexpr auto kWaves = Math::waves();
  const auto mean = Math::weigh(kWaves.flat, in[0], math.rounding(pass));
  std::array<typename Math::Number, 4> even{};
  UNROLL
  for (int i = 0; i < 2; ++i) {
    const auto slow = Math::weigh(i == 0 ? kWaves.flat : -kWaves.flat, in[4], mean);
    const auto fast = Math::weigh(kWaves.even[i][0], in[2], Math::weigh(kWaves.even[i][1], in[6], 0));
    even[i] = slow + fast;
    even[3 - i] = slow - fast;
  }
  Eight<Sample> out;
  UNROLL
  for (int i = 0; i < 4; ++i) {
    typename Math::Number odd = 0;
    UNROLL
    for (int k = 0; k < 4; ++k) odd = Math::weigh(kWaves.odd[i][k], in[2 * k + 1], odd);
    out[i] = math.scale(pass, even[i] + odd);
    out[7 - i] = math.scale(pass, even[i] - odd);
  }
  return out;
}

}  // namespace cudaj2k::jpeg
