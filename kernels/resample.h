// Resamples a plane with a three-lobed Lanczos filter, widened when it shrinks so that nothing aliases.
// A warp filters each row of the source once along its length, and then down the last few such rows.
#pragma once

#include <cmath>

#include "kernels/rows.h"

namespace cudaj2k {

/// sin(pi x) / (pi x), from a series that the CPU can vectorise.
KERNEL_FN float sinc(float x) {
  x = std::max(std::abs(x), 1e-6F);
  const auto turns = static_cast<int>(x + 0.5F);  // NOLINT(bugprone-incorrect-roundings): x is positive
  const float near = x - static_cast<float>(turns);
  const float s = near * near * (std::numbers::pi_v<float> * std::numbers::pi_v<float>);
  float series = 1;
  UNROLL
  for (int k = 10; k >= 2; k -= 2)
    series = multiply_add(series * s, -1.0F / static_cast<float>(k * (k + 1)), 1);
  return series * (turns % 2 == 0 ? near : -near) / x;
}

/// The samples of a source that one sample of the result takes.
class Taps {
 public:
  static constexpr int kLobes = 3;
  static constexpr int kMost = 2 * kLobes * ResampleJob::kLargestStep;

  using Weights = Pack<float, kMost>;

  /// For sample `index` of the result, from the source's samples [begin, end).
  KERNEL_FN Taps(const ResampleAxis& axis, int index, int begin, int end)
      : end_(end), narrowing_(1 / widening(axis)) {
    const double centre = std::min<double>(std::max<double>(axis.first + index * axis.step, begin), end - 1);
    // Adding kMost keeps the value positive, so that the cast rounds it down.
    first_ = std::max(static_cast<int>(centre + kMost - kLobes * widening(axis)) - kMost + 1, begin);
    offset_ = static_cast<float>(first_ - centre);
  }

  static KERNEL_FN int count(const ResampleAxis& axis) {
    return static_cast<int>(std::ceil(2 * kLobes * widening(axis)));
  }

  KERNEL_FN int first() const { return first_; }

  /// They add up to `gain`, even where an edge cuts some off.
  KERNEL_FN Weights weights(float gain) const {
    Weights weights;
    float sum = 0;
    UNROLL
    for (int tap = 0; tap < kMost; ++tap) {
      const float distance = (offset_ + static_cast<float>(tap)) * narrowing_;
      const float value = sinc(distance) * sinc(distance * (1.0F / kLobes));
      sum += weights[tap] = distance < kLobes && first_ + tap < end_ ? value : 0;
    }
    gain /= sum;
    UNROLL
    for (float& weight : weights) weight *= gain;
    return weights;
  }

 private:
  static KERNEL_FN float widening(const ResampleAxis& axis) {
    return std::max(static_cast<float>(axis.step), 1.0F);
  }

  int end_;
  float narrowing_;
  int first_;
  float offset_;  ///< From the centre to the first tap.
};

/// Makes the rows of a strip, for at most `kTaps` taps along either axis. Neighbouring lanes make
/// neighbouring columns. A row of the source passes through the shared `line`, where each finds its taps.
template <int kTaps, class Shared>
class Resampler {
 public:
  KERNEL_FN Resampler(Shared& shared, uint8_t* scratch, int x0)
      : shared_(shared),
        job_(shared.job),
        scratch_(scratch),
        x0_(x0),
        line_x0_(across(x0).first() & -kLaneColumns),
        reader_(job_.source, scratch, line_x0_) {
    for_columns<kColumns>([&](int i, int lane) {
      const Taps taps = across(x0 + i * kLanes + lane);
      const Taps::Weights weights = taps.weights(job_.gain);
      first_[i][lane] = taps.first() - line_x0_;
      UNROLL
      for (int tap = 0; tap < kTaps; ++tap) weights_[i][tap][lane] = weights[tap];
    });
  }

  KERNEL_FN void run(int y0, int y1) {
    int next = down(y0).first();
    auto fetched = reader_.fetch(next);
    for (int y = y0; y < y1; ++y) {
      const int turn = (y - y0) % kLanes;
      if (turn == 0) plan_rows(y);
      for (const int end = shared_.first_rows[turn] + kTaps; next < end; ++next) {
        const Row<float> codes = reader_.unpack(fetched);
        fetched = reader_.fetch(next + 1);
        filter_along(codes);
      }
      write(y, filter_down(shared_.row_weights[turn]));
    }
  }

