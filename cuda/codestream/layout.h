// How a tile divides into resolutions, bands, precincts and code-blocks (T.800, B.5 to B.7).
#pragma once

#include <array>
#include <span>
#include <vector>

#include "cuda/codestream/parameters.h"

namespace cudaj2k {

struct Band {
  Rect area;
  Rect blocks;           ///< The cells of the block grid that it touches.
  uint32_t first_block;  ///< Its blocks follow in raster order.
};

struct Resolution {
  Rect area;
  Grid precinct_grid;
  Grid block_grid;
  int band_count;
  std::array<Band, 3> bands;  ///< LL alone, or HL, LH and HH.
  Grid band_grid;             ///< The precincts, as they lie on the bands.

  /// Of a tile's area. The bands' first blocks are left at zero.
  static Resolution of(const Rect& tile, const ComponentInfo& info, const ComponentCoding& coding, int index);
};

/// The coefficients of HL (0), LH or HH that interleave into an area of their resolution.
constexpr Rect band_area(const Rect& area, int band) {
  return area.moved(-((band + 1) & 1), -((band + 1) >> 1)).reduced(1);
}

/// The blocks of one band in one precinct.
struct BlockRange {
  uint32_t first_block;
  uint32_t pitch;
  uint32_t columns;
  uint32_t rows;
  uint32_t first_node;  ///< Of its tag trees.
};

struct Precinct {
  int component;
  int resolution;
  uint32_t column, row;  ///< In its resolution's grid.
  int64_t x, y;          ///< Where the progressions by position meet it, on the canvas.
  std::array<BlockRange, 3> ranges;
};

/// Packets that follow one another: some layers of some precincts.
struct PacketRun {
  uint32_t first;  ///< In TileLayout::sequence.
  uint32_t count;
  int first_layer;  ///< All its precincts have had the layers below.
  int end_layer;
  bool layer_by_layer;  ///< Otherwise precinct by precinct.
};

class TileLayout {
 public:
  /// Does nothing if the tile has the shape that it had in the last call, as in most video. The
  /// tile has to be within the limits that LayoutTotals checks.
  void update(const Canvas& canvas, size_t tile, const TileParameters& parameters);

  /// The layouts of hundreds of tiles do not stay in the cache from one frame to the next.
  void prefetch() const;

  std::span<const Resolution> resolutions(size_t component) const {
    return {resolutions_.data() + first_resolutions_[component],
            resolutions_.data() + first_resolutions_[component + 1]};
  }

  /// Numbers the resolutions of all components.
  size_t resolution_index(size_t component, int resolution) const {
    return first_resolutions_[component] + resolution;
  }
  size_t resolution_count() const { return resolutions_.size(); }

  std::vector<Precinct> precincts;
  uint32_t block_count = 0;
  uint32_t node_count = 0;
  std::vector<uint32_t> sequence;  ///< Precincts, in the order of their packets.
  std::vector<PacketRun> runs;

 private:
  /// All that the layout depends on.
  struct Shape {
    Rect area;
    std::vector<ComponentInfo> components;
    std::vector<ComponentCoding> codings;
    std::vector<ProgressionVolume> volumes;
    int layers = 0;

    bool operator==(const Shape&) const = default;
  };

  void build();
  void add_resolution(int component, int index);
  void add_precincts(int component, int index);
  BlockRange range_of(const Band& band, Grid block_grid, const Rect& precinct);

  Shape shape_;
  Shape wanted_;
  std::vector<Resolution> resolutions_;
  std::vector<uint32_t> first_resolutions_;
};

}  // namespace cudaj2k
