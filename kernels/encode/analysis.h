// One level of the forward wavelet transform, with quantisation. As in synthesis, a warp slides down a strip
// with all its state in registers. The first level reads the pixels and does the colour transform, or a
// JPEG's inverse DCT.
#pragma once

#include "kernels/encode/forward_filters.h"
#include "kernels/encode/sources.h"
#include "kernels/lifting.h"
#include "kernels/row_stage.h"

namespace cudaj2k::encode {

struct AnalysisArguments : WarpKernel {
  const AnalysisJob* jobs;
  const Strip* strips;
  uint8_t* scratch;
};

/// A warp for each strip.
template <class Filter, class Source>
struct AnalysisKernel : AnalysisArguments {
  struct Shared {
    AnalysisJob job;
    Source::Scratch source;
  };
  static constexpr int kComponents = Source::kComponents;
  static constexpr int kWarpsPerBlock = 1;
  static constexpr int kMinBlocksPerProcessor = kComponents == 3                            ? 8
                                                : std::is_empty_v<typename Source::Scratch> ? 16
                                                                                            : 12;

  KERNEL_FN void run(uint32_t warp, Shared& shared, const Tables& /*tables*/) const {
    AnalysisJob& job = shared.job;
    const Strip strip = strips[warp];
    copy_to_shared(job, jobs[strip.job]);
    const Span span = Span::with_margins(strip.x0, job.area);
    Source source(job, span, scratch, shared.source);
    if (job.flat) {
      copy(job, strip, span, source);
    } else {
      slide(job, strip, span, source);
    }
  }

 private:
  using Sample = Filter::Sample;
  using Rows = std::array<Row<Sample>, kComponents>;
  static constexpr int kDelay = ColumnLifter<Filter>::kDelay;
  static constexpr int kBandColumns = kLaneColumns / 2;
  static constexpr int kRowsAhead = 4;

  static KERNEL_FN auto fetch(Source& source, int y, const Area& area) {
    const int row = std::max(reflect_row(y, area), area.y0);
    return source.fetch(row, row + kRowsAhead < area.y1 ? kRowsAhead : 0);
  }

  KERNEL_FN void slide(const AnalysisJob& job, const Strip& strip, const Span& span, Source& source) const {
    const Area area = job.area;
    const bool plain_edges = has_plain_edges(area, span);
    std::array<ColumnLifter<Filter>, kComponents> columns;
    const int first = strip.y0 / 2 - kDelay;
    auto odd = fetch(source, 2 * first - 1, area);
    auto even = fetch(source, 2 * first, area);
    for (int pair = first; pair <= (strip.y1 - 1) / 2 + kDelay; ++pair) {
      Rows upper = source.take(odd);
      Rows lower = source.take(even);
      odd = fetch(source, 2 * pair + 1, area);
      even = fetch(source, 2 * pair + 2, area);
      // A lone row at an odd place is to be doubled (F.4.7), which lifting it against its negative does.
      if (area.y1 - area.y0 == 1 && area.y0 % 2 != 0) negate(lower);
      UNROLL
      for (int c = 0; c < kComponents; ++c) columns[c].advance(upper[c], lower[c]);
      const int y = 2 * (pair - kDelay);
      if (y >= strip.y0 && y < strip.y1) finish<0>(job, span, area, plain_edges, y / 2, upper);
      if (y + 1 >= strip.y0 && y + 1 < strip.y1) finish<1>(job, span, area, plain_edges, y / 2, lower);
    }
  }

  static KERNEL_FN void negate(Rows& rows) {
    UNROLL
    for (Row<Sample>& row : rows)
      for_columns([&](int i, int lane) { row[i][lane] = Filter::times(row[i][lane], -1); });
  }

  static KERNEL_FN void analyse_ragged_row(Row<Sample>& row, const Span& span, const Area& area) {
    if (area.x1 - area.x0 > 1) {
      lift_row<Filter, false>(row, span, area.x0, area.x1);
    } else {
      for_columns([&](int i, int lane) { row[i][lane] = Filter::times(row[i][lane], 1 + i % 2); });
    }
  }

