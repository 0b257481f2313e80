#include "cuda/plan/raw_planner.h"

#include <numeric>

namespace cudaj2k {
namespace {

/// Stray bits above a sample are ignored, as by GStreamer.
uint32_t mask_of(const SourceComponent& component) { return (1U << component.info.depth) - 1; }

/// Nothing unless each lane's samples are whole, aligned vectors that lie within their row.
std::optional<CodePlane> in_place(const SourceFormat& format, const SourceComponent& component,
                                  const DevicePlane& plane) {
  const SampleField field = component.field;
  if (field.triples || field.step > CodePlane::kLargestStep ||
      std::max(component.info.dx, component.info.dy) > 2 || format.size.width % kLaneColumns != 0)
    return std::nullopt;
  if ((plane.address | plane.pitch) % std::gcd(16, kLaneColumns / component.info.dx * field.step) != 0)
    return std::nullopt;
  return CodePlane{plane.address,
                   plane.pitch,
                   1,
                   {},
                   {field.step, static_cast<uint8_t>(8 * field.offset + field.shift),
                    static_cast<uint16_t>(mask_of(component))}};
}

UnpackJob unpack_job(const SourceComponent& component, const DevicePlane& plane, const Destination& to) {
  CodePlace place = to.place;
  place.origin -= to.area.y0 * place.pitch + to.area.x0 * place.sample_bytes;
  return {as_area(to.area), plane.address, plane.pitch, component.field, mask_of(component), place};
}

}  // namespace

void describe_raw(const SourceFormat& format, Header& header) {
  header.canvas.image = header.canvas.first_tile = {0, 0, format.size.width, format.size.height};
  header.canvas.components.clear();
  header.channels.clear();
  for (const SourceComponent& component : format.components) {
    header.channels.push_back(
        {{static_cast<int>(header.channels.size())}, component.info.depth, component.info.is_signed});
    header.canvas.components.push_back(component.info);
  }
  header.defaults.components.assign(format.components.size(), {});
}

FrameCost estimate_raw_cost(const Header& header, const View& view, const RawPicture& picture) {
  FrameCost cost{.input = picture.host_bytes(), .work = picture.host_bytes()};
  for (const SourcePlane& plane : picture.planes)
    cost.device_input += plane.on_device ? plane.bytes.size() : 0;
  for (const ChannelInfo& channel : header.channels)
    cost.samples += samples_in(header, view, channel.source.component);
  if (!view.scaled) cost.scratch = 2 * cost.samples;  // In case it has to be unpacked.
  return cost;
}

void RawPlanner::plan(const SourceFormat& format, const DevicePicture& picture, const Region& region,
                      const FrameOutput& output, JobLists& jobs) {
  describe_raw(format, header_);
  const View view = choose_view(header_, {region}, *output.layout, 0);
  pixels_.begin_frame(header_, 0);
  OutputPlanner planner(header_, view, output, pixels_, jobs);

  std::array<CodePlane, 4> planes{};
  bool readable = !view.scaled;
  for (size_t c = 0; c < format.components.size(); ++c) {
    const SourceComponent& component = format.components[c];
    const std::optional<CodePlane> plane = in_place(format, component, picture[component.plane]);
    readable = readable && plane;
    planes[c] = plane.value_or(CodePlane());
  }
  if (readable) {
    planner.plan_in_place(planes);
    return;
  }
  planner.plan(Tiling::unlike);
  for (const Destination& destination : pixels_.destinations()) {
    const SourceComponent& component = format.components[destination.source.component];
    jobs.add(unpack_job(component, picture[component.plane], destination));
  }
}

}  // namespace cudaj2k
