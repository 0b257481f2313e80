#include "gst/coded_caps.h"

#include "gst/video_formats.h"

namespace cudaj2k {
namespace {

const char* sampling_of(const StreamFormat& stream) {
  if (stream.colour_space == ColourSpace::grey) return stream.has_alpha() ? nullptr : "GRAYSCALE";
  if (stream.colour_space == ColourSpace::rgb && stream.chroma != Grid{}) return kSubsampledRgb;
  if (stream.is_blue_first()) return stream.has_alpha() ? "BGRA" : "BGR";
  if (stream.colour_space == ColourSpace::rgb) return stream.has_alpha() ? "RGBA" : "RGB";
  if (stream.chroma == Grid{}) return stream.has_alpha() ? "YCbCrA-4:4:4:4" : "YCbCr-4:4:4";
  if (stream.has_alpha()) return nullptr;
  if (stream.chroma == Grid{1, 0}) return "YCbCr-4:2:2";
  if (stream.chroma == Grid{1, 1}) return "YCbCr-4:2:0";
  if (stream.chroma == Grid{2, 2}) return "YCbCr-4:1:0";
  return stream.chroma == Grid{2, 0} ? "YCbCr-4:1:1" : nullptr;
}

/// Broadcast and IMF profiles keep their levels in the low byte of Rsiz.
void describe_profile(uint16_t rsiz, GstStructure* fields) {
  const int part1 = rsiz & 0x0FFF;
  const bool has_levels = part1 > 0xFF;
  gst_structure_set(fields, "profile", G_TYPE_INT, has_levels ? part1 & 0x0F00 : part1, "main-level",
                    G_TYPE_UINT, has_levels ? part1 & 15U : 0U, "sub-level", G_TYPE_UINT,
                    has_levels ? part1 >> 4 & 15U : 0U, nullptr);
}

const char* name_of(ColourSpace space) {
  return space == ColourSpace::rgb ? "sRGB" : space == ColourSpace::grey ? "GRAY" : "sYUV";
}

void describe_colour(const StreamFormat& stream, GstCaps* caps) {
  g_autofree char* colorimetry = gst_video_colorimetry_to_string(&stream.colorimetry);
  gst_caps_set_simple(caps, "colorspace", G_TYPE_STRING, name_of(stream.colour_space), "colorimetry",
                      G_TYPE_STRING, colorimetry, nullptr);
  if (const char* sampling = sampling_of(stream))
    gst_caps_set_simple(caps, "sampling", G_TYPE_STRING, sampling, nullptr);
}

}  // namespace

const char* media_type(Wrapping wrapping) {
  if (wrapping == Wrapping::none) return "image/x-jpc";
  return wrapping == Wrapping::codestream_box ? "image/x-j2c" : "image/jp2";
}

Wrapping choose_wrapping(GstPad* source_pad, Wrapping own) {
  const Ref<GstCaps> downstream(gst_pad_peer_query_caps(source_pad, nullptr));
  // mj2mux puts this first, and fails on the bare codestreams that it also lists.
  const Wrapping boxed = Wrapping::codestream_box;
  if (gst_caps_get_size(downstream.get()) > 0 &&
      gst_structure_has_name(gst_caps_get_structure(downstream.get(), 0), media_type(boxed)))
    return boxed;
  for (const Wrapping wrapping : {own, Wrapping::none, Wrapping::codestream_box, Wrapping::jp2}) {
    if (gst_caps_can_intersect(Ref<GstCaps>(gst_caps_new_empty_simple(media_type(wrapping))).get(),
                               downstream.get()))
      return wrapping;
  }
  return own;
}

BoxInfo boxes_for(const std::optional<StreamFormat>& stream) {
  BoxInfo boxes;
  boxes.colour_space = stream ? stream->colour_space : ColourSpace::grey;
  if (!stream) return boxes;
  if (stream->has_alpha()) boxes.alpha = stream->channels[3].source.component;
  if (stream->is_blue_first()) boxes.colours = {2, 1, 0};
  boxes.pixel_aspect = stream->pixel_aspect.value();
  const GstVideoColorimetry& colour = stream->colorimetry;
  if (stream->colour_space == ColourSpace::ycbcr || stream->chroma != Grid{} ||
      (stream->colour_space == ColourSpace::rgb && !(colour == usual_colorimetry(ColourSpace::rgb, 1)))) {
    boxes.colorimetry = {static_cast<uint16_t>(gst_video_color_primaries_to_iso(colour.primaries)),
                         static_cast<uint16_t>(gst_video_transfer_function_to_iso(colour.transfer)),
                         static_cast<uint16_t>(gst_video_color_matrix_to_iso(colour.matrix)),
                         colour.range == GST_VIDEO_COLOR_RANGE_0_255};
  }
  return boxes;
}

bool takes_coded(const GstCaps* caps, const GstVideoFormatInfo& format) {
  StreamFormat stream;
  stream.colour_space = colour_space_of(format);
  stream.chroma = chroma_of(format);
  if (GST_VIDEO_FORMAT_INFO_HAS_ALPHA(&format)) stream.channels[3].source.component = 3;
  const char* sampling = sampling_of(stream);
  const Ref<GstCaps> coded(gst_caps_from_string(kCodedCaps));
  gst_caps_set_simple(coded.get(), "colorspace", G_TYPE_STRING, name_of(stream.colour_space), "sampling",
                      G_TYPE_STRING, sampling != nullptr ? sampling : "", nullptr);
  return gst_caps_can_intersect(coded.get(), caps);
}

void mark_as_parsed(GstCaps* caps) {
  gst_caps_set_simple(caps, "parsed", G_TYPE_BOOLEAN, TRUE, "alignment", G_TYPE_STRING, "frame", nullptr);
}

Ref<GstCaps> coded_caps(const GstCaps* fields, Wrapping wrapping) {
  Ref<GstCaps> caps(gst_caps_copy(fields));
  gst_structure_set_name(gst_caps_get_structure(caps.get(), 0), media_type(wrapping));
  mark_as_parsed(caps.get());
  return caps;
}

std::optional<StreamFormat> as_video(const Header& header, const Label& label, int codestreams) {
  try {
    return describe_stream(header, label, codestreams);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<FrameDescription> FrameDescription::of(Bytes frame, const Label& label, Header& header) {
  try {
    header.read(frame);
    const Canvas& canvas = header.canvas;
    return FrameDescription{header.boxes.wrapping, canvas.profile, canvas.image, canvas.components.size(),
                            as_video(header, label, codestreams_in(frame, header, label))};
  } catch (const Error&) {
    return std::nullopt;
  }
}

void describe_frame(const Header& header, const std::optional<StreamFormat>& stream, GstCaps* caps) {
  GstStructure* fields = gst_caps_get_structure(caps, 0);
  const Size size = stream ? stream->size() : header.pixels().size();
  const Label label = Label::of(caps);
  if (label.colour_space != ColourSpace::other)
    gst_structure_remove_fields(fields, "sampling", "colorspace", nullptr);
  gst_structure_set(fields, "width", G_TYPE_INT, static_cast<int>(size.width), "height", G_TYPE_INT,
                    static_cast<int>(size.height), "num-components", G_TYPE_INT,
                    static_cast<int>(header.canvas.components.size()), nullptr);
  describe_profile(header.canvas.profile, fields);
  if (!stream) return;
  describe_colour(*stream, caps);
  if (stream->pixel_aspect != Fraction{})
    gst_structure_set(fields, "pixel-aspect-ratio", GST_TYPE_FRACTION, stream->pixel_aspect.numerator,
                      stream->pixel_aspect.denominator, nullptr);
  if (stream->codestreams == 2 || label.says_fields)
    gst_structure_set(fields, "fields", G_TYPE_INT, stream->codestreams, "interlace-mode", G_TYPE_STRING,
                      "interleaved", nullptr);
}

}  // namespace cudaj2k
