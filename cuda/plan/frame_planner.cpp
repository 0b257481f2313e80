#include "cuda/plan/frame_planner.h"

#include <algorithm>

namespace cudaj2k {
namespace {

/// `corner` counts from the channel's first sample.
PixelTarget pixel_target(const Channel& channel, const FrameOutput& output, int depth, Corner corner) {
  PixelTarget target{};
  target.origin = reinterpret_cast<uintptr_t>(output.address) + channel.offset +
                  (corner.y * channel.pitch + corner.x * channel.step);
  target.pitch = channel.pitch;
  target.step = static_cast<uint8_t>(channel.step);
  const int peak = (1 << depth) - 1;
  const int bias = channel.component == Channel::kOpaque ? peak : 1 << (depth - 1);
  const auto real_peak = static_cast<float>(peak);
  target.range = {1 / real_peak, static_cast<float>(bias) / real_peak, real_peak, peak, bias};
  target.shift = static_cast<uint8_t>(32 - channel.depth);
  target.gain = 1U << (32 - depth);
  for (int low = 32 - 2 * depth; channel.widening == Widening::replicate && low >= 0; low -= depth)
    target.gain |= 1U << low;
  return target;
}

void add_target(PixelTargets& pixels, int member, const Channel& channel, const FrameOutput& output,
                int depth, Corner corner) {
  const PixelTarget& target = pixels.components[member] = pixel_target(channel, output, depth, corner);
  pixels.sample_bytes = static_cast<uint8_t>(output.layout.sample_bytes);
  const bool vectors = target.step == pixels.sample_bytes &&
                       (target.origin | target.pitch) % (uintptr_t{kLaneColumns} * target.step) == 0;
  pixels.vectors = vectors && (member == 0 || pixels.vectors);
  pixels.rescaled = pixels.rescaled || depth != channel.depth;
}

void plan_constant(const Channel& channel, const FrameOutput& output, JobLists& jobs) {
  if (channel.width == 0 || channel.height == 0) return;
  StoreJob job{};
  job.area = Corner{}.local({0, 0, channel.width, channel.height});
  add_target(job.pixels, 0, channel, output, channel.depth, {});
  jobs.add({Stage::Kind::store, 0, true, false, false}, job);
}

/// A tile's part of a component, stretched over whatever the channel has beyond the component's edge.
Rect area_to_write(Rect area, const Rect& component, const Channel& channel) {
  if (area.x1 == component.x1) area.x1 = component.x0 + channel.width;
  if (area.y1 == component.y1) area.y1 = component.y0 + channel.height;
  return area;
}

}  // namespace

std::string FramePlanner::plan(const FrameInput& input, const FrameOutput& output, JobLists& jobs) {
  header_.read(input.bytes);
  header_.check_decodable(output.reduce);
  index_channels(output);
  damage_ = tiles_.scan(header_);
  layouts_.resize(header_.canvas.tile_count());
  totals_ = {};
  for (size_t tile = 0; tile < layouts_.size(); ++tile) plan_tile(tile, input, output, jobs);
  for (const Channel& channel : output.layout.channels) {
    if (channel.component < 0 || header_.canvas.component_area(channel.component, output.reduce).empty()) {
      plan_constant(channel, output, jobs);
    }
  }
  return std::move(damage_);
}

void FramePlanner::index_channels(const FrameOutput& output) {
  const Canvas& canvas = header_.canvas;
  channels_.assign(canvas.components.size(), nullptr);
  for (const Channel& channel : output.layout.channels) {
    if (channel.component < 0) continue;
    const size_t c = channel.component;
    const bool fits = c < channels_.size() && channels_[c] == nullptr &&
                      channel.depth >= canvas.components[c].depth &&
                      channel.width >= canvas.component_area(c, output.reduce).width() &&
                      channel.height >= canvas.component_area(c, output.reduce).height();
    if (!fits) throw Error(Fault::unsupported, "component ", c, " does not fit the picture given for it");
    channels_[c] = &channel;
  }
}

void FramePlanner::note_damage(const char* damage) {
  if (damage != nullptr && damage_.empty()) damage_ = damage;
}

void FramePlanner::plan_tile(size_t index, const FrameInput& input, const FrameOutput& output,
                             JobLists& jobs) {
  const TileData& data = tiles_.open(header_, index);
  const TileParameters& parameters = *data.parameters;
  for (const ComponentParameters& component : parameters.components) {
    if (output.reduce <= component.coding.levels) continue;
    throw Error(Fault::unsupported, "reduce is ", output.reduce, " but the stream has only ",
                component.coding.levels, " wavelet levels");
  }
  layouts_[index].update(header_.canvas, index, parameters, totals_);
  try {
    packets_.read(layouts_[index], data, input.bytes, output.reduce);
  } catch (const Error& error) {
    note_damage(error.what());
  }

  const ParsedTile tile{header_.canvas, parameters, layouts_[index], packets_, output.reduce, input.index};
  BlockPlanner blocks(packets_, input, jobs);
  for (int c = 0; c < std::ssize(channels_);) {
    const int count = c == 0 && parameters.colour_transform ? 3 : 1;
    plan_components(tile, c, count, output, blocks, jobs);
    c += count;
  }
  note_damage(blocks.damage());
}

void FramePlanner::plan_components(const ParsedTile& tile, int first, int count, const FrameOutput& output,
                                   BlockPlanner& blocks, JobLists& jobs) {
  const auto channels = std::span(channels_).subspan(first, count);
  const Rect area = tile.resolutions(first).back().area;
  const auto unwanted = std::ranges::count(channels, nullptr);
  if (unwanted == count || area.empty()) return;
  const auto same_size = [&](const Channel* c) {
    return c->width == channels[0]->width && c->height == channels[0]->height;
  };
  if (unwanted > 0 || !std::ranges::all_of(channels, same_size)) {
    throw Error(Fault::unsupported,
                "the picture does not hold the three components of the colour transform alike");
  }

  const Rect component = tile.canvas.component_area(first, tile.reduce);
  const Rect written = area_to_write(area, component, *channels[0]);
  const Corner corner = Corner::of(area);
  PixelTargets pixels{};
  bool fused = written == area && tile.resolutions(first).size() > 1;
  for (int m = 0; m < count; ++m) {
    add_target(pixels, m, *channels[m], output, tile.canvas.components[first + m].depth,
               {corner.x - component.x0, corner.y - component.y0});
    fused = fused && tile.resolutions(first + m).size() == tile.resolutions(first).size();
  }
  if (fused) {
    WaveletPlanner(tile, first, count, blocks, jobs).plan_pixels(pixels);
    return;
  }
  StoreJob job{.area = corner.local(written),
               .source = corner.local(area),
               .plane_origins = {},
               .plane_pitches = {},
               .pixels = pixels};
  for (int m = 0; m < count; ++m) {
    const Planes planes = WaveletPlanner(tile, first + m, 1, blocks, jobs).plan_planes();
    job.plane_origins[m] = planes.at(0, corner.x, corner.y);
    job.plane_pitches[m] = planes.pitch();
  }
  jobs.add({Stage::Kind::store, 0, tile.parameters.components[first].coding.reversible, false, count == 3},
           job);
}

}  // namespace cudaj2k
