// The scaling and the bit-planes of a resolution's bands, which count from HL, or are LL alone.
#pragma once

#include <bit>
#include <cmath>

#include "cuda/codestream/parameters.h"
#include "kernels/block_job.h"
#include "kernels/filters.h"

namespace cudaj2k {

inline int band_number(int resolution, int band) { return resolution == 0 ? 0 : 3 * resolution - 2 + band; }

/// The 9/7 filter's scaling of LL, HL, LH and HH (T.800, F.3.8.2). A single column is not filtered.
inline std::array<float, 4> filter_gains(const Rect& area) {
  constexpr float kK = Irreversible::kK;
  const float across = area.width() > 1 ? kK : 1;
  return {across * kK, kK / across, across / kK, 1 / (across * kK)};
}

/// E.1
inline int magnitude_bits(const ComponentParameters& component, int resolution, int band) {
  const Quantisation& quantisation = component.quantisation;
  return quantisation.guard_bits + quantisation.step(band_number(resolution, band)).exponent - 1 +
         component.roi_shift;
}

/// The narrowest storage that holds the three bands of a resolution.
inline Storage storage_for(const ComponentParameters& component, int resolution) {
  int bits = 0;
  for (int band = 0; band < 3; ++band) bits = std::max(bits, magnitude_bits(component, resolution, band));
  return bits + (component.coding.reversible ? 0 : 1) < 16 ? Storage::index16 : Storage::index32;
}

/// By how many bits a band's filters widen its nominal range (E.1.1.1).
inline int gain_bits(int resolution, int band) { return resolution == 0 ? 0 : band == 2 ? 2 : 1; }

/// The quantiser's step on the irreversible path, in codes.
inline float step_size(const ComponentParameters& component, int depth, int resolution, int band) {
  const StepSize size = component.quantisation.step(band_number(resolution, band));
  // std::ldexp would take a twentieth of the time of planning small tiles.
  constexpr int kFloatBias = 127;
  const int exponent = depth + gain_bits(resolution, band) - size.exponent;
  return std::bit_cast<float>((kFloatBias + exponent) << 23 | size.mantissa << 12);
}

}  // namespace cudaj2k
