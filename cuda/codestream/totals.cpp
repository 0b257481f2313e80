#include "cuda/codestream/totals.h"

#include "cuda/codestream/layout.h"
#include "cuda/codestream/limits.h"

namespace cudaj2k {
namespace {

/// The columns and rows of one resolution's cells, over many tiles.
struct CellCounts {
  Size precincts;
  std::array<Size, 3> blocks;

  /// Adds one side of a row or a column of tiles.
  void add(const Resolution& strip, int64_t Size::* side) {
    precincts.*side += strip.precinct_grid.cells_of(strip.area).size().*side;
    for (size_t b = 0; b < blocks.size(); ++b) blocks[b].*side += strip.bands[b].blocks.size().*side;
  }
};

/// Tiles of a column divide alike across, and those of a row down, so the tiles need not be visited.
CellCounts count_cells(const Canvas& canvas, const Rect& tiles, const ComponentInfo& info,
                       const ComponentCoding& coding, int resolution) {
  const auto strip = [&](const Rect& part) {
    return Resolution::of(canvas.area_of(part), info, coding, resolution);
  };
  CellCounts counts;
  if (tiles.count() == 1) {
    const Resolution whole = strip(tiles);
    for (const auto side : {&Size::width, &Size::height}) counts.add(whole, side);
    return counts;
  }
  for (int64_t x = tiles.x0; x < tiles.x1; ++x)
    counts.add(strip({x, tiles.y0, x + 1, tiles.y1}), &Size::width);
  for (int64_t y = tiles.y0; y < tiles.y1; ++y)
    counts.add(strip({tiles.x0, y, tiles.x1, y + 1}), &Size::height);
  return counts;
}

}  // namespace

void LayoutTotals::add(const Canvas& canvas, const Rect& tiles, const TileParameters& parameters) {
  if (tiles.empty()) return;
  for (const ComponentParameters& component : parameters.components)
    resolutions += tiles.count() * (component.coding.levels + 1);
  limits::kResolutions.check(resolutions);

  const int64_t earlier_precincts = precincts;
  for (size_t c = 0; c < canvas.components.size(); ++c) {
    const ComponentCoding& coding = parameters.components[c].coding;
    for (int r = coding.levels; r >= 0; --r) {
      const CellCounts cells = count_cells(canvas, tiles, canvas.components[c], coding, r);
      limits::kPrecincts.check(precincts += cells.precincts.width * cells.precincts.height);
      for (const Size band : cells.blocks) limits::kBlocks.check(blocks += band.width * band.height);
    }
  }
  constexpr int64_t kStepsForAVolume = 32;  // Even one that holds no precinct takes memory.
  ordering_steps +=
      (precincts - earlier_precincts + kStepsForAVolume * tiles.count()) * std::ssize(parameters.volumes);
  limits::kOrderingSteps.check(ordering_steps);
}

}  // namespace cudaj2k
