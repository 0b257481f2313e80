#include "cuda/plan/wavelet_planner.h"

#include <cmath>

#include "cuda/plan/bands.h"

namespace cudaj2k {

/// The input of one wavelet level.
struct WaveletPlanner::Level {
  int index;
  Planes low;
  Planes high;
  Grid cell_grid;
  Rect cells;
  uint32_t first_cell;
  bool sparse;  ///< Empty blocks are left out. If not, they are filled with zeros.
};

WaveletPlanner::WaveletPlanner(const ParsedTile& tile, int first, int count, BlockPlanner& blocks,
                               JobLists& jobs)
    : tile_(tile),
      first_(first),
      count_(count),
      blocks_(blocks),
      jobs_(jobs),
      top_(static_cast<int>(tile.resolutions(first).size()) - 1),
      reversible_(parameters(0).coding.reversible) {}

/// The size of an index on the irreversible path: half the quantiser's step (E.1.1.1).
float WaveletPlanner::step(int member, int index, int band) const {
  return step_size(parameters(member), tile_.canvas.components[first_ + member].depth, index, band) / 2;
}

/// What a level works on. Unless they are the resolution's own, its edges lie between lanes.
Rect WaveletPlanner::work_area(int index) const {
  return window(index).input.aligned(kLaneColumns, 1).clipped(resolution(0, index).area);
}

/// Blocks are written whole, wherever the window ends.
Rect WaveletPlanner::with_whole_blocks(const Rect& shape, const Rect& largest) const {
  Rect whole = shape;
  for (int m = 0; m < count_; ++m) {
    const Grid blocks = parameters(m).coding.blocks;
    whole = whole.aligned(1 << blocks.width_log2, 1 << blocks.height_log2);
  }
  return whole.clipped(largest);
}

Planes WaveletPlanner::plan_planes() {
  return plan_up_to(
      top_, with_whole_blocks(Planes::padded(window(top_).result), Planes::padded(resolution(0, top_).area)));
}

/// Plans the LL band that a level reads, in the shape that its other bands will have.
// NOLINTNEXTLINE(misc-no-recursion): once for each level
Planes WaveletPlanner::plan_low_band(int index) {
  return plan_up_to(index - 1, with_whole_blocks(Planes::for_bands_of(work_area(index)),
                                                 Planes::for_bands_of(resolution(0, index).area)));
}

std::pair<Stage, SynthesisJob> WaveletPlanner::plan_last_level() {
  const Level level = plan_level(top_, plan_low_band(top_));
  return {{Stage::Kind::to_pixels, 0, reversible_, level.high.element_bytes == 4, count_ == 3},
          synthesis_job(level, 0, count_)};
}

/// Plans a resolution, and all below it, into new planes of the given shape.
// NOLINTNEXTLINE(misc-no-recursion): once for each level
Planes WaveletPlanner::plan_up_to(int index, const Rect& shape) {
  const Planes result = Planes::reserve(jobs_.scratch_bytes, shape, 4, count_);
  if (window(index).result.empty()) return result;
  if (index == 0) {
    for (int m = 0; m < count_; ++m)
      plan_band(m, 0, 0, result, m, reversible_ ? Storage::index32 : Storage::real, nullptr);
    return result;
  }
  const Level level = plan_level(index, plan_low_band(index));
  const Corner corner = Corner::of(work_area(index));
  for (int m = 0; m < count_; ++m) {
    SynthesisJob job = synthesis_job(level, m, 1);
    job.plane_origin = result.at(m, corner.x, corner.y);
    job.plane_pitch = result.pitch();
    jobs_.add({Stage::Kind::to_plane, static_cast<int8_t>(index - top_), reversible_,
               level.high.element_bytes == 4, false},
              job);
  }
  return result;
}

WaveletPlanner::Level WaveletPlanner::plan_level(int index, const Planes& low) {
  const Grid grid = resolution(0, index).block_grid;
  bool sparse = 1 << grid.width_log2 >= kLaneColumns / 2;  // A lane's load must not span two blocks.
  Storage storage = Storage::index16;
  for (int m = 0; m < count_; ++m) {
    sparse = sparse && resolution(m, index).block_grid == grid;
    storage = std::max(storage, storage_for(parameters(m), index));
  }

  const Grid cell_grid = sparse ? grid : Grid{15, 15};
  const Level level{.index = index,
                    .low = low,
                    .high = Planes::reserve(jobs_.scratch_bytes, low.area, bytes_of(storage), 3 * count_),
                    .cell_grid = cell_grid,
                    .cells = cell_grid.cells_of(low.area),
                    .first_cell = static_cast<uint32_t>(jobs_.cells.size()),
                    .sparse = sparse};
  jobs_.cells.resize(level.first_cell + level.cells.count(), sparse ? 0 : 0xFFFF);
  for (int m = 0; m < count_; ++m) {
    for (int b = 0; b < 3; ++b)
      plan_band(m, index, b, level.high, 3 * m + b, storage, sparse ? &level : nullptr);
  }
  return level;
}

/// With a `level`, marks the blocks in its cells. Without, fills the empty ones.
void WaveletPlanner::plan_band(int member, int index, int band_index, const Planes& planes, int plane,
                               Storage storage, const Level* level) {
  const Resolution& owner = resolution(member, index);
  const Band& band = owner.bands[band_index];
  const BandCoding coding = BandCoding::of(parameters(member), index, band_index);

  BlockTarget target{};
  target.pitch = planes.pitch();
  target.step = step(member, index, band_index);
  target.frame = tile_.frame;
  target.storage = storage;
  target.roi_shift = std::min<int>(parameters(member).roi_shift, kMaxMagnitudeBits);
  target.reversible = reversible_ ? 1 : 0;

  const Rect input = window(index).input;
  const Rect wanted = owner.block_grid.cells_of(index == 0 ? input : band_area(input, band_index));
  for (int64_t y = wanted.y0; y < wanted.y1; ++y) {
    uint32_t block_index =
        band.first_block + (y - band.blocks.y0) * band.blocks.width() + wanted.x0 - band.blocks.x0;
    for (int64_t x = wanted.x0; x < wanted.x1; ++x) {
      const CodeBlock& block = tile_.packets.block(block_index++);
      if (block.first_chunk == 0 && level != nullptr) continue;
      const Rect area = owner.block_grid.cell(x, y).clipped(band.area);
      target.offset = planes.at(plane, area.x0, area.y0);
      target.width = static_cast<uint16_t>(area.width());
      target.height = static_cast<uint16_t>(area.height());
      const bool coded = block.first_chunk != 0 && blocks_.add(block, coding, target);
      if (level == nullptr) {
        if (!coded) blocks_.add_zeros(target);
      } else if (coded) {
        jobs_.cells[level->first_cell + (y - level->cells.y0) * level->cells.width() + x - level->cells.x0] |=
            1 << plane;
      }
    }
  }
}

SynthesisJob WaveletPlanner::synthesis_job(const Level& level, int first_member, int members) const {
  const Rect area = work_area(level.index);
  const Corner corner = Corner::of(area);
  const Rect& shape = level.low.area;
  const Rect first_cell = level.cell_grid.cell(level.cells.x0, level.cells.y0);
  SynthesisJob job{};
  job.window = corner.local(window(level.index).result);
  job.area = corner.local(area);
  job.low = level.low.at(first_member, corner.x / 2, corner.y / 2);
  job.high = level.high.at(3 * first_member, corner.x / 2, corner.y / 2);
  job.pitch = static_cast<uint32_t>(shape.width());
  job.plane_size = static_cast<uint32_t>(shape.count());
  job.cells = level.first_cell;
  job.cell_pitch = static_cast<uint32_t>(level.cells.width());
  job.cell_x0 = static_cast<uint16_t>(corner.x / 2 - first_cell.x0);
  job.cell_y0 = static_cast<uint16_t>(corner.y / 2 - first_cell.y0);
  job.cell_width_log2 = level.cell_grid.width_log2;
  job.cell_height_log2 = level.cell_grid.height_log2;
  job.first_cell_bit = static_cast<uint8_t>(3 * first_member);
  for (int m = 0; m < members && !reversible_; ++m) {
    job.gains[m] = filter_gains(area);
    for (int b = 0; b < 3; ++b) job.gains[m][b + 1] *= step(first_member + m, level.index, b);
  }
  return job;
}

}  // namespace cudaj2k
