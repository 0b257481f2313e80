#include "gst/stream_format.h"

#include <algorithm>
#include <sstream>

#include "cuda/codestream/framing.h"

namespace cudaj2k {
namespace {

/// How much coarser a component is than the picture.
Grid subsampling(Step step) {
  const auto log2 = [](int factor) -> uint8_t {
    if (factor > 4 || factor == 3)
      throw Error(Fault::unsupported, "no video format has components subsampled as these are");
    return factor / 2;
  };
  return {log2(step.x), log2(step.y)};
}

void list_channels(const Header& header, StreamFormat& stream) {
  const std::vector<ChannelInfo>& channels = header.channels;
  if (channels.size() > 4)
    throw Error(Fault::unsupported, "no video format has ", channels.size(), " components");
  std::array<Grid, 4> grids{};
  for (size_t i = 0; i < channels.size(); ++i) {
    const size_t place = channels.size() == 2 && i == 1 ? 3 : i;  // Grey's second channel is alpha.
    stream.channels[place] = channels[i];
    grids[place] = subsampling(header.step_of(channels[i].source.component));
  }
  if (grids[0] != Grid{} || grids[1] != grids[2] || grids[3] != Grid{})
    throw Error(Fault::unsupported, "no video format has components subsampled as these are");
  stream.chroma = grids[1];
}

ColourSpace colour_space_of(const Header& header, Grid chroma, ColourSpace label) {
  const std::optional<Colorimetry>& code_points = header.boxes.colorimetry;
  if (std::max(header.boxes.colour_space, label) >= ColourSpace::cmyk)
    throw Error(Fault::unsupported, "the file's colour space is not grey, RGB or YCbCr");
  if (header.channels.size() < 3) return ColourSpace::grey;
  if (header.defaults.colour_transform || header.holds_xyz()) return ColourSpace::rgb;
  // Wrappers call anything sRGB, so it takes more to be believed of subsampled components.
  const bool surely_rgb =
      label == ColourSpace::rgb || (code_points && !code_points->implied && code_points->matrix == 0);
  if (chroma != Grid{}) return surely_rgb ? ColourSpace::rgb : ColourSpace::ycbcr;
  const ColourSpace stated =
      header.boxes.colour_space != ColourSpace::unknown ? header.boxes.colour_space : label;
  return stated == ColourSpace::ycbcr ? stated : ColourSpace::rgb;
}

GstVideoColorimetry from_code_points(const Colorimetry& stated) {
  return {stated.full_range ? GST_VIDEO_COLOR_RANGE_0_255 : GST_VIDEO_COLOR_RANGE_16_235,
          gst_video_color_matrix_from_iso(stated.matrix),
          gst_video_transfer_function_from_iso(stated.transfer),
          gst_video_color_primaries_from_iso(stated.primaries)};
}

/// From the frame, or else from its caps, or else as is usual at its coded size.
GstVideoColorimetry colorimetry_of(const StreamFormat& stream, const std::optional<Colorimetry>& stated,
                                   GstVideoColorimetry colour) {
  const bool is_rgb = stream.colour_space == ColourSpace::rgb;
  if (stated && (!stated->implied || colour.matrix == GST_VIDEO_COLOR_MATRIX_UNKNOWN) &&
      (stated->matrix == 0) == is_rgb)
    colour = from_code_points(*stated);
  const GstVideoColorimetry usual = usual_colorimetry(stream.colour_space, stream.size().height);
  // A label of the wrong family says nothing true about the matrix or the range.
  if (colour.matrix == GST_VIDEO_COLOR_MATRIX_UNKNOWN ||
      (colour.matrix == GST_VIDEO_COLOR_MATRIX_RGB) != is_rgb || stream.colour_space == ColourSpace::grey) {
    colour.matrix = usual.matrix;
    colour.range = usual.range;
  }
  if (colour.range == GST_VIDEO_COLOR_RANGE_UNKNOWN) colour.range = usual.range;
  if (colour.transfer == GST_VIDEO_TRANSFER_UNKNOWN) colour.transfer = usual.transfer;
  if (colour.primaries == GST_VIDEO_COLOR_PRIMARIES_UNKNOWN) colour.primaries = usual.primaries;
  return colour;
}

/// Video has its chroma on the even columns, and pictures that come from JPEG between them.
GstVideoChromaSite usual_chroma_site(const StreamFormat& stream) {
  const bool like_jpeg = (stream.colour_space == ColourSpace::ycbcr || stream.chroma != Grid{}) &&
                         stream.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
  return like_jpeg ? GST_VIDEO_CHROMA_SITE_JPEG : GST_VIDEO_CHROMA_SITE_MPEG2;
}

}  // namespace

Fraction Fraction::near(double value) {
  Fraction fraction;
  gst_util_double_to_fraction(value, &fraction.numerator, &fraction.denominator);
  return fraction;
}

Label Label::of(const GstCaps* caps) {
  const GstStructure* fields = gst_caps_get_structure(caps, 0);
  const auto text = [&](const char* field) -> std::string_view {
    const char* value = gst_structure_get_string(fields, field);
    return value != nullptr ? value : "";
  };
  Label label;
  if (text("sampling").starts_with("YCbCr") || text("colorspace").starts_with("sYUV"))
    label.colour_space = ColourSpace::ycbcr;
  if (text("sampling") == kSubsampledRgb) label.colour_space = ColourSpace::rgb;
  if (text("colorspace") == "CMYK" || text("colorspace") == "YCCK") label.colour_space = ColourSpace::other;
  label.blue_first = text("sampling").starts_with("BGR");
  gst_video_colorimetry_from_string(&label.colorimetry, gst_structure_get_string(fields, "colorimetry"));
  if (const char* site = gst_structure_get_string(fields, "chroma-site"))
    label.chroma_site = gst_video_chroma_site_from_string(site);
  Fraction aspect;
  if (gst_structure_get_fraction(fields, "pixel-aspect-ratio", &aspect.numerator, &aspect.denominator) &&
      aspect.numerator > 0)
    label.pixel_aspect = aspect;
  gst_structure_get_int(fields, "height", &label.height);
  int count = 1;
  gst_structure_get_int(fields, "fields", &count);
  label.says_fields =
      count == 2 || text("interlace-mode") == "alternate" || text("interlace-mode") == "fields";
  label.interlaced =
      label.says_fields || text("interlace-mode") == "interleaved" || text("interlace-mode") == "mixed";
  label.from_mj2 = gst_structure_has_name(fields, "image/x-j2c");
  if (const char* order = gst_structure_get_string(fields, "field-order"))
    label.field_order = gst_video_field_order_from_string(order);
  return label;
}

bool Label::is_field(const Header& header) const {
  // mj2mux counts two fields also where they share a codestream.
  if (from_mj2 && header.pixels().height() == height) return false;
  return says_fields || (interlaced && std::abs(2 * header.pixels().height() - height) <= 1);
}

size_t find_second_field(Bytes frame) {
  if (frame.size() < kFrameStartBytes) return frame.size();
  return find_frame_start(frame, std::min(FrameScanner().scan(frame, true, true).size, frame.size()));
}

int codestreams_in(Bytes frame, const Header& header, const Label& label) {
  return label.interlaced && (label.is_field(header) || find_second_field(frame) < frame.size()) ? 2 : 1;
}

Selection StreamFormat::for_codestream(Selection selection) const {
  Region& region = selection.region;
  region.within(size());
  // An odd line would swap the fields.
  if (interlaced) region.y &= ~1;
  region.y /= codestreams;
  region.height = static_cast<int>(ceil_div(region.height, codestreams));
  return selection;
}

Size StreamFormat::frame_size(const Selection& selection, std::optional<int64_t> width,
                              std::optional<int64_t> height) const {
  const std::optional<int64_t> rows = height ? std::optional(ceil_div(*height, codestreams)) : std::nullopt;
  const Size one = complete_size(pixels, for_codestream(selection), width, rows);
  return {one.width, height.value_or(one.height * codestreams)};
}

StreamFormat describe_stream(const Header& header, const Label& label, int codestreams) {
  header.check_decodable();
  StreamFormat stream;
  list_channels(header, stream);
  stream.pixels = header.pixels();
  if (stream.pixels.empty()) throw Error(Fault::unsupported, "the first component has no samples");
  stream.codestreams = codestreams;
  stream.interlaced = label.interlaced;
  stream.field_order = label.field_order;
  if (codestreams == 2 && label.field_order == GST_VIDEO_FIELD_ORDER_UNKNOWN)
    stream.field_order = GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST;
  stream.pixel_aspect =
      header.boxes.pixel_aspect != 1 ? Fraction::near(header.boxes.pixel_aspect) : label.pixel_aspect;
  stream.colour_space = colour_space_of(header, stream.chroma, label.colour_space);
  stream.xyz = header.holds_xyz();
  const bool order_is_stated =
      header.defaults.colour_transform || stream.xyz || header.boxes.colour_space != ColourSpace::unknown;
  if (label.blue_first && stream.colour_space == ColourSpace::rgb && !order_is_stated)
    std::swap(stream.channels[0], stream.channels[2]);
  stream.colorimetry = colorimetry_of(stream, header.boxes.colorimetry, label.colorimetry);
  stream.chroma_site =
      label.chroma_site != GST_VIDEO_CHROMA_SITE_UNKNOWN ? label.chroma_site : usual_chroma_site(stream);
  return stream;
}

GstVideoColorimetry usual_colorimetry(ColourSpace space, int64_t height) {
  GstVideoInfo usual;
  gst_video_info_set_format(&usual, space == ColourSpace::rgb ? GST_VIDEO_FORMAT_GBR : GST_VIDEO_FORMAT_Y444,
                            1, height);
  if (space == ColourSpace::grey) usual.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
  return usual.colorimetry;
}

std::string to_string(const StreamFormat& stream) {
  std::ostringstream text;
  text << stream.size().width << 'x' << stream.size().height << ' ' << stream.channels[0].depth << "-bit ";
  if (stream.colour_space == ColourSpace::ycbcr) {
    text << "YCbCr subsampled " << (1 << stream.chroma.width_log2) << 'x' << (1 << stream.chroma.height_log2);
  } else {
    text << (stream.xyz ? "X'Y'Z'" : stream.colour_space == ColourSpace::rgb ? "RGB" : "grey");
  }
  if (stream.has_alpha()) text << " with alpha";
  if (stream.interlaced) text << ", interlaced,";
  g_autofree char* colorimetry = gst_video_colorimetry_to_string(&stream.colorimetry);
  if (!stream.xyz) text << " in colorimetry " << colorimetry;
  return text.str();
}

}  // namespace cudaj2k
