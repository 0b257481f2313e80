#include "cinema/picture_track.h"

extern "C" {
#include <libavutil/mastering_display_metadata.h>
}

#include <cmath>
#include <utility>

#include "gst/coded_caps.h"

namespace cudaj2k::cinema {
namespace {

template <class Data>
const Data* side_data(const AVCodecParameters& picture, AVPacketSideDataType type) {
  const AVPacketSideData* found =
      av_packet_side_data_get(picture.coded_side_data, picture.nb_coded_side_data, type);
  return found != nullptr ? reinterpret_cast<const Data*>(found->data) : nullptr;
}

void add_hdr_fields(const AVCodecParameters& picture, GstCaps* caps) {
  constexpr int kChromaticityUnit = 50000;
  constexpr int kLuminanceUnit = 10000;
  const auto scaled = [](AVRational value, int unit) {
    return static_cast<guint32>(std::lround(av_q2d(value) * unit));
  };
  const auto point = [&](const AVRational* xy) -> GstVideoMasteringDisplayInfoCoordinates {
    return {static_cast<guint16>(scaled(xy[0], kChromaticityUnit)),
            static_cast<guint16>(scaled(xy[1], kChromaticityUnit))};
  };
  if (const auto* display =
          side_data<AVMasteringDisplayMetadata>(picture, AV_PKT_DATA_MASTERING_DISPLAY_METADATA)) {
    GstVideoMasteringDisplayInfo info{};
    if (display->has_primaries) {
      std::ranges::transform(display->display_primaries, std::begin(info.display_primaries), point);
      info.white_point = point(display->white_point);
    }
    if (display->has_luminance) {
      info.max_display_mastering_luminance = scaled(display->max_luminance, kLuminanceUnit);
      info.min_display_mastering_luminance = scaled(display->min_luminance, kLuminanceUnit);
    }
    gst_video_mastering_display_info_add_to_caps(&info, caps);
  }
  if (const auto* light = side_data<AVContentLightMetadata>(picture, AV_PKT_DATA_CONTENT_LIGHT_LEVEL)) {
    const GstVideoContentLightLevel level{
        static_cast<guint16>(light->MaxCLL), static_cast<guint16>(light->MaxFALL), {}};
    gst_video_content_light_level_add_to_caps(&level, caps);
  }
}

/// FFmpeg's numbers are those of ITU-T H.273.
Label label_of(const AVCodecParameters& picture, const MxfHeader& header) {
  Label label;
  label.colour_space = header.is_ycbcr ? ColourSpace::ycbcr : ColourSpace::unknown;
  const bool narrow = header.is_ycbcr ? picture.color_range != AVCOL_RANGE_JPEG : header.is_narrow_rgb;
  label.colorimetry = {
      narrow ? GST_VIDEO_COLOR_RANGE_16_235 : GST_VIDEO_COLOR_RANGE_0_255,
      header.is_ycbcr ? gst_video_color_matrix_from_iso(picture.color_space) : GST_VIDEO_COLOR_MATRIX_RGB,
      gst_video_transfer_function_from_iso(picture.color_trc),
      gst_video_color_primaries_from_iso(picture.color_primaries)};
  label.interlaced = header.is_interlaced;
  label.says_fields = header.has_separate_fields;
  return label;
}

/// The ratio in the header is often rounded, as 1.85 is.
Fraction pixel_aspect(double picture_aspect, Size size) {
  const double aspect = picture_aspect * static_cast<double>(size.height) / static_cast<double>(size.width);
  return aspect < 0.1 || aspect > 10 || std::abs(aspect - 1) < 0.02 ? Fraction{} : Fraction::near(aspect);
}

bool starts_with_soc(GstBuffer* packet) { return gst_buffer_memcmp(packet, 0, "\xFF\x4F", 2) == 0; }

}  // namespace

PictureTrack::PictureTrack(MxfReader reader)
    : reader_(std::move(reader)), length_(reader_.stream().duration) {
  const AVCodecID codec = reader_.stream().codecpar->codec_id;
  reader_.require(codec == AV_CODEC_ID_JPEG2000, "holds ", avcodec_get_name(codec), ", not JPEG 2000");
  packets_in_a_unit_ = count_packets_in_a_unit();
  find_end();
  const Ref<GstBuffer> first = std::move(read(0)[0]);
  reader_.require(first != nullptr, "has a damaged first frame");
  describe(first.get());
}

/// libavformat does not say, but its index shows where the second unit starts.
int PictureTrack::count_packets_in_a_unit() {
  reader_.next();
  const Packet second = reader_.next();
  if (!second.buffer || length() == 1) return second.buffer ? 2 : 1;
  reader_.seek(1);
  return reader_.next().position > second.position ? 2 : 1;
}

/// mxfmux claims a frame too many at times.
void PictureTrack::find_end() {
  for (const int64_t least = std::max<int64_t>(length_ - 1, 1);; --length_) {
    reader_.seek(length_ - 1);
    if (reader_.next().buffer) return;
    reader_.require(length_ > least, "is cut short");
  }
}

/// After damage libavformat goes on with the next packet that it finds. Where its timestamps do not show
/// that, the index does.
std::array<Ref<GstBuffer>, 2> PictureTrack::read(int64_t unit) {
  const bool has_times = packets_in_a_unit_ == 1 && !reader_.is_encrypted();
  const int64_t end = has_times || unit + 1 == length_ ? INT64_MAX : reader_.seek(unit + 1);
  if (unit != std::exchange(next_unit_, -1) || !has_times) reader_.seek(unit);
  std::array<Ref<GstBuffer>, 2> buffers;
  for (int i = 0; i < packets_in_a_unit_; ++i) {
    Packet packet = reader_.next();
    if (!packet.buffer || packet.position >= end || (has_times && packet.time.value_or(unit) != unit))
      return {};
    if (reader_.is_encrypted() && !starts_with_soc(packet.buffer.get())) return {};
    buffers[i] = std::move(packet.buffer);
  }
  next_unit_ = unit + 1;
  if (buffers[1] && reader_.header().is_interlaced)
    buffers[0].reset(gst_buffer_append(buffers[0].release(), buffers[1].release()));
  return buffers;
}

/// As htj2kparse would. A frame that cannot be read is left to the decoder to report.
void PictureTrack::describe(GstBuffer* first) {
  const AVCodecParameters& picture = *reader_.stream().codecpar;
  const Mapping mapping(first, GST_MAP_READ);
  const Bytes bytes(mapping.data(), mapping.size());
  Label label = label_of(picture, reader_.header());
  const bool has_both_fields = find_second_field(bytes) < bytes.size();
  label.interlaced = label.interlaced || has_both_fields;  // mxfmux does not say.
  Header header;
  std::optional<FrameDescription> frame = FrameDescription::of(bytes, label, header);
  caps_.reset(gst_caps_new_empty_simple(media_type(Wrapping::none)));
  mark_as_parsed(caps_.get());
  add_hdr_fields(picture, caps_.get());
  if (!frame) return;
  if (std::optional<StreamFormat>& stream = frame->stream) {
    stream->pixel_aspect = pixel_aspect(reader_.header().aspect, stream->size());
    if (stream->codestreams == 2 && !has_both_fields) units_in_a_frame_ = 2;
  }
  gst_caps_set_simple(caps_.get(), "pixel-aspect-ratio", GST_TYPE_FRACTION, 1, 1, nullptr);
  describe_frame(header, frame->stream, caps_.get());
  if (!label.interlaced) return;
  const bool bottom_first = picture.field_order == AV_FIELD_BB || picture.field_order == AV_FIELD_BT;
  gst_caps_set_simple(caps_.get(), "interlace-mode", G_TYPE_STRING, "interleaved", "field-order",
                      G_TYPE_STRING, bottom_first ? "bottom-field-first" : "top-field-first", nullptr);
}

}  // namespace cudaj2k::cinema
