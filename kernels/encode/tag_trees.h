// The two tag trees of a band's blocks in a precinct (T.800, B.10.2). A node's bits go with the first leaf
// that needs them, and each node knows which that is, so every block can work out its own bits with no state.
#pragma once

#include "kernels/encode/jobs.h"
#include "kernels/intrinsics.h"

namespace cudaj2k::encode {

/// Up to 64 bits, the first one lowest.
struct LongBits {
  uint64_t value = 0;
  uint32_t length = 0;

  KERNEL_FN void append(uint32_t bits, uint32_t count) {
    value |= uint64_t{bits} << length;
    length += count;
  }

  KERNEL_FN void prepend(uint64_t bits, uint32_t count) {
    value = value << count | bits;
    length += count;
  }
};

class TagTrees {
 public:
  struct Bits {
    LongBits inclusion;
    LongBits zero_planes;
  };

  KERNEL_FN TagTrees(const EncodeMemory& memory, const BandRange& band)
      : memory_(memory), band_(band), nodes_(memory.nodes + band.first_node) {}

  KERNEL_FN uint32_t leaf_count() const { return band_.columns * band_.rows; }
  KERNEL_FN uint32_t block_of(uint32_t leaf) const {
    return band_.first_block + leaf / band_.columns * band_.pitch + leaf % band_.columns;
  }

  /// The whole warp calls this.
  KERNEL_FN void build() const {
    for_lanes([&](int lane) {
      for (uint32_t leaf = lane; leaf < leaf_count(); leaf += kLanes) nodes_[leaf] = make_leaf(leaf);
    });
    sync();
    for (Level level = leaves(); level.count() > 1; level = level.parent()) {
      const Level parent = level.parent();
      for_lanes([&](int lane) {
        for (uint32_t i = lane; i < parent.count(); i += kLanes)
          nodes_[parent.first + i] = least_child(level, i % parent.columns, i / parent.columns);
      });
      sync();
    }
  }

  /// What a leaf that no earlier layer included says in this one. It climbs to the root for as long as it
  /// leads the node's leaves: the first in the scan sends the node's inclusion, and the first to be included
  /// its zero bit-planes. The root's bits are sent first.
  KERNEL_FN Bits bits_of(uint32_t leaf, uint32_t layer) const {
    uint32_t x = leaf % band_.columns;
    uint32_t y = leaf / band_.columns;
    TreeNode node = nodes_[leaf];
    const uint32_t own = node.first;
    bool leads_scan = true;
    bool leads_included = layer_of(node) == layer;
    Bits bits;
    for (Level level = leaves(); leads_scan || leads_included; level = level.parent(), x /= 2, y /= 2) {
      const bool is_root = level.count() == 1;
      const TreeNode parent = is_root ? TreeNode{} : nodes_[level.parent().at(x / 2, y / 2)];
      if (leads_scan && layer_of(parent) <= layer && layer_of(node) >= layer)
        bits.inclusion.prepend(layer_of(node) == layer ? 1 : 0, 1);
      const uint32_t zeros = node.zero_planes - parent.zero_planes;
      if (leads_included) bits.zero_planes.prepend(uint64_t{1} << zeros, zeros + 1);
      leads_scan = leads_scan && !is_root && (x | y) % 2 == 0;
      leads_included = leads_included && !is_root && parent.first == own;
      node = parent;
    }
    return bits;
  }

 private:
  static constexpr TreeNode kNever{~0U, ~0U};

  struct Level {
    uint32_t first;
    uint32_t columns;
    uint32_t rows;

    KERNEL_FN uint32_t count() const { return columns * rows; }
    KERNEL_FN uint32_t at(uint32_t x, uint32_t y) const { return first + y * columns + x; }
    KERNEL_FN Level parent() const { return {first + count(), (columns + 1) / 2, (rows + 1) / 2}; }
  };

  static KERNEL_FN uint32_t layer_of(const TreeNode& node) { return node.first >> 24; }
  KERNEL_FN Level leaves() const { return {0, band_.columns, band_.rows}; }

  /// All bit-planes above that of the cleanup pass count as zero, as that pass codes whole magnitudes.
  KERNEL_FN TreeNode make_leaf(uint32_t leaf) const {
    const uint32_t index = block_of(leaf);
    const CodedBlock& block = memory_.coded[index];
    if (block.passes() == 0) return {kNever.first, kNever.zero_planes};
    return {uint32_t{block.layers[0]} << 24 | leaf,
            memory_.steps[memory_.blocks[index].band].magnitude_bits - (block.refined ? 2 : 1)};
  }

  KERNEL_FN TreeNode least_child(const Level& level, uint32_t x, uint32_t y) const {
    TreeNode least{kNever.first, kNever.zero_planes};
    UNROLL
    for (uint32_t i = 0; i < 4; ++i) {
      const TreeNode child = nodes_[level.at(std::min(2 * x + i % 2, level.columns - 1),
                                             std::min(2 * y + i / 2, level.rows - 1))];
      least = {std::min(least.first, child.first), std::min(least.zero_planes, child.zero_planes)};
    }
    return least;
  }

  const EncodeMemory& memory_;
  BandRange band_;
  TreeNode* nodes_;
};

}  // namespace cudaj2k::encode
