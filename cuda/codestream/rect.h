// Rectangles on the canvas and on the grids derived from it (T.800, Annex B).
#pragma once

#include <algorithm>
#include <cstdint>

namespace cudaj2k {

constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t ceil_shift(int64_t a, int bits) { return -(-a >> bits); }
constexpr int64_t round_up(int64_t a, int64_t multiple) { return ceil_div(a, multiple) * multiple; }

/// [x0, x1) by [y0, y1).
struct Rect {
  int64_t x0 = 0, y0 = 0, x1 = 0, y1 = 0;

  constexpr int64_t width() const { return x1 - x0; }
  constexpr int64_t height() const { return y1 - y0; }
  constexpr bool empty() const { return x1 <= x0 || y1 <= y0; }
  constexpr int64_t count() const { return empty() ? 0 : width() * height(); }
  bool operator==(const Rect&) const = default;

  constexpr Rect subsampled(int dx, int dy) const {
    return {ceil_div(x0, dx), ceil_div(y0, dy), ceil_div(x1, dx), ceil_div(y1, dy)};
  }

  constexpr Rect reduced(int levels) const {
    return {ceil_shift(x0, levels), ceil_shift(y0, levels), ceil_shift(x1, levels), ceil_shift(y1, levels)};
  }

  constexpr Rect moved(int64_t dx, int64_t dy) const { return {x0 + dx, y0 + dy, x1 + dx, y1 + dy}; }

  constexpr Rect clipped(const Rect& other) const {
    return {std::max(x0, other.x0), std::max(y0, other.y0), std::min(x1, other.x1), std::min(y1, other.y1)};
  }
};

/// A grid of cells, anchored at zero, whose sides are powers of two.
struct Grid {
  uint8_t width_log2 = 0;
  uint8_t height_log2 = 0;

  bool operator==(const Grid&) const = default;

  constexpr Rect cell(int64_t x, int64_t y) const {
    return {x << width_log2, y << height_log2, (x + 1) << width_log2, (y + 1) << height_log2};
  }

  /// The range of cells that an area touches.
  constexpr Rect cells_of(const Rect& area) const {
    if (area.empty()) return {};
    return {area.x0 >> width_log2, area.y0 >> height_log2, ceil_shift(area.x1, width_log2),
            ceil_shift(area.y1, height_log2)};
  }
};

}  // namespace cudaj2k
