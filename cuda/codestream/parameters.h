// What the marker segments of a codestream say (T.800, Annex A).
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "cuda/codestream/rect.h"

namespace cudaj2k {

inline constexpr int kMaxLevels = 32;

struct ComponentInfo {
  int depth = 0;
  bool is_signed = false;
  int dx = 1;
  int dy = 1;

  bool operator==(const ComponentInfo&) const = default;

  /// As SIZ and the boxes have it.
  uint8_t format() const { return (depth - 1) | (is_signed ? 0x80 : 0); }
};

/// SIZ
struct Canvas {
  uint16_t profile = 0;  ///< Rsiz
  Rect image;
  Rect first_tile;  ///< Before clipping to the image.
  std::vector<ComponentInfo> components;

  bool operator==(const Canvas&) const = default;

  int64_t tile_columns() const { return ceil_div(image.x1 - first_tile.x0, first_tile.width()); }
  int64_t tile_rows() const { return ceil_div(image.y1 - first_tile.y0, first_tile.height()); }
  size_t tile_count() const { return tile_columns() * tile_rows(); }

  Rect all_tiles() const { return {0, 0, tile_columns(), tile_rows()}; }

  /// What some columns and rows of tiles cover.
  Rect area_of(const Rect& tiles) const {
    const Size size = first_tile.size();
    return Rect{tiles.x0 * size.width, tiles.y0 * size.height, tiles.x1 * size.width, tiles.y1 * size.height}
        .moved(first_tile.x0, first_tile.y0)
        .clipped(image);
  }

  Rect place_of(size_t tile) const {
    const auto index = static_cast<int64_t>(tile);
    return Rect{0, 0, 1, 1}.moved(index % tile_columns(), index / tile_columns());
  }

  Rect tile(size_t index) const { return area_of(place_of(index)); }

  /// Calls `body` with the index of each tile in some columns and rows.
  template <class Body>
  void for_tiles(const Rect& tiles, const Body& body) const {
    for (int64_t row = tiles.y0; row < tiles.y1; ++row) {
      for (int64_t column = tiles.x0; column < tiles.x1; ++column)
        body(static_cast<size_t>(row * tile_columns() + column));
    }
  }

  Rect component_area(size_t component, int reduce) const {
    return image.subsampled(components[component].dx, components[component].dy).reduced(reduce);
  }

  int64_t samples() const {
    int64_t count = 0;
    for (size_t c = 0; c < components.size(); ++c) count += component_area(c, 0).count();
    return count;
  }

  /// The columns and rows of the tiles that an area touches.
  Rect tiles_of(const Rect& area) const {
    const Rect from_first = area.clipped(image).moved(-first_tile.x0, -first_tile.y0);
    if (from_first.empty()) return {};
    return {from_first.x0 / first_tile.width(), from_first.y0 / first_tile.height(),
            ceil_div(from_first.x1, first_tile.width()), ceil_div(from_first.y1, first_tile.height())};
  }
};

namespace block_style {
inline constexpr uint8_t kBypass = 0x01;
inline constexpr uint8_t kResetContexts = 0x02;
inline constexpr uint8_t kTerminateAll = 0x04;
inline constexpr uint8_t kCausal = 0x08;
inline constexpr uint8_t kSegmentationSymbols = 0x20;
inline constexpr uint8_t kHt = 0x40;
inline constexpr uint8_t kMixed = 0x80;  ///< With kHt: each block is HT or Part 1.
}  // namespace block_style

/// COD or COC
struct ComponentCoding {
  int levels = 0;
  Grid blocks;
  uint8_t block_style = 0;
  bool reversible = false;
  std::array<Grid, kMaxLevels + 1> precincts{};  ///< From the lowest resolution.

  bool operator==(const ComponentCoding&) const = default;
};

struct StepSize {
  int exponent;
  int mantissa;
};

/// QCD or QCC
struct Quantisation {
  bool derived = false;
  int guard_bits = 0;
  int count = 0;
  std::array<uint16_t, 3 * kMaxLevels + 1> steps{};

  bool operator==(const Quantisation&) const = default;

  /// Bands count from LL, then HL, LH and HH of each resolution upward.
  StepSize step(int band) const {
    const int packed = steps[derived ? 0 : band];
    return {(packed >> 11) - (derived && band > 0 ? (band - 1) / 3 : 0), packed & 0x7FF};
  }
};

/// Which marker segment gave a value. Each outranks those before it, whatever their order in the stream.
enum class Source : uint8_t { none, main_default, main_component, tile_default, tile_component };

struct ComponentParameters {
  ComponentCoding coding;
  Quantisation quantisation;
  uint8_t roi_shift = 0;
  Source coding_source = Source::none;
  Source quantisation_source = Source::none;
};

enum class Progression : uint8_t { lrcp, rlcp, rpcl, pcrl, cprl };

/// An entry of POC.
struct ProgressionVolume {
  Progression order;
  int first_resolution, end_resolution;
  int first_component, end_component;
  int end_layer;

  bool operator==(const ProgressionVolume&) const = default;
};

/// The main header's parameters, or those with a tile's own laid over them.
struct TileParameters {
  Progression order = Progression::lrcp;
  int layers = 0;
  bool colour_transform = false;
  bool has_eph = false;
  std::vector<ComponentParameters> components;
  std::vector<ProgressionVolume> volumes;
  bool volumes_from_tile = false;
  Source cod_source = Source::none;
  Source qcd_source = Source::none;
};

}  // namespace cudaj2k
