// Inverse lifting along rows, across the lanes of a warp, and down columns, in each lane's registers.
#pragma once

#include "kernels/pixels.h"

namespace cudaj2k {

/// Lifts a row of interleaved low and high samples. The first and last lane only serve their neighbours.
/// With `kAtEdge`, the row ends inside the warp, and a missing neighbour is replaced by the other one.
template <class Filter, bool kAtEdge>
KERNEL_FN void lift_row(Row<typename Filter::Sample>& row, const Span& span, const Area& area) {
  static_assert(Filter::kSteps <= kLaneColumns, "each step spoils one more column at both ends of the warp");
  UNROLL
  for (int step = 0; step < Filter::kSteps; ++step) {
    const int parity = step % 2;
    const auto beyond = parity == 0 ? from_left(row[kLaneColumns - 1]) : from_right(row[0]);
    UNROLL
    for (int i = parity; i < kLaneColumns; i += 2) {
      const auto& lefts = i == 0 ? beyond : row[i - 1];
      const auto& rights = i == kLaneColumns - 1 ? beyond : row[i + 1];
      for_lanes([&](int lane) {
        const auto left = lefts[lane];
        const auto right = rights[lane];
        const bool first = kAtEdge && area.x0 - span.x(lane) == i;
        const bool last = kAtEdge && area.x1 - 1 - span.x(lane) == i;
        row[i][lane] = Filter::lift(step, row[i][lane], first ? right : left, last ? left : right);
      });
    }
  }
}

/// Takes a low and a high row at a time, and gives back the even and odd row of kDelay pairs earlier.
template <class Filter>
class ColumnLifter {
 public:
  using Sample = typename Filter::Sample;
  static constexpr int kDelay = Filter::kSteps / 2;

  KERNEL_FN void advance(Row<Sample>& even, Row<Sample>& odd) {
    UNROLL
    for (int i = 0; i < kLaneColumns; ++i) {
      for_lanes([&](int lane) {
        Sample middle = even[i][lane];
        Sample below = odd[i][lane];
        UNROLL
        for (int step = 0; step < Filter::kSteps; ++step) {
          const Sample above = waiting_[step][i][lane];
          waiting_[step][i][lane] = below;
          below = Filter::lift(step, middle, above, below);
          middle = above;
        }
        even[i][lane] = middle;
        odd[i][lane] = below;
      });
    }
  }

 private:
  std::array<Row<Sample>, Filter::kSteps> waiting_{};  ///< The upper neighbour of each step's next row.
};

}  // namespace cudaj2k
