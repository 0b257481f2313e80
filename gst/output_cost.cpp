#include "gst/output_cost.h"

namespace cudaj2k {

FrameCost cost_of(const Header& header, const StreamFormat& stream, const Selection& selection,
                  const OutputFormat& format) {
  PictureLayout shape;
  shape.size = {format.size.width, ceil_div(format.size.height, stream.codestreams)};
  const Selection part = stream.for_codestream(format.region.over(selection));
  const View view = choose_view(header, part, shape, fewest_levels(header.defaults));
  FrameCost cost = estimate_cost(header, view);
  if (format.size != stream.frame_size(format.region.over(selection))) cost.add_resampling(shape.size);
  return cost;
}

size_t pooled_bytes(const OutputFormat& format) {
  constexpr int64_t kCudaPitch = 512;
  GstVideoInfo info;
  if (!gst_video_info_set_format(&info, format.format->format, format.size.width, format.size.height))
    throw Error(Fault::unsupported, "the picture is too large for a video buffer");
  size_t bytes = 0;
  for (const PicturePlane& plane : planes_of(info))
    bytes += round_up(plane.pitch, format.cuda_memory ? kCudaPitch : 1) * plane.rows;
  return bytes;
}

}  // namespace cudaj2k
