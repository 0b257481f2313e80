#include "gst/mapped_picture.h"

#include "gst/pinned_allocator.h"
#include "gst/video_formats.h"

namespace cudaj2k {
namespace {

bool lies_in(ForeignHandle context, GstBuffer* buffer) {
  const std::optional<CudaInterop::Owner> owner = CudaInterop::owner_of(buffer);
  return owner && owner->stream.context == context;
}

}  // namespace

SourceFormat source_format(const GstVideoInfo& info, const TrueDepths& depths) {
  const GstVideoFormatInfo& format = *info.finfo;
  SourceFormat source{{info.width, info.height}, colour_space_of(format), {}};
  for (guint c = 0; c < format.n_components; ++c) {
    const auto stored = static_cast<int>(format.depth[c]);
    const int depth = depths[c].depth > 0 ? std::min(depths[c].depth, stored) : stored;
    SampleField field = sample_field_of(format, c);
    field.shift += stored - depth;
    const int field_bits = field.word_bytes == 4 ? depth : 8 * field.word_bytes - field.shift;
    source.components.push_back({{depth, depths[c].is_signed, 1 << format.w_sub[c], 1 << format.h_sub[c]},
                                 static_cast<int>(format.plane[c]),
                                 field,
                                 field_bits});
  }
  return source;
}

MappedPicture::MappedPicture(const GstVideoInfo& info, GstBuffer* buffer, ForeignHandle context)
    : on_device_(lies_in(context, buffer)) {
  if (!gst_video_frame_map(&frame_, &info, buffer, on_device_ ? CudaInterop::read_flags() : GST_MAP_READ))
    throw Error(Fault::damaged, "the buffer does not hold the picture that its caps describe");
}

void MappedPicture::aim(RawPicture& picture) {
  const std::vector<PicturePlane> planes = planes_of(frame_.info);
  const GstVideoFormatInfo& format = *frame_.info.finfo;
  for (guint c = 0; c < format.n_components; ++c) {
    const guint p = format.plane[c];
    const GstMapInfo& map = frame_.map[frame_.meta != nullptr ? p : 0];
    const int64_t stride = frame_.info.stride[p];
    const int64_t rows = GST_VIDEO_FRAME_COMP_HEIGHT(&frame_, c);
    const int64_t top = static_cast<const uint8_t*>(frame_.data[p]) - map.data;
    const auto [first, last] = std::minmax({top, top + stride * (rows - 1)});
    if (first < 0 || last + planes[p].row_bytes > static_cast<int64_t>(map.size) ||
        (stride < 0 && on_device_))
      throw Error(Fault::damaged, "the rows of plane ", p,
                  " do not lie one after the other within the buffer");
    picture.planes[p] = {Bytes(map.data + first, last - first + planes[p].row_bytes), planes[p].pitch,
                         is_pinned(map.memory), on_device_};
    if (stride >= 0) continue;
    upright_[p].clear();
    for (int64_t y = 0; y < rows; ++y)
      upright_[p].append_range(Bytes(map.data + top + y * stride, planes[p].row_bytes));
    picture.planes[p] = {upright_[p], planes[p].row_bytes};
  }
  if (on_device_) picture.stream = CudaInterop::stream_of(frame_.map[0].memory);
}

}  // namespace cudaj2k
