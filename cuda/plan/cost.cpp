#include "cuda/plan/cost.h"

#include "cuda/codestream/layout.h"
#include "cuda/plan/bands.h"
#include "kernels/picture_job.h"

namespace cudaj2k {
namespace {

constexpr size_t kListedForABlock = 128;
constexpr size_t kListedForALevel = sizeof(SynthesisJob) + 3 * kListedForABlock;
constexpr size_t kReadForABlock = 32;  ///< Its state and its tag-tree nodes.

size_t cells_in(size_t samples, Grid grid) { return samples >> (grid.width_log2 + grid.height_log2); }

size_t layout_bytes(const ComponentCoding& coding, size_t tile_samples) {
  size_t bytes = 0;
  for (int r = coding.levels; r >= 0; --r, tile_samples /= 4)
    bytes += sizeof(Resolution) +
             (cells_in(tile_samples, coding.precincts[r]) + 1) * (sizeof(Precinct) + 3 * sizeof(uint32_t));
  return bytes;
}

}  // namespace

FrameCost estimate_cost(const Header& header, const View& view) {
  const Canvas& canvas = header.canvas;
  const Size spacing = canvas.first_tile.size();
  const size_t tiles =
      ceil_div(view.region.width(), spacing.width) * ceil_div(view.region.height(), spacing.height);
  FrameCost cost{.input = header.tile_parts.size()};
  for (size_t c = 0; c < canvas.components.size(); ++c) {
    const ComponentParameters& component = header.defaults.components[c];
    const ComponentCoding& coding = component.coding;
    const size_t samples = samples_in(header, view, static_cast<int>(c));
    const size_t tile_samples = std::min(spacing.width, canvas.image.width()) *
                                std::min(spacing.height, canvas.image.height()) /
                                (canvas.components[c].dx * canvas.components[c].dy);
    const Grid blocks = Resolution::of({}, {}, coding, coding.levels).block_grid;
    const int top = std::max(coding.levels - view.reduce, 0);
    cost.samples += samples;
    cost.lists += cells_in(samples, blocks) * kListedForABlock + tiles * top * kListedForALevel;
    cost.layouts +=
        tiles * layout_bytes(coding, tile_samples) + cells_in(tile_samples, blocks) * kReadForABlock;
    cost.serial =
        cost.serial || (coding.block_style & (block_style::kHt | block_style::kMixed)) != block_style::kHt;
    cost.work += cost.serial ? samples : samples / 2;  // The groups' state, or the quad records.
    cost.scratch += samples * bytes_of(top > 0 ? storage_for(component, top) : Storage::index32);
    cost.scratch += samples / 3 * sizeof(float);  // The LL planes.
  }
  // A part of the picture is taken to need no more than two bytes a sample.
  const size_t input = std::min(header.tile_parts.size(), 2 * cost.samples);
  cost.work += input + (cost.serial ? 6 * input : 0);  // The bit-planes.
  return cost;
}

FrameCost estimate_cost(const Header& header) {
  const Rect all{0, 0, header.pixels().width(), header.pixels().height()};
  return estimate_cost(header, {.reduce = 0, .region = all, .window = all, .scaled = false});
}

}  // namespace cudaj2k
