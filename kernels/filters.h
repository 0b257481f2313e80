// The two wavelet filters as lifting steps (T.800, F.3.8), each with its colour transform (Annex G).
// Synthesis steps alternate, starting with the even samples: a filter's kFirstParity is that of the samples
// which its first step changes.
#pragma once

#include "kernels/intrinsics.h"
#include "kernels/picture_job.h"

namespace cudaj2k {

/// 5/3. Sums wrap: damaged blocks and the padding of planes can hold any value.
struct Reversible {
  using Sample = int32_t;
  static constexpr int kSteps = 2;
  static constexpr int kFirstParity = 0;

  static KERNEL_FN Sample add(Sample a, Sample b) {
    return static_cast<Sample>(static_cast<uint32_t>(a) + b);
  }
  static KERNEL_FN Sample subtract(Sample a, Sample b) {
    return static_cast<Sample>(static_cast<uint32_t>(a) - b);
  }

  static KERNEL_FN Sample scale(int32_t index, float /*gain*/) { return index; }

  static KERNEL_FN Sample lift(int step, Sample x, Sample a, Sample b) {
    return step == 0 ? subtract(x, add(add(a, b), 2) >> 2) : add(x, add(a, b) >> 1);
  }

  /// An odd step in two halves, each with one neighbour. The sample is doubled to outlast the shift.
  static KERNEL_FN Sample lift_begin(int /*step*/, Sample x, Sample a) { return add(add(x, x), a); }
  static KERNEL_FN Sample lift_end(int /*step*/, Sample begun, Sample b) { return add(begun, b) >> 1; }

  /// A signal of one sample at an odd position (F.3.7). Only a truncated block leaves a remainder.
  static KERNEL_FN Sample lone_odd(Sample x) { return x / 2; }

  static KERNEL_FN std::array<Sample, 3> to_rgb(Sample y, Sample cb, Sample cr) {
    const Sample green = subtract(y, add(cb, cr) >> 2);
    return {add(cr, green), green, add(cb, green)};
  }

  /// The low 16 bits of the result are the sample, offset and clamped.
  static KERNEL_FN uint32_t to_code(Sample x, const CodeRange& range) {
    return std::min(std::max(add(x, range.bias), 0), range.peak);
  }

  static KERNEL_FN float to_real_code(Sample x, const CodeRange& range) {
    return static_cast<float>(static_cast<int32_t>(to_code(x, range)));
  }
};

/// 9/7. The scaling by K is folded into each band's gain.
struct Irreversible {
  using Sample = float;
  static constexpr int kSteps = 4;
  static constexpr int kFirstParity = 0;
  static constexpr float kK = 1.230174104914001F;

  template <class Value>
  static KERNEL_FN Sample scale(Value value, float gain) {
    return static_cast<float>(value) * gain;
  }

  static KERNEL_FN float weight(int step) {
    constexpr std::array kWeights = {0.443506852043971F, 0.882911075530934F, -0.052980118572961F,
                                     -1.586134342059924F};
    return kWeights[step];
  }

  static KERNEL_FN Sample lift(int step, Sample x, Sample a, Sample b) { return lift_end(step, x, a + b); }
  static KERNEL_FN Sample lift_begin(int step, Sample x, Sample a) { return lift_end(step, x, a); }
  static KERNEL_FN Sample lift_end(int step, Sample begun, Sample b) {
    return multiply_add(-weight(step), b, begun);
  }

  static KERNEL_FN Sample lone_odd(Sample x) { return x * 0.5F; }

  static KERNEL_FN std::array<Sample, 3> to_rgb(Sample y, Sample cb, Sample cr) {
    return {multiply_add(1.402F, cr, y), multiply_add(-0.714136F, cr, multiply_add(-0.344136F, cb, y)),
            multiply_add(1.772F, cb, y)};
  }

  /// Two multiply-adds: clamping to 0..1 comes free with the first, and rounding with the second.
  static KERNEL_FN uint32_t to_code(Sample x, const CodeRange& range) {
    return float_bits(
        multiply_add(saturate(multiply_add(x, range.unit, range.unit_bias)), range.real_peak, kRounder));
  }

  static KERNEL_FN float to_real_code(Sample x, const CodeRange& range) {
    return bits_float(to_code(x, range)) - kRounder;
  }
};

}  // namespace cudaj2k
