#include "cuda/components.h"

#include <numeric>

namespace cudaj2k {

Components::Components(Bytes frame, const Selection& selection, std::optional<int64_t> width,
                       std::optional<int64_t> height)
    : frame_(frame), selection_(selection) {
  header_.read(frame);
  PictureLayout& layout = *layout_;
  layout.sample_bytes = 2;
  layout.size = complete_size(header_.pixels(), selection, width, height);
  layout.shrinks = width || height;
  for (const ChannelInfo& channel : header_.channels) {
    const Step step = header_.step_of(channel.source.component);
    layout.grid = {std::min(std::lcm(layout.grid.x, step.x), 1 << 20),
                   std::min(std::lcm(layout.grid.y, step.y), 1 << 20)};
  }
  const View view = choose_view(header_, selection, layout, fewest_levels(header_.defaults));
  check_division(header_, selection.region);
  for (const ChannelInfo& channel : header_.channels) add_channel(channel, view);
  codes_.resize(layout.bytes / 2);
}

void Components::add_channel(const ChannelInfo& channel, const View& view) {
  PictureLayout& layout = *layout_;
  const Step step = header_.step_of(channel.source.component);
  const Rect whole = header_.canvas.component_area(channel.source.component, view.reduce);
  Rect area = view.scaled ? Rect{0, 0, layout.size.width, layout.size.height} : view.window;
  area = area.subsampled(step.x, step.y);
  if (!view.scaled) area = area.clipped(whole.moved(-whole.x0, -whole.y0));
  if (!view.scaled && selection_.region.is_everything()) area = whole;
  const auto width = static_cast<uint32_t>(std::max<int64_t>(area.width(), 0));
  const auto height = static_cast<uint32_t>(std::max<int64_t>(area.height(), 0));
  layout.channels.push_back(
      {channel.source, layout.bytes, 2 * width, width, height, channel.depth, Widening::shift});
  if (!area.empty()) layout.planes.push_back({layout.bytes, 2 * width, 2 * width, height});
  layout.bytes += 2 * area.count();
}

DecodeRequest Components::request() {
  return {.input = frame_,
          .selection = selection_,
          .samples = codes_.size(),
          .layout = layout_,
          .picture = reinterpret_cast<uint8_t*>(codes_.data()),
          .picture_stream = {}};
}

std::span<const uint16_t> Components::codes(size_t component) const {
  return std::span(codes_).subspan(layout_->channels[component].offset / 2,
                                   size_t{width(component)} * height(component));
}

}  // namespace cudaj2k