  /// Splits an even row into LL and HL, or an odd one into LH and HH. Each branch serves all the components,
  /// so that their instructions can overlap.
  template <int kParity>
  KERNEL_FN void finish(const AnalysisJob& job, const Span& span, const Area& area, bool plain_edges, int y,
                        Rows& rows) const {
    if (plain_edges) {
      UNROLL
      for (Row<Sample>& row : rows) lift_row<Filter, true>(row, span, area.x0, area.x1);
    } else {
      UNROLL
      for (Row<Sample>& row : rows) analyse_ragged_row(row, span, area);
    }
    if (kParity == 0 && job.last) write_bands<4, 0, 1>(job, span, y, rows);
    if (kParity == 0 && !job.last) write_low(job, span, y, rows);
    if (job.wide) {
      write_bands<4, 1 + kParity, 2 + 2 * kParity>(job, span, y, rows);
    } else {
      write_bands<2, 1 + kParity, 2 + 2 * kParity>(job, span, y, rows);
    }
  }

  KERNEL_FN void write_low(const AnalysisJob& job, const Span& span, int y, const Rows& rows) const {
    const uint64_t planes = job.low;
    const uint32_t plane_size = job.plane_size;
    const uint32_t first = y * job.pitch;
    const float gain = job.gains[0][0];  // With no step in it, it is the same for all.
    UNROLL
    for (int c = 0; c < kComponents; ++c) {
      Lanes<Pack<Sample, kBandColumns>> samples;
      for_columns<kBandColumns>(
          [&](int i, int lane) { samples[lane][i] = Filter::scale(rows[c][2 * i][lane], gain); });
      write<kBandColumns>(span, planes, first + c * plane_size, samples);
    }
  }

  /// Quantises the bands [kFirst, kEnd), where LL is 0, into indices of `kBytes`.
  template <int kBytes, int kFirst, int kEnd>
  KERNEL_FN void write_bands(const AnalysisJob& job, const Span& span, int y, const Rows& rows) const {
    const uint64_t planes = kFirst == 0 ? job.low : job.high;
    const uint32_t plane_size = job.plane_size;
    const uint32_t first = y * job.pitch;
    const auto gains = job.gains;
    UNROLL
    for (int c = 0; c < kComponents; ++c) {
      UNROLL
      for (int band = kFirst; band < kEnd; ++band) {
        const auto index = [&](int i, int lane) -> uint32_t {
          return Filter::quantise(rows[c][2 * i + band % 2][lane], gains[c][band]);
        };
        write<kBandColumns>(span, planes, first + (band == 0 ? c : 3 * c + band - 1) * plane_size,
                            pack_items<kBytes, kBandColumns>(index));
      }
    }
  }

  /// Writes each lane's `kCount` elements, in the row that starts at element `first`.
  template <int kCount, class Vector>
  KERNEL_FN void write(const Span& span, uint64_t planes, uint32_t first,
                       const Lanes<Vector>& vectors) const {
    for_lanes([&](int lane) {
      const uint32_t element = first + (span.x(lane) >> (kCount == kLaneColumns ? 0 : 1));
      const uintptr_t address =
          reinterpret_cast<uintptr_t>(scratch) + planes + uint64_t{element} * (sizeof(Vector) / kCount);
      if (span.touches(lane)) store(as_pointer(address), vectors[lane]);
    });
  }

  /// With no wavelet levels, the samples are quantised as they are.
  KERNEL_FN void copy(const AnalysisJob& job, const Strip& strip, const Span& span, Source& source) const {
    for (int y = strip.y0; y < strip.y1; ++y) {
      const Rows rows = source.take(fetch(source, y, job.area));
      UNROLL
      for (int c = 0; c < kComponents; ++c) {
        const auto index = [&](int i, int lane) -> uint32_t {
          return Filter::quantise(rows[c][i][lane], job.gains[c][0]);
        };
        write<kLaneColumns>(span, job.low, c * job.plane_size + y * job.pitch,
                            pack_items<4, kLaneColumns>(index));
      }
    }
  }
};

}  // namespace cudaj2k::encode
