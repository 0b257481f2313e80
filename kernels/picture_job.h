// What the kernels that turn coefficients into pictures are told.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/warp.h"

namespace cudaj2k {

/// Planes in scratch start and end at multiples of this many columns of the canvas, so that every lane
/// reads and writes whole aligned vectors wherever the picture lies.
inline constexpr int kPlaneAlignment = 8;

/// Each lane holds this many neighbouring samples of a row.
inline constexpr int kLaneColumns = 8;
static_assert(kPlaneAlignment % kLaneColumns == 0);

/// The columns that a warp writes. The wavelet's outer two lanes only serve their neighbours.
inline constexpr int kStoreStripColumns = kLanes * kLaneColumns;
inline constexpr int kMarginStripColumns = (kLanes - 2) * kLaneColumns;

/// The samples [x0, x1) by [y0, y1). Jobs count from a corner near theirs that keeps parity and alignment.
struct Area {
  int32_t x0, y0, x1, y1;
};

/// A sample plus `bias`, clamped to 0..peak, is its code.
struct CodeRange {
  float unit;       ///< 1 / peak
  float unit_bias;  ///< bias / peak
  float real_peak;
  int32_t peak;
  int32_t bias;
};

/// Where a grid of codes goes: in the picture, or in scratch if more is to be done to it.
struct CodePlace {
  uintptr_t origin;  ///< Where the job's sample (0, 0) would go.
  uint32_t pitch;
  uint8_t sample_bytes;  ///< 1 or 2.
  bool in_scratch;       ///< The origin is an offset.
};

/// One component's way out.
struct PixelTarget {
  CodePlace place;
  CodeRange range;
  uint32_t gain;  ///< A change of depth: the stored value is (code * gain) >> shift.
  uint8_t shift;
};

/// One component, or the three of a colour transform.
struct PixelTargets {
  std::array<PixelTarget, 3> components;
  bool plain;  ///< Samples are aligned as in scratch, and keep their depth.
};

/// A result that goes through a ConvertJob.
struct ConversionLink {
  uint32_t job;
  int32_t x, y;  ///< Where sample (0, 0) lies in that job.
  bool colour_transform;
};

/// One level of the inverse wavelet transform, for one component or for three of the same shape.
struct SynthesisJob {
  Area window;          ///< Of the result.
  Area area;            ///< The window and all that it depends on. The signal is mirrored at its edges.
  uint64_t low;         ///< Offset in scratch of each component's LL plane, one after the other.
  uint64_t high;        ///< Likewise HL, LH and HH, component by component.
  uint32_t pitch;       ///< Of all these planes, in coefficients.
  uint32_t plane_size;  ///< Likewise.
  /// Empty code-blocks are neither written nor read. A grid of cells, one for each place of a block,
  /// has a bit for each HL, LH and HH plane that holds one there.
  uint32_t cells;  ///< Index of the first cell.
  uint32_t cell_pitch;
  uint16_t cell_x0, cell_y0;  ///< The place of coefficient (0, 0) from the first cell's corner.
  uint8_t cell_width_log2, cell_height_log2;
  uint8_t first_cell_bit;
  std::array<std::array<float, 4>, 3> gains;  ///< 9/7 only: step and filter scale of LL, HL, LH, HH.
  uint64_t plane_origin;                      ///< A result that stays in scratch: the offset of (0, 0).
  uint32_t plane_pitch;                       ///< In bytes.
  PixelTargets pixels;                        ///< A result that leaves as pixels.
  ConversionLink conversion;
};

/// 16-bit codes in scratch, or a component of a raw picture.
struct CodePlane {
  static constexpr int kLargestStep = 4;  ///< Of `field`.

  uint64_t origin;  ///< The offset of (0, 0), or in a raw picture its address.
  uint32_t pitch;
  float scale;  ///< A power of two, that turns them into codes of the stream's depth.
  Area area;    ///< Empty if there is no such plane.

  /// In a raw picture, a sample is some bits of every `step` bytes.
  struct {
    uint8_t step;
    uint8_t bit;
    uint16_t mask;
  } field;
};

/// Where along one axis of its source each resampled sample lies: at first + i * step.
struct ResampleAxis {
  double first;
  double step;
};

struct ResampleJob {
  /// A larger step takes several jobs.
  static constexpr int kLargestStep = 2;
  static constexpr int kStripColumns = 3 * kLanes;

  Area area;  ///< Of the result, from (0, 0).
  CodePlane source;
  ResampleAxis x, y;
  CodePlace place;
  float gain;
  float peak;
};

/// Turns finished planes into pixels, where no last wavelet level can.
struct StoreJob {
  Area area;    ///< To write.
  Area source;  ///< Its last column and row repeat where `area` is larger. If empty, all samples are zero.
  std::array<uint64_t, 3> plane_origins;
  std::array<uint32_t, 3> plane_pitches;
  uint32_t palette;       ///< Index of the first code of a table that samples are looked up in.
  uint32_t palette_size;  ///< Or 0. A palette goes with one component.
  PixelTargets pixels;
};

/// Where one component's samples lie in the rows of a plane.
struct SampleField {
  bool operator==(const SampleField&) const = default;

  uint8_t word_bytes;  ///< 1, 2 or 4, in the machine's byte order.
  uint8_t step;        ///< Bytes from one sample's word to the next's.
  uint8_t offset;      ///< Of the first word.
  uint8_t shift;       ///< Of the sample in its word.
  bool triples;        ///< As in v210: `step` and `offset` count fields of 10 bits, three to a word.
};

/// Copies a component that cannot be read where it lies into a plane of its own.
struct UnpackJob {
  Area area;
  uintptr_t source;
  uint32_t source_pitch;
  SampleField field;
  uint32_t mask;
  CodePlace place;
};

/// How a component's DCT blocks lie in a row of MCUs: so many across and down, among so many of all
/// components.
struct BlockOrder {
  bool operator==(const BlockOrder&) const = default;

  uint8_t across, down;
  uint8_t mcu_blocks;
  /// If not 0, each block's DC counts from a 16-bit base. It is found from here by the block's own address.
  uintptr_t dc_bases;
};

inline constexpr BlockOrder kRowByRow{1, 1, 1, 0};

/// The part of a job that one warp does: the rows [y0, y1), and as many columns from x0 as a warp spans.
struct Strip {
  uint32_t job;
  int32_t x0;
  int32_t y0;
  int32_t y1;
};

}  // namespace cudaj2k