 private:
  static constexpr int kColumns = ResampleJob::kStripColumns / kLanes;
  static_assert(ResampleJob::kStripColumns * ResampleJob::kLargestStep + Taps::kMost + kLaneColumns <=
                kLanes * kLaneColumns);
  using Values = Row<float, kColumns>;

  KERNEL_FN Taps across(int x) const { return {job_.x, x, job_.source.area.x0, job_.source.area.x1}; }
  KERNEL_FN Taps down(int y) const { return {job_.y, y, job_.source.area.y0, job_.source.area.y1}; }

  /// A lane works out the taps of each of the next rows.
  KERNEL_FN void plan_rows(int y) {
    sync();
    for_lanes([&](int lane) {
      const Taps taps = down(y + lane);
      shared_.first_rows[lane] = taps.first();
      shared_.row_weights[lane] = taps.weights(1);
    });
    sync();
  }

  /// Makes the row the newest of those kept.
  KERNEL_FN void filter_along(const Row<float>& codes) {
    for_columns([&](int i, int lane) { shared_.line[lane][i] = codes[i][lane]; });
    sync();
    UNROLL
    for (int tap = 1; tap < kTaps; ++tap) rows_[tap - 1] = rows_[tap];
    for_columns<kColumns>([&](int i, int lane) {
      float sum = 0;
      UNROLL
      for (int tap = 0; tap < kTaps; ++tap)
        sum = multiply_add(load_shared<float>(shared_.line.data(), first_[i][lane] + tap),
                           weights_[i][tap][lane], sum);
      rows_[kTaps - 1][i][lane] = sum;
    });
    sync();
  }

  KERNEL_FN Values filter_down(const Taps::Weights& shared_weights) const {
    const Taps::Weights weights = shared_weights;
    Values sums{};
    UNROLL
    for (int tap = 0; tap < kTaps; ++tap) {
      for_columns<kColumns>([&](int i, int lane) {
        sums[i][lane] = multiply_add(rows_[tap][i][lane], weights[tap], sums[i][lane]);
      });
    }
    return sums;
  }

  KERNEL_FN void write(int y, const Values& values) const {
    const CodePlace place = job_.place;
    const uintptr_t row = row_address(place, scratch_, y);
    const float peak = job_.peak;
    const int end = job_.area.x1;
    for_columns<kColumns>([&](int i, int lane) {
      const int x = x0_ + i * kLanes + lane;
      const uint32_t code = float_bits(std::min(std::max(values[i][lane], 0.0F), peak) + kRounder);
      store_code(place, row, x, end, code);
    });
  }

  Shared& shared_;
  const ResampleJob& job_;
  uint8_t* scratch_;
  int x0_;
  int line_x0_;  ///< The source's column that the line starts with.
  CodeReader<kLaneColumns> reader_;
  Row<int, kColumns> first_;  ///< Of each column's taps, in the line.
  std::array<Row<float, kTaps>, kColumns> weights_;
  std::array<Values, kTaps> rows_{};
};

/// A warp for each strip.
struct ResampleKernel : WarpKernel {
  struct Shared {
    ResampleJob job;
    std::array<Pack<float, kLaneColumns>, kLanes> line;
    std::array<Taps::Weights, kLanes> row_weights;
    std::array<int, kLanes> first_rows;
  };

  static constexpr int kWarpsPerBlock = 1;
  static constexpr int kMinBlocksPerProcessor = 16;

  const ResampleJob* jobs;
  const Strip* strips;
  uint8_t* scratch;

  KERNEL_FN void run(uint32_t warp, Shared& shared, const Tables& /*tables*/) const {
    constexpr int kFewTaps = 9;  // Enough to enlarge, or to shrink by up to 1.5.
    const Strip strip = strips[warp];
    copy_to_shared(shared.job, jobs[strip.job]);
    if (std::max(Taps::count(shared.job.x), Taps::count(shared.job.y)) <= kFewTaps) {
      Resampler<kFewTaps, Shared>(shared, scratch, strip.x0).run(strip.y0, strip.y1);
    } else {
      Resampler<Taps::kMost, Shared>(shared, scratch, strip.x0).run(strip.y0, strip.y1);
    }
  }
};

}  // namespace cudaj2k
