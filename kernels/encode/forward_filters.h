// The wavelet filters and colour transforms of filters.h, run forward (T.800, F.4.8 and Annex G).
#pragma once

#include "kernels/filters.h"

namespace cudaj2k::encode {

/// 5/3. Sums wrap, as the padding of planes can hold any value.
struct ForwardReversible {
  using Sample = int32_t;
  static constexpr int kSteps = Reversible::kSteps;
  static constexpr int kFirstParity = 1;

  /// The code is the low 16 bits.
  static KERNEL_FN Sample from_code(uint32_t code, uint32_t bias) {
    return static_cast<Sample>((code & 0xFFFF) - bias);
  }
  static KERNEL_FN Sample times(Sample x, int factor) {
    return static_cast<Sample>(static_cast<uint32_t>(x) * factor);
  }
  static KERNEL_FN int32_t quantise(Sample x, float /*gain*/) { return x; }
  static KERNEL_FN Sample scale(Sample x, float /*gain*/) { return x; }

  static KERNEL_FN Sample lift(int step, Sample x, Sample a, Sample b) {
    const Sample sum = Reversible::add(a, b);
    return step == 0 ? Reversible::subtract(x, sum >> 1) : Reversible::add(x, Reversible::add(sum, 2) >> 2);
  }

  /// The sample is taken four times, to outlast the shift in lift_end().
  static KERNEL_FN Sample lift_begin(int /*step*/, Sample x, Sample a) {
    return Reversible::add(times(x, 4), Reversible::add(a, 2));
  }
  static KERNEL_FN Sample lift_end(int /*step*/, Sample begun, Sample b) {
    return Reversible::add(begun, b) >> 2;
  }

  static KERNEL_FN std::array<Sample, 3> from_rgb(Sample r, Sample g, Sample b) {
    return {(r + 2 * g + b) >> 2, b - g, r - g};
  }
};

/// 9/7. The scaling by K is folded into each band's gain.
struct ForwardIrreversible {
  using Sample = float;
  static constexpr int kSteps = Irreversible::kSteps;
  static constexpr int kFirstParity = 1;

  static KERNEL_FN Sample from_code(uint32_t code, uint32_t bias) {
    return bits_float(join_halves(code, float_bits(kRounder) >> 16)) -
           bits_float(float_bits(kRounder) | bias);
  }
  static KERNEL_FN Sample times(Sample x, int factor) { return x * static_cast<float>(factor); }
  static KERNEL_FN int32_t quantise(Sample x, float gain) { return truncate(x * gain); }
  static KERNEL_FN Sample scale(Sample x, float gain) { return x * gain; }

  static KERNEL_FN Sample lift(int step, Sample x, Sample a, Sample b) { return lift_end(step, x, a + b); }
  static KERNEL_FN Sample lift_begin(int step, Sample x, Sample a) { return lift_end(step, x, a); }
  static KERNEL_FN Sample lift_end(int step, Sample begun, Sample b) {
    return multiply_add(Irreversible::weight(kSteps - 1 - step), b, begun);
  }

  static KERNEL_FN std::array<Sample, 3> from_rgb(Sample r, Sample g, Sample b) {
    const Sample y = multiply_add(0.299F, r, multiply_add(0.587F, g, 0.114F * b));
    return {y, (b - y) * (1 / 1.772F), (r - y) * (1 / 1.402F)};
  }
};

/// 9/7 that leaves its bands as floats, for callers that want the first level itself.
struct ForwardUnquantised : ForwardIrreversible {
  static KERNEL_FN int32_t quantise(Sample x, float gain) {
    return static_cast<int32_t>(float_bits(x * gain));
  }
};

}  // namespace cudaj2k::encode
