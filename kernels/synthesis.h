// One level of the inverse wavelet transform. A warp slides down a strip with all its state in registers,
// so each coefficient is read once and each result written once. The last level writes the pixels.
#pragma once

#include "kernels/band_reader.h"
#include "kernels/convert.h"
#include "kernels/lifting.h"
#include "kernels/pixels.h"

namespace cudaj2k {

enum class Result : uint8_t {
  plane,             ///< The next level's LL band.
  pixels,            ///< One component, as it is.
  colour,            ///< Three, through the colour transform.
  converted,         ///< The first component, joined by the others from scratch, in another format.
  converted_colour,  ///< Three, in another format.
};

struct SynthesisArguments : WarpKernel {
  const SynthesisJob* jobs;
  const ConvertJob* conversions;
  const Strip* strips;
  const uint16_t* cells;
  uint8_t* scratch;
};

/// A warp for each strip.
template <class Filter, class Index, Result kResult>
struct SynthesisKernel : SynthesisArguments {
  static constexpr bool kConverts = kResult == Result::converted || kResult == Result::converted_colour;
  static constexpr int kComponents = kResult == Result::colour || kResult == Result::converted_colour ? 3 : 1;
  static constexpr int kWarpsPerBlock = 1;
  static constexpr int kMinBlocksPerProcessor = kComponents == 3 ? 8 : kConverts ? 12 : 16;

  struct Shared {
    SynthesisJob job;
    std::conditional_t<kConverts, Converter::Shared, RowStage> output;
  };

  KERNEL_FN void run(uint32_t warp, Shared& shared, const Tables& /*tables*/) const {
    const Strip strip = strips[warp];
    copy_to_shared(shared.job, jobs[strip.job]);
    const SynthesisJob& job = shared.job;
    const Span span = Span::with_margins(strip.x0, job.window);
    if constexpr (kConverts) {
      convert(shared, strip, span);
    } else if (has_plain_edges(job.area, span) && has_plain_target(job, span)) {
      // Code for ragged edges and odd targets would push the loop out of the instruction cache.
      slide(job, strip, span, true, [&](int y, Rows& rows) { write<true>(shared, span, y, rows); });
    } else {
      slide(job, strip, span, false, [&](int y, Rows& rows) { write<false>(shared, span, y, rows); });
    }
  }

 private:
  using Sample = Filter::Sample;
  using Rows = std::array<Row<Sample>, kComponents>;
  static constexpr int kDelay = ColumnLifter<Filter>::kDelay;

  static KERNEL_FN bool has_plain_target(const SynthesisJob& job, const Span& span) {
    return kResult == Result::plane || (job.pixels.plain && (span.begin | span.end) % kLaneColumns == 0);
  }

  /// Each turn takes a pair of rows, lifts them along their length and then down the columns. It starts and
  /// ends kDelay pairs outside the strip, which is as far as the filter reaches.
  template <class Write>
  KERNEL_FN void slide(const SynthesisJob& job, const Strip& strip, const Span& span, bool plain_edges,
                       const Write& write_row) const {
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
        synthesise_rows(upper[c], lower[c], span, area, plain_edges);
        columns[c].advance(upper[c], lower[c]);
      }
      write_pair(strip, 2 * (pair - kDelay) + 1, upper, lower, write_row);
    }
  }

  template <class Write>
  static KERNEL_FN void write_pair(const Strip& strip, int y, Rows& upper, Rows& lower,
                                   const Write& write_row) {
    const auto write_if_wanted = [&](int row, Rows& rows) {
      if (row >= strip.y0 && row < strip.y1) write_row(row, rows);
    };
    if constexpr (kConverts) {
      NO_UNROLL  // Moving a row costs less than a second copy of the converter.
      for (int row = y; row < y + 2; ++row, upper = lower) write_if_wanted(row, upper);
    } else {
      write_if_wanted(y, upper);
      write_if_wanted(y + 1, lower);
    }
  }

  static KERNEL_FN void synthesise_rows(Row<Sample>& upper, Row<Sample>& lower, const Span& span,
                                        const Area& area, bool plain_edges) {
    if (plain_edges) {
      lift_row<Filter, true>(upper, span, area.x0, area.x1);
      lift_row<Filter, true>(lower, span, area.x0, area.x1);
      return;
    }
    synthesise_ragged_row(upper, span, area);
    synthesise_ragged_row(lower, span, area);
    if (area.y1 - area.y0 == 1) round_lone_row(lower);
  }

  static KERNEL_FN void synthesise_ragged_row(Row<Sample>& row, const Span& span, const Area& area) {
    if (area.x1 - area.x0 > 1) {
      lift_row<Filter, false>(row, span, area.x0, area.x1);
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

  template <bool kPlain>
  KERNEL_FN void write(Shared& shared, const Span& span, int y, Rows& rows) const {
    const SynthesisJob& job = shared.job;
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
      PixelWriter<Filter, kComponents, kPlain>(job.pixels, span, scratch, shared.output).write(y, rows);
    }
  }

  KERNEL_FN void convert(Shared& shared, const Strip& strip, const Span& span) const {
    const SynthesisJob& job = shared.job;
    const ConversionLink& link = job.conversion;
    Converter converter(conversions[link.job], span.moved(link.x), scratch, shared.output);
    slide(job, strip, span, has_plain_edges(job.area, span), [&](int y, Rows& rows) {
      if constexpr (kComponents == 3) {
        if (link.colour_transform) undo_colour_transform<Filter>(rows);
      }
      Colours colours;
      UNROLL
      for (int c = 0; c < kComponents; ++c) {
        const CodeRange range = job.pixels.components[c].range;
        for_columns(
            [&](int i, int lane) { colours[c][i][lane] = Filter::to_real_code(rows[c][i][lane], range); });
      }
      converter.write(y + link.y, colours, kComponents);
    });
  }
};

}  // namespace cudaj2k
