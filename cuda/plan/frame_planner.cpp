#include "cuda/plan/frame_planner.h"

namespace cudaj2k {

std::string FramePlanner::plan(const FrameInput& input, const FrameOutput& output, JobLists& jobs) {
  header_.read(input.bytes);
  header_.check_decodable(output.reduce);
  pixels_.begin_frame(header_, output, jobs);
  damage_ = tiles_.scan(header_);
  layouts_.resize(header_.canvas.tile_count());
  totals_ = {};
  for (size_t tile = 0; tile < layouts_.size(); ++tile) plan_tile(tile, input, output.reduce, jobs);
  return std::move(damage_);
}

void FramePlanner::note_damage(const char* damage) {
  if (damage != nullptr && damage_.empty()) damage_ = damage;
}

void FramePlanner::plan_tile(size_t index, const FrameInput& input, int reduce, JobLists& jobs) {
  const TileData& data = tiles_.open(header_, index);
  const TileParameters& parameters = *data.parameters;
  for (const ComponentParameters& component : parameters.components) {
    if (reduce <= component.coding.levels) continue;
    throw Error(Fault::unsupported, "reduce is ", reduce, " but the stream has only ",
                component.coding.levels, " wavelet levels");
  }
  layouts_[index].update(header_.canvas, index, parameters, totals_);
  try {
    packets_.read(layouts_[index], data, input.bytes, reduce);
  } catch (const Error& error) {
    note_damage(error.what());
  }

  const ParsedTile tile{header_.canvas, parameters, layouts_[index], packets_, reduce, input.index};
  BlockPlanner blocks(packets_, input, jobs);
  pixels_.plan_tile(tile, blocks, jobs);
  note_damage(blocks.damage());
}

}  // namespace cudaj2k
