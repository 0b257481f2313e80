// Tag trees (T.800, B.10.2).
#pragma once

#include <array>

#include "cuda/codestream/header_bits.h"

namespace cudaj2k {

struct TagNode {
  uint16_t at_least = 0;
  bool known = false;
};

/// Where each node of a tree lies in its array: the leaves first, in raster order.
class TagTreeShape {
 public:
  static constexpr int kMostLevels = 17;

  TagTreeShape(uint32_t columns, uint32_t rows) {
    for (;; columns = (columns + 1) / 2, rows = (rows + 1) / 2) {
      levels_[depth_++] = {node_count_, columns};
      node_count_ += columns * rows;
      if (columns * rows <= 1) break;
    }
  }

  int depth() const { return depth_; }
  uint32_t node_count() const { return node_count_; }

  uint32_t index(int level, uint32_t x, uint32_t y) const {
    return levels_[level].first + (y >> level) * levels_[level].columns + (x >> level);
  }

 private:
  struct Level {
    uint32_t first;
    uint32_t columns;
  };

  std::array<Level, kMostLevels> levels_;
  int depth_ = 0;
  uint32_t node_count_ = 0;
};

struct TagValue {
  int value;  ///< The leaf's, or the threshold if it is not below that.
  int level;  ///< In the second case, the same holds for every leaf under this level's node.
};

/// Reads as much of a leaf's value as lies below `threshold`. It climbs only to the nearest node that
/// has nothing more to read, which is mostly the parent.
inline TagValue read_tag(HeaderBits& bits, const TagTreeShape& shape, TagNode* nodes, uint32_t x, uint32_t y,
                         int threshold) {
  int level = 0;
  int value = 0;
  for (; level < shape.depth(); ++level) {
    const TagNode node = nodes[shape.index(level, x, y)];
    if (node.at_least >= threshold) return {threshold, level};
    if (node.known) {
      value = node.at_least;
      break;
    }
  }
  while (level-- > 0) {
    TagNode& node = nodes[shape.index(level, x, y)];
    value = std::max<int>(value, node.at_least);
    value += bits.zeros_before_one(threshold - value);
    node = {static_cast<uint16_t>(value), value < threshold};
    if (!node.known) return {threshold, level};
  }
  return {value, 0};
}

}  // namespace cudaj2k
