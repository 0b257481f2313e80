#include "cuda/plan/pixel_planner.h"

#include <algorithm>

namespace cudaj2k {
namespace {

constexpr auto kComponentOf = [](const auto& use) { return use.channel->source.component; };

CodeRange code_range(int depth, bool opaque) {
  const int peak = (1 << depth) - 1;
  const int bias = opaque ? peak : 1 << (depth - 1);
  const auto real_peak = static_cast<float>(peak);
  return {1 / real_peak, static_cast<float>(bias) / real_peak, real_peak, peak, bias};
}

/// What brings a code to the top of a word.
uint32_t widening_gain(int depth, Widening widening) {
  uint32_t gain = 1U << (32 - depth);
  for (int low = 32 - 2 * depth; widening == Widening::replicate && low >= 0; low -= depth) gain |= 1U << low;
  return gain;
}

/// A tile's part of a component, stretched over whatever the channel has beyond the component's edge.
Rect area_to_write(Rect area, const Rect& component, const Channel& channel) {
  if (area.x1 == component.x1) area.x1 = component.x0 + channel.width;
  if (area.y1 == component.y1) area.y1 = component.y0 + channel.height;
  return area;
}

}  // namespace

void PixelPlanner::begin_frame(const Header& header, const FrameOutput& output, JobLists& jobs) {
  output_ = output;
  uses_.clear();
  for (const Channel& channel : output.layout->channels) {
    const int component = channel.source.component;
    if (component >= 0) add_use(header, channel, jobs);
    if (component < 0 || header.canvas.component_area(component, output.reduce).empty())
      plan_constant(channel, jobs);
  }
  std::ranges::sort(uses_, {}, kComponentOf);
}

void PixelPlanner::add_use(const Header& header, const Channel& channel, JobLists& jobs) {
  const auto [component, column] = channel.source;
  const Palette& palette = header.boxes.palette;
  const auto require = [c = component](bool fits) {
    if (!fits) throw Error(Fault::unsupported, "component ", c, " does not fit the picture given for it");
  };
  require(component < std::ssize(header.canvas.components) && column < std::ssize(palette.columns));
  const int depth = header.canvas.components[component].depth;
  Use use{&channel, depth, column < 0 ? depth : palette.columns[column].depth,
          static_cast<uint32_t>(jobs.palettes.size()), 0};
  const Rect area = header.canvas.component_area(component, output_.reduce);
  require(channel.depth >= use.code_depth && channel.width >= area.width() &&
          channel.height >= area.height());
  for (size_t i = column; column >= 0 && i < palette.codes.size();
       i += palette.columns.size(), ++use.palette_size) {
    jobs.palettes.push_back(palette.codes[i]);
  }
  uses_.push_back(use);
}

void PixelPlanner::plan_constant(const Channel& channel, JobLists& jobs) const {
  const Rect area{0, 0, channel.width, channel.height};
  if (area.empty()) return;
  const std::array uses = {Use{&channel, channel.depth, channel.depth, 0, 0}};
  StoreJob job = store_job(uses, {area, area}, {});
  job.source = {};
  jobs.add({Stage::Kind::store, 0, true, false, false}, job);
}

std::span<const PixelPlanner::Use> PixelPlanner::uses_of(int first_component, int count) const {
  return {std::ranges::lower_bound(uses_, first_component, {}, kComponentOf),
          std::ranges::lower_bound(uses_, first_component + count, {}, kComponentOf)};
}

void PixelPlanner::plan_tile(const ParsedTile& tile, BlockPlanner& blocks, JobLists& jobs) const {
  for (int c = 0; c < std::ssize(tile.canvas.components);) {
    const int count = c == 0 && tile.parameters.colour_transform ? 3 : 1;
    plan_components(tile, c, count, blocks, jobs);
    c += count;
  }
}

/// One component, or the three of the colour transform. The last wavelet level writes the pixels if it can.
void PixelPlanner::plan_components(const ParsedTile& tile, int first, int count, BlockPlanner& blocks,
                                   JobLists& jobs) const {
  const std::span<const Use> uses = uses_of(first, count);
  const Part part{tile.resolutions(first).back().area, tile.canvas.component_area(first, tile.reduce)};
  if (uses.empty() || part.area.empty()) return;

  bool one_to_one = std::ssize(uses) == count;
  bool same_levels = true;
  for (int m = 0; m < count && one_to_one; ++m) {
    const Channel& channel = *uses[m].channel;
    one_to_one = channel.source == ChannelSource{first + m} && channel.width == uses[0].channel->width &&
                 channel.height == uses[0].channel->height;
    same_levels = same_levels && tile.resolutions(first + m).size() == tile.resolutions(first).size();
  }
  if (count == 3 && !one_to_one)
    throw Error(Fault::unsupported, "the components of the colour transform are not one channel each");
  if (one_to_one && same_levels && tile.resolutions(first).size() > 1 &&
      area_to_write(part.area, part.component, *uses[0].channel) == part.area) {
    WaveletPlanner(tile, first, count, blocks, jobs).plan_pixels(targets(uses, part));
    return;
  }

  std::array<Planes, 3> planes;
  for (int m = 0; m < count; ++m) planes[m] = WaveletPlanner(tile, first + m, 1, blocks, jobs).plan_planes();
  const Stage stage{Stage::Kind::store, 0, tile.parameters.components[first].coding.reversible, false,
                    count == 3};
  for (size_t i = 0; i < uses.size(); i += count)
    jobs.add(stage, store_job(uses.subspan(i, count), part, std::span(planes).first(count)));
}

PixelTargets PixelPlanner::targets(std::span<const Use> uses, const Part& part) const {
  const Corner corner = Corner::of(part.area);
  PixelTargets pixels{};
  pixels.sample_bytes = static_cast<uint8_t>(output_.layout->sample_bytes);
  pixels.vectors = true;
  for (size_t m = 0; m < uses.size(); ++m) {
    const Channel& channel = *uses[m].channel;
    const int64_t offset =
        (corner.y - part.component.y0) * channel.pitch + (corner.x - part.component.x0) * channel.step;
    const PixelTarget& target = pixels.components[m] = {
        .range = code_range(uses[m].sample_depth, channel.source.component == Channel::kOpaque),
        .origin = reinterpret_cast<uintptr_t>(output_.address) + channel.offset + offset,
        .pitch = channel.pitch,
        .gain = widening_gain(uses[m].code_depth, channel.widening),
        .shift = static_cast<uint8_t>(32 - channel.depth),
        .step = static_cast<uint8_t>(channel.step)};
    const bool aligned = (target.origin | target.pitch) % (uintptr_t{kLaneColumns} * target.step) == 0;
    pixels.vectors = pixels.vectors && aligned && target.step == pixels.sample_bytes;
    pixels.rescaled = pixels.rescaled || uses[m].code_depth != channel.depth;
  }
  return pixels;
}

StoreJob PixelPlanner::store_job(std::span<const Use> uses, const Part& part,
                                 std::span<const Planes> planes) const {
  const Corner corner = Corner::of(part.area);
  StoreJob job{};
  job.area = corner.local(area_to_write(part.area, part.component, *uses[0].channel));
  job.source = corner.local(part.area);
  job.palette = uses[0].palette;
  job.palette_size = uses[0].palette_size;
  job.pixels = targets(uses, part);
  for (size_t m = 0; m < planes.size(); ++m) {
    job.plane_origins[m] = planes[m].at(0, corner.x, corner.y);
    job.plane_pitches[m] = planes[m].pitch();
  }
  return job;
}

}  // namespace cudaj2k
