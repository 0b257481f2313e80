// A piece of a row of samples, spread over the lanes of a warp.
#pragma once

#include "kernels/intrinsics.h"
#include "kernels/picture_job.h"

namespace cudaj2k {

template <class Sample, int kColumns = kLaneColumns>
using Row = std::array<Lanes<Sample>, kColumns>;

/// Runs `body(column, lane)` for each of every lane's columns.
template <int kColumns = kLaneColumns, class Body>
KERNEL_FN void for_columns(const Body& body) {
  UNROLL
  for (int i = 0; i < kColumns; ++i) {
    for_lanes([&](int lane) { body(i, lane); });
  }
}

/// The columns that a warp holds: lane i has kLaneColumns from x0 + i * kLaneColumns.
/// It writes those within [begin, end).
struct Span {
  int x0;
  int begin;
  int end;

  /// For a strip whose outer two lanes only serve their neighbours.
  static KERNEL_FN Span with_margins(int strip_x0, const Area& window) {
    return {strip_x0 - kLaneColumns, std::max(strip_x0, window.x0),
            std::min(strip_x0 + kMarginStripColumns, window.x1)};
  }

  KERNEL_FN Span moved(int by) const { return {x0 + by, begin + by, end + by}; }
  KERNEL_FN int x(int lane) const { return x0 + lane * kLaneColumns; }
  KERNEL_FN bool touches(int lane) const { return x(lane) + kLaneColumns > begin && x(lane) < end; }
};

/// A lane's columns with one more on either side. Just beyond [x0, x1), the sample at the edge repeats.
/// `first` is the first lane's first column.
template <size_t kColumns>
KERNEL_FN Row<float, kColumns + 2> with_neighbours(const std::array<Lanes<float>, kColumns>& row, int first,
                                                   int x0, int x1) {
  constexpr int kCount = kColumns;
  Row<float, kCount + 2> wider;
  wider[0] = from_left(row[kCount - 1]);
  wider[kCount + 1] = from_right(row[0]);
  for_columns<kCount>([&](int i, int lane) { wider[i + 1][lane] = row[i][lane]; });
  if (x0 <= first && x1 >= first + kLanes * kCount) return wider;
  for_columns<kCount>([&](int i, int lane) {
    const int x = first + lane * kCount + i;
    wider[i][lane] = x == x0 ? row[i][lane] : wider[i][lane];
    wider[i + 2][lane] = x == x1 - 1 ? row[i][lane] : wider[i + 2][lane];
  });
  return wider;
}

KERNEL_FN uintptr_t row_address(const CodePlace& place, const uint8_t* scratch, int y) {
  return (place.in_scratch ? reinterpret_cast<uintptr_t>(scratch) : 0) + place.origin +
         uint64_t{place.pitch} * static_cast<uint32_t>(y);
}

/// Writes column `x` of a row, if that lies before `end`.
KERNEL_FN void store_code(const CodePlace& place, uintptr_t row, int x, int end, uint32_t code) {
  if (x < end && place.sample_bytes == 2) store(as_pointer(row + 2 * x), static_cast<uint16_t>(code));
  if (x < end && place.sample_bytes == 1) store(as_pointer(row + x), static_cast<uint8_t>(code));
}

/// Each lane's first of `kColumns`, from column `first` on. Lanes outside the area get their nearest
/// neighbour's, so that they can load without a test.
template <int kColumns>
KERNEL_FN Lanes<int> columns_within(const Area& area, int first) {
  Lanes<int> columns;
  for_lanes([&](int lane) {
    columns[lane] = std::min(std::max(first + lane * kColumns, area.x0), area.x1 - 1) & -kColumns;
  });
  return columns;
}

/// From the plane's origin on.
KERNEL_FN uint64_t nearest_row(const CodePlane& plane, int y) {
  return plane.origin + uint64_t{plane.pitch} * std::min(std::max(y, plane.area.y0), plane.area.y1 - 1);
}

/// Reads each lane's `kColumns` codes from rows of a plane, from column `first` on, which is a multiple of
/// that count. Rows beyond the plane repeat its edge; columns beyond it get values that mean nothing.
template <int kColumns>
class CodeReader {
 public:
  using Words = Lanes<Pack<uint32_t, kColumns / 2>>;

  KERNEL_FN CodeReader(const CodePlane& plane, const uint8_t* scratch, int first)
      : plane_(plane), scratch_(scratch), columns_(columns_within<kColumns>(plane.area, first)) {}

  KERNEL_FN Words fetch(int y) const {
    constexpr int kRowsAhead = 4;
    const uint64_t row = nearest_row(plane_, y);
    const uint32_t ahead =
        y >= plane_.area.y0 && y + kRowsAhead < plane_.area.y1 ? kRowsAhead * plane_.pitch : 0;
    Words words;
    for_lanes([&](int lane) {
      const uint8_t* address = scratch_ + (row + 2 * columns_[lane]);
      words[lane] = load<Pack<uint32_t, kColumns / 2>>(address);
      prefetch(address + ahead);
    });
    return words;
  }

  /// A code in the low bits of kRounder makes a float that is their sum, which spares a conversion.
  KERNEL_FN Row<float, kColumns> unpack(const Words& words) const {
    Row<float, kColumns> codes;
    for_columns<kColumns>([&](int i, int lane) {
      const uint32_t biased = join_halves(words[lane][i / 2] >> i % 2 * 16, float_bits(kRounder) >> 16);
      codes[i][lane] = multiply_add(bits_float(biased), plane_.scale, -kRounder * plane_.scale);
    });
    return codes;
  }

  KERNEL_FN Row<float, kColumns> read(int y) const { return unpack(fetch(y)); }

 private:
  CodePlane plane_;
  const uint8_t* scratch_;
  Lanes<int> columns_;
};

}  // namespace cudaj2k
