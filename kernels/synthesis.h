// One level of the inverse wavelet transform. A warp slides down a strip with all its state in registers,
// so each coefficient is read once and each result written once. The last level writes the pixels.
#pragma once

#include "kernels/band_reader.h"
#include "kernels/lifting.h"
#include "kernels/pixels.h"

namespace cudaj2k {

enum class Result : uint8_t {
  plane,   ///< The next level's LL band.
  pixels,  ///< One component of the picture.
  colour,  ///< Three, through the colour transform.
};

struct SynthesisArguments : WarpKernel {
  const SynthesisJob* jobs;
  const Strip* strips;
  const uint16_t* cells;
  uint8_t* scratch;
};

/// A warp for each strip.
template <class Filter, class Index, Result kResult>
struct SynthesisKernel : SynthesisArguments {
  using Shared = SynthesisJob;
  static constexpr int kComponents = kResult == Result::colour ? 3 : 1;
  static constexpr int kWarpsPerBlock = 1;
  static constexpr int kMinBlocksPerProcessor = kComponents == 3 ? 8 : 16;

  KERNEL_FN void run(uint32_t warp, Shared& job, const Tables& /*tables*/) const {
    const Strip strip = strips[warp];
    copy_to_shared(job, jobs[strip.job]);
    const Span span{strip.x0 - kLaneColumns, std::max(strip.x0, job.area.x0),
                    std::min(strip.x0 + kSynthesisStripColumns, job.area.x1)};
    if (is_whole(job, span)) {
      slide<true>(job, strip, span);
    } else {
      slide<false>(job, strip, span);
    }
  }

 private:
  using Sample = Filter::Sample;
  using Rows = std::array<Row<Sample>, kComponents>;
  static constexpr int kDelay = ColumnLifter<Filter>::kDelay;

  /// Whether the strip can do without the code for ragged edges and odd targets, which would push the loop
  /// out of the instruction cache.
  static KERNEL_FN bool is_whole(const SynthesisJob& job, const Span& span) {
    const bool plain_target = kResult == Result::plane || (job.pixels.vectors && !job.pixels.rescaled);
    return plain_target && job.area.y1 - job.area.y0 > 1 && span.begin % kLaneColumns == 0 &&
           (job.area.x1 % kLaneColumns == 0 || span.end + kLaneColumns <= job.area.x1);
  }

  template <bool kWhole>
  KERNEL_FN void slide(const SynthesisJob& job, const Strip& strip, const Span& span) const {
    const Area area = job.area;
    BandReader<Filter, Index, kComponents> reader(job, span, scratch, cells);
    std::array<ColumnLifter<Filter>, kComponents> columns;
    const int first = strip.y0 / 2 - kDelay;
    const int last = (strip.y1 - 1) / 2 + kDelay;
    reader.seek(first);
    UNROLL
    for (int c = 0; c < kComponents; ++c) reader.fetch(c);

    for (int pair = first; pair <= last; ++pair) {
      Rows upper;
      Rows lower;
      reader.seek(std::min(pair + 1, last));
      UNROLL
      for (int c = 0; c < kComponents; ++c) {
        reader.take(c, upper[c], lower[c]);
        reader.fetch(c);
        synthesise_row<kWhole>(upper[c], span, area);
        synthesise_row<kWhole>(lower[c], span, area);
        if (!kWhole && area.y1 - area.y0 == 1) round_lone_row(lower[c]);
        columns[c].advance(upper[c], lower[c]);
      }
      const int y = 2 * (pair - kDelay) + 1;
      if (y >= strip.y0 && y < strip.y1) write<kWhole>(job, span, y, upper);
      if (y + 1 >= std::max(strip.y0, area.y0) && y + 1 < strip.y1) write<kWhole>(job, span, y + 1, lower);
    }
  }

  template <bool kWhole>
  static KERNEL_FN void synthesise_row(Row<Sample>& row, const Span& span, const Area& area) {
    if (kWhole || area.x1 - area.x0 > 1) {
      lift_row<Filter, kWhole>(row, span, area.x0, area.x1);
    } else {
      UNROLL
      for (int i = 1; i < kLaneColumns; i += 2) {
        for_lanes([&](int lane) { row[i][lane] = Filter::lone_odd(row[i][lane]); });
      }
    }
  }

  /// Lifting halves a lone odd row (see reflect_row), but would round it down and not toward zero.
  static KERNEL_FN void round_lone_row(Row<Sample>& row) {
    UNROLL
    for (int i = 0; i < kLaneColumns; ++i) {
      for_lanes([&](int lane) { row[i][lane] = 2 * Filter::lone_odd(row[i][lane]); });
    }
  }

  template <bool kWhole>
  KERNEL_FN void write(const SynthesisJob& job, const Span& span, int y, Rows& rows) const {
    if constexpr (kResult == Result::plane) {
      const uint64_t row = job.plane_origin + uint64_t{job.plane_pitch} * static_cast<uint32_t>(y);
      for_lanes([&](int lane) {
        if (!span.touches(lane)) return;
        Pack<Sample, kLaneColumns> samples;
        UNROLL
        for (int i = 0; i < kLaneColumns; ++i) samples[i] = rows[0][i][lane];
        store(scratch + (row + span.x(lane) * sizeof(Sample)), samples);
      });
    } else {
      PixelWriter<Filter, kComponents, kWhole>(job.pixels, span).write(y, rows);
    }
  }
};

}  // namespace cudaj2k
