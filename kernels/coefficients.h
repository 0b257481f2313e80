// From a decoded magnitude to the coefficient that the wavelet reads (T.800, E.1 and H.1).
#pragma once

#include "kernels/block_job.h"
#include "kernels/intrinsics.h"

namespace cudaj2k {

/// A coefficient whose lowest `plane` bits were not coded.
struct Coefficient {
  uint32_t odd;  ///< Twice the coded magnitude plus one: the midpoint of its interval.
  uint32_t plane;
  uint32_t sign;  ///< 1, -1, or 0 for an insignificant coefficient.

  /// The index to store (see Storage), for a block with no region of interest.
  KERNEL_FN uint32_t index(uint32_t reversible) const { return (odd << plane >> reversible) * sign; }
};

/// Undoes the shift that lifts a region of interest above all of the background.
KERNEL_FN Coefficient without_roi_shift(Coefficient value, uint32_t shift) {
  if (value.odd << value.plane >> shift < 2) return value;
  if (value.plane >= shift) return {value.odd, value.plane - shift, value.sign};
  return {value.odd >> (shift - value.plane) | 1, 0, value.sign};
}

/// Writes one coefficient in any storage, or nothing if it lies outside the block.
KERNEL_FN void store_coefficient(const BlockTarget& target, uint8_t* scratch, uint32_t x, uint32_t y,
                                 Coefficient value) {
  if (x >= target.width || y >= target.height) return;
  if (target.roi_shift != 0) value = without_roi_shift(value, target.roi_shift);
  const auto index = static_cast<int32_t>(value.index(target.reversible));
  uint8_t* address = scratch + target.offset + (y * target.pitch + x * bytes_of(target.storage));
  if (target.storage == Storage::index16) {
    store(address, static_cast<int16_t>(index));
  } else if (target.storage == Storage::index32) {
    store(address, index);
  } else {
    store(address, static_cast<float>(index) * target.step);
  }
}

/// Fills a block with zeros, using the whole warp.
KERNEL_FN void clear_block(const BlockTarget& target, uint8_t* scratch) {
  for_lanes([&](int lane) {
    for (uint32_t y = 0; y < target.height; ++y) {
      for (uint32_t x = lane; x < target.width; x += kLanes) store_coefficient(target, scratch, x, y, {});
    }
  });
}

}  // namespace cudaj2k
