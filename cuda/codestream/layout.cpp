#include "cuda/codestream/layout.h"

#include "cuda/codestream/progression.h"
#include "cuda/codestream/tag_tree.h"

namespace cudaj2k {

Resolution Resolution::of(const Rect& tile, const ComponentInfo& info, const ComponentCoding& coding,
                          int index) {
  const Grid precinct_grid = coding.precincts[index];
  const int halving = index == 0 ? 0 : 1;
  const Grid band_grid{static_cast<uint8_t>(precinct_grid.width_log2 - halving),
                       static_cast<uint8_t>(precinct_grid.height_log2 - halving)};
  Resolution resolution{.area = tile.subsampled(info.dx, info.dy).reduced(coding.levels - index),
                        .precinct_grid = precinct_grid,
                        .block_grid = {std::min(coding.blocks.width_log2, band_grid.width_log2),
                                       std::min(coding.blocks.height_log2, band_grid.height_log2)},
                        .band_count = index == 0 ? 1 : 3,
                        .bands = {},
                        .band_grid = band_grid};
  for (int b = 0; b < resolution.band_count; ++b) {
    Band& band = resolution.bands[b];
    band.area = index == 0 ? resolution.area : band_area(resolution.area, b);
    band.blocks = resolution.block_grid.cells_of(band.area);
  }
  return resolution;
}

void TileLayout::update(const Canvas& canvas, size_t tile, const TileParameters& parameters) {
  wanted_.area = canvas.tile(tile);
  wanted_.components = canvas.components;
  wanted_.codings.clear();
  for (const ComponentParameters& component : parameters.components)
    wanted_.codings.push_back(component.coding);
  wanted_.layers = parameters.layers;
  wanted_.volumes = parameters.volumes;
  if (wanted_.volumes.empty()) {
    wanted_.volumes.push_back({parameters.order, 0, kMaxLevels + 1, 0,
                               static_cast<int>(canvas.components.size()), parameters.layers});
  }
  if (wanted_ == shape_) return;
  shape_.area = {};  // A layout that runs out of memory must not be taken for whole.
  build();
  std::swap(shape_, wanted_);
}

void TileLayout::prefetch() const {
  constexpr size_t kLine = 64;
  constexpr size_t kMostBytes = 8 << 10;  // Beyond that, the processor sees the pattern.
  const auto fetch = [&](const auto& list) {
    const auto bytes = std::as_bytes(std::span(list));
    for (size_t at = 0; at < std::min(bytes.size(), kMostBytes); at += kLine)
      __builtin_prefetch(&bytes[at], 0, 2);
  };
  fetch(shape_.components);
  fetch(shape_.codings);
  fetch(resolutions_);
  fetch(precincts);
  fetch(sequence);
  fetch(runs);
}

void TileLayout::build() {
  precincts.clear();
  resolutions_.clear();
  first_resolutions_.assign(1, 0);
  block_count = node_count = 0;
  for (int c = 0; c < std::ssize(wanted_.codings); ++c) {
    for (int r = 0; r <= wanted_.codings[c].levels; ++r) add_resolution(c, r);
    first_resolutions_.push_back(static_cast<uint32_t>(resolutions_.size()));
  }
  order_packets(precincts, wanted_.volumes, wanted_.layers, sequence, runs);
}

void TileLayout::add_resolution(int component, int index) {
  Resolution& resolution = resolutions_.emplace_back(
      Resolution::of(wanted_.area, wanted_.components[component], wanted_.codings[component], index));
  for (Band& band : std::span(resolution.bands).first(resolution.band_count)) {
    band.first_block = block_count;
    block_count += band.blocks.count();
  }
  add_precincts(component, index);
}

void TileLayout::add_precincts(int component, int index) {
  const Resolution& resolution = resolutions_.back();
  const Rect cells = resolution.precinct_grid.cells_of(resolution.area);
  const ComponentCoding& coding = wanted_.codings[component];
  const int64_t x_scale = int64_t{wanted_.components[component].dx} << (coding.levels - index);
  const int64_t y_scale = int64_t{wanted_.components[component].dy} << (coding.levels - index);
  for (int64_t y = cells.y0; y < cells.y1; ++y) {
    for (int64_t x = cells.x0; x < cells.x1; ++x) {
      const Rect cell = coding.precincts[index].cell(x, y);
      Precinct precinct{component,
                        index,
                        static_cast<uint32_t>(x),
                        static_cast<uint32_t>(y),
                        std::max(cell.x0 * x_scale, wanted_.area.x0),
                        std::max(cell.y0 * y_scale, wanted_.area.y0),
                        {}};
      for (int b = 0; b < resolution.band_count; ++b) {
        precinct.ranges[b] =
            range_of(resolution.bands[b], resolution.block_grid, resolution.band_grid.cell(x, y));
      }
      precincts.push_back(precinct);
    }
  }
}

BlockRange TileLayout::range_of(const Band& band, Grid block_grid, const Rect& precinct) {
  const Rect cells = block_grid.cells_of(precinct.clipped(band.area));
  if (cells.empty()) return {};
  const int64_t first =
      band.first_block + (cells.y0 - band.blocks.y0) * band.blocks.width() + cells.x0 - band.blocks.x0;
  const BlockRange range{static_cast<uint32_t>(first), static_cast<uint32_t>(band.blocks.width()),
                         static_cast<uint32_t>(cells.width()), static_cast<uint32_t>(cells.height()),
                         node_count};
  node_count += TagTreeShape(range.columns, range.rows).node_count();
  return range;
}

}  // namespace cudaj2k
