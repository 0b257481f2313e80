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
    if (span.begin > job.area.x0 && span.end + kLaneColumns <= job.area.x1) {
      slide<false>(job, strip, span);
    } else {
      slide<true>(job, strip, span);
    }
  }

 private:
  using Sample = typename Filter::Sample;
  using Rows = std::array<Row<Sample>, kComponents>;
  static constexpr int kDelay = ColumnLifter<Filter>::kDelay;

  template <bool kAtEdge>
  KERNEL_FN void slide(const SynthesisJob& job, const Strip& strip, const Span& span) const {
    BandReader<Filter, Index, kComponents> reader(job, span, scratch, cells);
    std::array<ColumnLifter<Filter>, kComponents> columns;
    const int first = strip.y0 / 2 - kDelay;
    const int last = (strip.y1 - 1) / 2 + kDelay;
    reader.seek(first);
    UNROLL
    for (int c = 0; c < kComponents; ++c) reader.fetch(c);

    for (int pair = first; pair <= last; ++pair) {
      Rows even;
      Rows odd;
      reader.seek(std::min(pair + 1, last));
      UNROLL
      for (int c = 0; c < kComponents; ++c) {
        reader.take(c, even[c], odd[c]);
        reader.fetch(c);
        synthesise_row<kAtEdge>(even[c], span, job.area);
        synthesise_row<kAtEdge>(odd[c], span, job.area);
        columns[c].advance(even[c], odd[c]);
      }
      const int y = 2 * (pair - kDelay);
      if (y < strip.y0) continue;
      if (y >= job.area.y0) write(job, span, y, even);
      if (y + 1 < strip.y1) write(job, span, y + 1, odd);
    }
  }

  template <bool kAtEdge>
  static KERNEL_FN void synthesise_row(Row<Sample>& row, const Span& span, const Area& area) {
    if (!kAtEdge || area.x1 - area.x0 > 1) {
      lift_row<Filter, kAtEdge>(row, span, area);
    } else {
      UNROLL
      for (int i = 1; i < kLaneColumns; i += 2) {
        for_lanes([&](int lane) { row[i][lane] = Filter::lone_odd(row[i][lane]); });
      }
    }
  }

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
      PixelWriter<Filter, kComponents>(job.pixels, span).write(y, rows);
    }
  }
};

}  // namespace cudaj2k
