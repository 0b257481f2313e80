// Where a wavelet level gets its rows. A source fetches a row ahead of its use, and then gives it as samples.
#pragma once

#include "kernels/encode/jobs.h"
#include "kernels/rows.h"

namespace cudaj2k::encode {

/// The LL plane of the level before.
template <class Filter>
class PlaneSource {
 public:
  using Sample = Filter::Sample;
  using Scratch = WarpKernel::Shared;
  using Fetched = Lanes<Pack<Sample, kLaneColumns>>;
  static constexpr int kComponents = 1;

  KERNEL_FN PlaneSource(const AnalysisJob& job, const Span& span, const uint8_t* scratch, Scratch& /*shared*/)
      : place_(job.sources[0]),
        scratch_(scratch),
        columns_(columns_within<kLaneColumns>(job.area, span.x0)) {}

  /// Also asks the cache for the row that is `ahead` further down.
  KERNEL_FN Fetched fetch(int y, int ahead) const {
    const uintptr_t row = row_address(place_, scratch_, y);
    Fetched fetched;
    for_lanes([&](int lane) {
      const uintptr_t address = row + columns_[lane] * sizeof(Sample);
      fetched[lane] = load<Pack<Sample, kLaneColumns>>(as_pointer(address));
      prefetch(as_pointer(address + ahead * place_.pitch));
    });
    return fetched;
  }

  KERNEL_FN std::array<Row<Sample>, 1> take(const Fetched& fetched) const {
    std::array<Row<Sample>, 1> rows;
    for_columns([&](int i, int lane) { rows[0][i][lane] = fetched[lane][i]; });
    return rows;
  }

 private:
  CodePlace place_;
  const uint8_t* scratch_;
  Lanes<int> columns_;
};

/// Planes of 8-bit or 16-bit codes: one, or the three of the colour transform.
template <class Filter, class Code, int kCount>
class PixelSource {
 public:
  using Sample = Filter::Sample;
  using Scratch = WarpKernel::Shared;
  using Words = Pack<uint32_t, kLaneColumns * sizeof(Code) / 4>;
  using Fetched = std::array<Lanes<Words>, kCount>;
  static constexpr int kComponents = kCount;

  KERNEL_FN PixelSource(const AnalysisJob& job, const Span& span, const uint8_t* scratch, Scratch& /*shared*/)
      : job_(job), scratch_(scratch), columns_(columns_within<kLaneColumns>(job.area, span.x0)) {}

  KERNEL_FN Fetched fetch(int y, int ahead) const {
    Fetched fetched;
    UNROLL
    for (int c = 0; c < kCount; ++c) {
      const CodePlace place = job_.sources[c];
      const uintptr_t row = row_address(place, scratch_, y);
      for_lanes([&](int lane) {
        const uintptr_t address = row + columns_[lane] * sizeof(Code);
        fetched[c][lane] = load<Words>(as_pointer(address));
        prefetch(as_pointer(address + ahead * place.pitch));
      });
    }
    return fetched;
  }

  KERNEL_FN std::array<Row<Sample>, kCount> take(const Fetched& fetched) const {
    const uint32_t peak = job_.peak;
    std::array<Row<Sample>, kCount> rows;
    UNROLL
    for (int c = 0; c < kCount; ++c)
      for_columns([&](int i, int lane) {
        rows[c][i][lane] = Filter::from_code(code_of(fetched[c][lane], i, peak), peak / 2 + 1);
      });
    if constexpr (kCount == 3) {
      for_columns([&](int i, int lane) {
        const auto ycc = Filter::from_rgb(rows[0][i][lane], rows[1][i][lane], rows[2][i][lane]);
        UNROLL
        for (int c = 0; c < 3; ++c) rows[c][i][lane] = ycc[c];
      });
    }
    return rows;
  }

 private:
  /// A code with stray bits above its depth would overflow its block's bit-planes, so it is clamped.
  static KERNEL_FN uint32_t code_of(const Words& words, int i, uint32_t peak) {
    if constexpr (sizeof(Code) == 2) return minimum_halves(words[i / 2], peak * 0x10001) >> i % 2 * 16;
    return std::min(words[i / 4] >> i % 4 * 8 & 255, peak);
  }

  const AnalysisJob& job_;
  const uint8_t* scratch_;
  Lanes<int> columns_;
};

}  // namespace cudaj2k::encode
