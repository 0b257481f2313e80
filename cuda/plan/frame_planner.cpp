#include "cuda/plan/frame_planner.h"

namespace cudaj2k {
namespace {

/// From the first to the last of the places on the canvas that some samples of a reduced component lie at.
Rect on_canvas(const Rect& samples, int64_t dx, int64_t dy, int reduce) {
  if (samples.empty()) return {};
  dx <<= reduce;
  dy <<= reduce;
  return {samples.x0 * dx, samples.y0 * dy, (samples.x1 - 1) * dx + 1, (samples.y1 - 1) * dy + 1};
}

}  // namespace

std::string FramePlanner::plan(const FrameInput& input, const Selection& selection, const FrameOutput& output,
                               JobLists& jobs) {
  header_.read(input.bytes);
  View view = choose_view(header_, selection, *output.layout, fewest_levels(header_.defaults));
  const Rect nearby = tiles_near(view);
  damage_ = tiles_.scan(header_, nearby);
  if (tiles_.has_own_parameters() && view.reduce > selection.reduce)
    view = choose_view(header_, selection, *output.layout, std::min(view.reduce, fewest_levels_in(nearby)));

  pixels_.begin_frame(header_, view.reduce);
  const Tiling tiling = tiles_.has_own_parameters() ? Tiling::unlike
                        : nearby.count() > 1        ? Tiling::alike
                                                    : Tiling::single;
  OutputPlanner(header_, view, output, pixels_, jobs).plan(tiling);
  if (selection.is_everything() && !output.layout->shrinks) bring(jobs.input, input, input.bytes);

  layouts_.resize(header_.canvas.tile_count());
  const Rect needed = needed_tiles(view.reduce).clipped(nearby);
  tiles_.check_limits(header_, needed);
  header_.canvas.for_tiles(
      needed, [&](size_t tile) { plan_tile(tile, input, view.reduce, selection.max_layers, jobs); });
  return std::move(damage_);
}

/// Holds the tiles that the picture turns out to need, whatever its chroma takes from around the window.
Rect FramePlanner::tiles_near(const View& view) const {
  const Canvas& canvas = header_.canvas;
  const Rect pixels = header_.pixels().reduced(view.reduce);
  int64_t margin = 0;
  for (const ComponentInfo& component : canvas.components)
    margin = std::max<int64_t>({margin, component.dx, component.dy});
  const Rect window = view.window.moved(pixels.x0, pixels.y0)
                          .grown((OutputPlanner::kReach + 2) * margin)
                          .clipped(pixels.grown(margin));
  const Step step = header_.pixel_step();
  return canvas.tiles_of(on_canvas(window, step.x, step.y, view.reduce));
}

Rect FramePlanner::needed_tiles(int reduce) const {
  const Canvas& canvas = header_.canvas;
  Rect area;
  for (size_t c = 0; c < canvas.components.size(); ++c)
    area =
        area.joined(on_canvas(pixels_.needed()[c], canvas.components[c].dx, canvas.components[c].dy, reduce));
  return canvas.tiles_of(area);
}

int FramePlanner::fewest_levels_in(const Rect& tiles) {
  int levels = kMaxLevels;
  header_.canvas.for_tiles(tiles, [&](size_t tile) {
    levels = std::min(levels, fewest_levels(*tiles_.open(header_, tile).parameters));
  });
  return levels;
}

void FramePlanner::note_damage(const char* damage) {
  if (damage != nullptr && damage_.empty()) damage_ = damage;
}

void FramePlanner::plan_tile(size_t index, const FrameInput& input, int reduce, int max_layers,
                             JobLists& jobs) {
  if (index + 1 < layouts_.size()) layouts_[index + 1].prefetch();
  const TileData& data = tiles_.open(header_, index);
  const TileParameters& parameters = *data.parameters;
  if (const int levels = fewest_levels(parameters); reduce > levels)
    throw Error(Fault::unsupported, "reduce is ", reduce, " but the stream has only ", levels,
                " wavelet levels");
  layouts_[index].update(header_.canvas, index, parameters);
  windows_.update(layouts_[index], parameters, pixels_.needed(), reduce);
  const int layers = max_layers > 0 ? std::min(max_layers, parameters.layers) : parameters.layers;
  try {
    packets_.read(layouts_[index], data, input.bytes, {windows_.inputs(), layers});
  } catch (const Error& error) {
    note_damage(error.what());
  }

  const ParsedTile tile{header_.canvas, parameters, layouts_[index], windows_, packets_, reduce, input.index};
  BlockPlanner blocks(packets_, input, jobs);
  pixels_.plan_tile(tile, blocks, jobs);
  note_damage(blocks.damage());
}

}  // namespace cudaj2k
