#include "cuda/components.h"

namespace cudaj2k {

Components::Components(Bytes frame, int reduce) : frame_(frame), reduce_(reduce) {
  header_.read(frame);
  header_.check_decodable(reduce);
  layout_->sample_bytes = 2;
  for (int c = 0; c < std::ssize(header_.channels); ++c) {
    const Rect area = header_.canvas.component_area(info(c).source.component, reduce);
    const auto width = static_cast<uint32_t>(area.width());
    const auto height = static_cast<uint32_t>(area.height());
    layout_->channels.push_back(
        {info(c).source, layout_->size, 2 * width, 2, width, height, info(c).depth, Widening::shift});
    if (!area.empty()) layout_->planes.push_back({layout_->size, 2 * width, 2 * width, height});
    layout_->size += 2 * area.count();
  }
  codes_.resize(layout_->size / 2);
}

DecodeRequest Components::request() {
  return {.input = frame_,
          .reduce = reduce_,
          .layout = layout_,
          .picture = reinterpret_cast<uint8_t*>(codes_.data()),
          .picture_stream = {}};
}

std::span<const uint16_t> Components::codes(size_t component) const {
  return std::span(codes_).subspan(layout_->channels[component].offset / 2,
                                   size_t{width(component)} * height(component));
}

}  // namespace cudaj2k
