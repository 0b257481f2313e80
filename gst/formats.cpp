#include "gst/formats.h"

#include <algorithm>
#include <string_view>

#include "gst/cuda_interop.h"

namespace cudaj2k {
namespace {

struct Candidate {
  const char* name;  ///< By name, so that the list serves older versions of GStreamer too.
  bool in_cuda;      ///< GStreamer's CUDA elements know it.
};

/// For any one stream, the formats that hold it come smallest first.
constexpr std::array<Candidate, 33> kCandidates = {{
    {"GRAY8", false},     {"GRAY16_LE", false}, {"GBR", true},        {"GBR_10LE", true},
    {"GBR_12LE", true},   {"GBR_16LE", true},   {"GBRA", true},       {"GBRA_10LE", false},
    {"GBRA_12LE", false}, {"RGBA64_LE", false}, {"I420", true},       {"I420_10LE", true},
    {"I420_12LE", true},  {"P016_LE", true},    {"YUV9", false},      {"Y41B", false},
    {"Y42B", true},       {"I422_10LE", true},  {"I422_12LE", true},  {"Y444", true},
    {"Y444_10LE", true},  {"Y444_12LE", true},  {"Y444_16LE", true},  {"A420", false},
    {"A420_10LE", false}, {"A420_16LE", false}, {"A422", false},      {"A422_10LE", false},
    {"A422_16LE", false}, {"A444", false},      {"A444_10LE", false}, {"A444_16LE", false},
    {"AYUV64", false},
}};

bool holds(const GstVideoFormatInfo& format, const StreamFormat& stream) {
  const auto fits = [&](const ChannelInfo& channel) {
    return channel.depth <= static_cast<int>(format.depth[0]);
  };
  if (!std::ranges::all_of(stream.channels, fits)) return false;
  if (stream.has_alpha() && !GST_VIDEO_FORMAT_INFO_HAS_ALPHA(&format)) return false;
  if (stream.colour_space == ColourSpace::rgb) return GST_VIDEO_FORMAT_INFO_IS_RGB(&format);
  if (stream.colour_space == ColourSpace::grey) return !GST_VIDEO_FORMAT_INFO_IS_RGB(&format);
  return GST_VIDEO_FORMAT_INFO_IS_YUV(&format) && format.w_sub[1] == stream.chroma.width_log2 &&
         format.h_sub[1] == stream.chroma.height_log2;
}

/// How much coarser a component is than the first.
Grid subsampling(const ComponentInfo& component, const ComponentInfo& first) {
  const auto log2 = [](int step, int first_step) -> uint8_t {
    for (uint8_t bits = 0; bits <= 2; ++bits) {
      if (step == first_step << bits) return bits;
    }
    throw Error(Fault::unsupported, "no video format has components subsampled as these are");
  };
  return {log2(component.dx, first.dx), log2(component.dy, first.dy)};
}

ColourSpace colour_space_of(const Header& header, Grid chroma, ColourSpace label) {
  if (header.channels.size() < 3) return ColourSpace::grey;
  if (header.defaults.colour_transform) return ColourSpace::rgb;
  if (chroma != Grid{}) return ColourSpace::ycbcr;
  const ColourSpace stated =
      header.boxes.colour_space != ColourSpace::unknown ? header.boxes.colour_space : label;
  return stated == ColourSpace::ycbcr ? stated : ColourSpace::rgb;
}

Ref<GstCaps> caps_for(const OutputFormat& output) {
  Ref<GstCaps> caps(gst_caps_new_simple("video/x-raw", "format", G_TYPE_STRING,
                                        gst_video_format_to_string(output.format), nullptr));
  if (output.cuda_memory) mark_as_cuda_memory(caps.get());
  return caps;
}

}  // namespace

ColourSpace colour_space_of(const GstCaps* caps) {
  const GstStructure* fields = gst_caps_get_structure(caps, 0);
  const auto starts_with = [&](const char* field, std::string_view prefix) {
    const char* value = gst_structure_get_string(fields, field);
    return value != nullptr && std::string_view(value).starts_with(prefix);
  };
  return starts_with("sampling", "YCbCr") || starts_with("colorspace", "sYUV") ? ColourSpace::ycbcr
                                                                               : ColourSpace::unknown;
}

StreamFormat describe_stream(const Header& header, int reduce, ColourSpace label) {
  header.check_decodable(reduce);
  const std::vector<ChannelInfo>& channels = header.channels;
  if (channels.size() > 4)
    throw Error(Fault::unsupported, "no video format has ", channels.size(), " components");
  if (header.boxes.colour_space == ColourSpace::other)
    throw Error(Fault::unsupported, "the file's colour space is not grey, RGB or YCbCr");

  const auto component = [&](size_t i) { return header.canvas.components[channels[i].source.component]; };
  const Rect area = header.canvas.component_area(channels[0].source.component, reduce);
  if (area.empty()) throw Error(Fault::unsupported, "the first component has no samples");
  StreamFormat stream;
  stream.width = static_cast<int>(area.width());
  stream.height = static_cast<int>(area.height());
  std::array<Grid, 4> grids{};
  for (size_t i = 0; i < channels.size(); ++i) {
    const size_t place = channels.size() == 2 && i == 1 ? 3 : i;  // Grey's second channel is alpha.
    stream.channels[place] = channels[i];
    grids[place] = subsampling(component(i), component(0));
  }
  if (grids[1] != grids[2] || grids[3] != Grid{})
    throw Error(Fault::unsupported, "no video format has components subsampled as these are");
  stream.chroma = grids[1];
  stream.colour_space = colour_space_of(header, stream.chroma, label);
  stream.colorimetry = header.boxes.colorimetry;
  stream.coded_height =
      static_cast<int>(header.canvas.component_area(channels[0].source.component, 0).height());
  return stream;
}

std::optional<OutputFormat> choose_output(const StreamFormat& stream, const GstCaps* downstream,
                                          bool have_cuda_memory) {
  // A sink that takes anything, such as filesink, would not understand CUDA memory's padded rows.
  have_cuda_memory = have_cuda_memory && !gst_caps_is_any(downstream);
  bool held = false;
  for (const Candidate& candidate : kCandidates) {
    const GstVideoFormat format = gst_video_format_from_string(candidate.name);
    if (format == GST_VIDEO_FORMAT_UNKNOWN || !holds(*gst_video_format_get_info(format), stream)) continue;
    held = true;
    for (const bool cuda_memory : {true, false}) {
      if (cuda_memory && !(have_cuda_memory && candidate.in_cuda)) continue;
      const Ref<GstCaps> caps = caps_for({format, cuda_memory});
      gst_caps_set_simple(caps.get(), "width", G_TYPE_INT, stream.width, "height", G_TYPE_INT, stream.height,
                          nullptr);
      if (gst_caps_can_intersect(caps.get(), downstream)) return OutputFormat{format, cuda_memory};
    }
  }
  if (!held) throw Error(Fault::unsupported, "no video format holds ", to_string(stream));
  return std::nullopt;
}

std::string to_string(const StreamFormat& stream) {
  std::ostringstream text;
  text << stream.width << 'x' << stream.height << ' ' << stream.channels[0].depth << "-bit ";
  if (stream.colour_space == ColourSpace::ycbcr) {
    text << "YCbCr subsampled " << (1 << stream.chroma.width_log2) << 'x' << (1 << stream.chroma.height_log2);
  } else {
    text << (stream.colour_space == ColourSpace::rgb ? "RGB" : "grey");
  }
  if (stream.has_alpha()) text << " with alpha";
  return text.str();
}

void set_colorimetry(const StreamFormat& stream, const GstVideoInfo* labelled, GstVideoInfo& info) {
  GstVideoInfo usual;
  gst_video_info_set_format(&usual, GST_VIDEO_INFO_FORMAT(&info), 1, stream.coded_height);
  GstVideoColorimetry& colour = info.colorimetry =
      labelled != nullptr ? labelled->colorimetry : GstVideoColorimetry{};
  if (const std::optional<Colorimetry>& stated = stream.colorimetry;
      stated && (!stated->implied || colour.matrix == GST_VIDEO_COLOR_MATRIX_UNKNOWN) &&
      (stated->matrix == 0) == (stream.colour_space == ColourSpace::rgb)) {
    colour = {stated->full_range ? GST_VIDEO_COLOR_RANGE_0_255 : GST_VIDEO_COLOR_RANGE_16_235,
              gst_video_color_matrix_from_iso(stated->matrix),
              gst_video_transfer_function_from_iso(stated->transfer),
              gst_video_color_primaries_from_iso(stated->primaries)};
  }
  // A label of the wrong family says nothing true about the matrix or the range.
  const bool is_rgb_label = colour.matrix == GST_VIDEO_COLOR_MATRIX_RGB;
  if (colour.matrix == GST_VIDEO_COLOR_MATRIX_UNKNOWN ||
      is_rgb_label != (stream.colour_space == ColourSpace::rgb) || stream.colour_space == ColourSpace::grey) {
    colour.matrix = usual.colorimetry.matrix;
    colour.range = stream.colour_space == ColourSpace::ycbcr ? GST_VIDEO_COLOR_RANGE_16_235
                                                             : GST_VIDEO_COLOR_RANGE_0_255;
  }
  if (colour.transfer == GST_VIDEO_TRANSFER_UNKNOWN) colour.transfer = usual.colorimetry.transfer;
  if (colour.primaries == GST_VIDEO_COLOR_PRIMARIES_UNKNOWN) colour.primaries = usual.colorimetry.primaries;
  if (labelled == nullptr || labelled->chroma_site == GST_VIDEO_CHROMA_SITE_UNKNOWN)
    info.chroma_site = usual.chroma_site;
}

PictureLayout picture_layout(const StreamFormat& stream, const GstVideoInfo& info) {
  const GstVideoFormatInfo& format = *info.finfo;
  PictureLayout layout;
  layout.sample_bytes = format.depth[0] > 8 ? 2 : 1;
  layout.size = info.size;
  layout.planes.resize(format.n_planes);
  for (guint c = 0; c < format.n_components; ++c) {
    const bool is_chroma = GST_VIDEO_FORMAT_INFO_IS_YUV(&format) && (c == 1 || c == 2);
    const bool is_video_luma = c == 0 && stream.colour_space == ColourSpace::ycbcr &&
                               info.colorimetry.range != GST_VIDEO_COLOR_RANGE_0_255;
    const Channel channel{
        .source = stream.channels[c].source,
        // GStreamer describes P016 with the offsets of NV12, a byte short.
        .offset = info.offset[format.plane[c]] + round_up(format.poffset[c], layout.sample_bytes),
        .pitch = static_cast<uint32_t>(GST_VIDEO_INFO_COMP_STRIDE(&info, c)),
        .step = static_cast<uint32_t>(format.pixel_stride[c]),
        .width = static_cast<uint32_t>(GST_VIDEO_INFO_COMP_WIDTH(&info, c)),
        .height = static_cast<uint32_t>(GST_VIDEO_INFO_COMP_HEIGHT(&info, c)),
        .depth = static_cast<int>(format.depth[c]),
        .widening = is_chroma || is_video_luma ? Widening::shift : Widening::replicate};
    layout.channels.push_back(channel);
    layout.planes[format.plane[c]] = {info.offset[format.plane[c]], channel.pitch,
                                      channel.width * channel.step, channel.height};
  }
  return layout;
}

void mark_as_cuda_memory(GstCaps* caps) {
  gst_caps_set_features_simple(caps, gst_caps_features_new("memory:CUDAMemory", nullptr));
}

Ref<GstCaps> output_template_caps() {
  Ref<GstCaps> all(gst_caps_new_empty());
  for (const bool cuda_memory : {true, false}) {
    if (cuda_memory && !CudaInterop::kBuilt) continue;
    std::vector<GstVideoFormat> formats;
    for (const Candidate& candidate : kCandidates) {
      const GstVideoFormat format = gst_video_format_from_string(candidate.name);
      if (format != GST_VIDEO_FORMAT_UNKNOWN && (candidate.in_cuda || !cuda_memory))
        formats.push_back(format);
    }
    GstCaps* caps = gst_video_make_raw_caps(formats.data(), formats.size());
    if (cuda_memory) mark_as_cuda_memory(caps);
    gst_caps_append(all.get(), caps);
  }
  return all;
}

}  // namespace cudaj2k
