// A frame seen as video: what its codestream, its boxes and its caps say together.
#pragma once

#include <gst/video/video.h>

#include <string>

#include "cuda/codestream/header.h"
#include "cuda/plan/selection.h"

namespace cudaj2k {

inline bool operator==(const GstVideoColorimetry& a, const GstVideoColorimetry& b) {
  return a.range == b.range && a.matrix == b.matrix && a.transfer == b.transfer && a.primaries == b.primaries;
}

struct Fraction {
  int numerator = 1;
  int denominator = 1;

  static Fraction near(double value);
  double value() const { return static_cast<double>(numerator) / denominator; }
  bool operator==(const Fraction&) const = default;
};

/// 0/1 if the caps do not say.
inline Fraction frame_rate_of(const GstCaps* caps) {
  Fraction rate{0, 1};
  gst_structure_get_fraction(gst_caps_get_structure(caps, 0), "framerate", &rate.numerator,
                             &rate.denominator);
  return rate;
}

/// 0 if the rate is not known.
inline GstClockTime frame_period(Fraction rate) {
  return rate.numerator > 0 ? gst_util_uint64_scale(GST_SECOND, rate.denominator, rate.numerator) : 0;
}

/// The `sampling` of R, G and B components that differ in size, for which GStreamer has no name.
inline constexpr const char* kSubsampledRgb = "RGB-subsampled";

/// What a container's caps say. It counts only where the frame itself is silent.
struct Label {
  ColourSpace colour_space = ColourSpace::unknown;
  bool blue_first = false;
  GstVideoColorimetry colorimetry{};
  GstVideoChromaSite chroma_site = GST_VIDEO_CHROMA_SITE_UNKNOWN;
  Fraction pixel_aspect;
  int height = 0;
  bool interlaced = false;
  bool says_fields = false;  ///< Each codestream is one field.
  bool from_mj2 = false;
  GstVideoFieldOrder field_order = GST_VIDEO_FIELD_ORDER_UNKNOWN;

  static Label of(const GstCaps* caps);

  /// Whether a codestream holds one field of a frame.
  bool is_field(const Header& header) const;
};

/// Where the second of two codestreams starts in a buffer, or the buffer's size.
size_t find_second_field(Bytes frame);

/// A field that has no partner is used twice.
inline std::array<Bytes, 2> split_fields(Bytes frame, int codestreams) {
  const size_t second = codestreams == 2 ? find_second_field(frame) : frame.size();
  return {frame.first(second), second == frame.size() ? frame : frame.subspan(second)};
}

/// 2 if the frame has, or should have, a codestream for each field.
int codestreams_in(Bytes frame, const Header& header, const Label& label);

struct StreamFormat {
  Rect pixels;          ///< Of one codestream.
  int codestreams = 1;  ///< In a frame: 2 if each field has its own.
  bool interlaced = false;
  GstVideoFieldOrder field_order = GST_VIDEO_FIELD_ORDER_UNKNOWN;
  Fraction pixel_aspect;

  ColourSpace colour_space = ColourSpace::unknown;
  bool xyz = false;  ///< Its "RGB" is X'Y'Z'.
  GstVideoColorimetry colorimetry{};
  Grid chroma;  ///< The luma samples for each chroma sample.
  GstVideoChromaSite chroma_site = GST_VIDEO_CHROMA_SITE_UNKNOWN;

  /// In GStreamer's order: R, G, B or Y, Cb, Cr, then alpha.
  std::array<ChannelInfo, 4> channels = {
      {{{Channel::kNeutral}}, {{Channel::kNeutral}}, {{Channel::kNeutral}}, {{Channel::kOpaque}}}};

  bool operator==(const StreamFormat&) const = default;
  bool has_alpha() const { return channels[3].source.component >= 0; }
  bool is_blue_first() const {
    return colour_space == ColourSpace::rgb && channels[0].source.component == 2 &&
           channels[2].source.component == 0;
  }
  Size size() const { return {pixels.width(), pixels.height() * codestreams}; }

  /// What to decode of each codestream, for a part of the frame. Throws if the frame has no such part.
  Selection for_codestream(Selection selection) const;

  /// complete_size() for the whole frame.
  Size frame_size(const Selection& selection, std::optional<int64_t> width = {},
                  std::optional<int64_t> height = {}) const;
};

/// Throws if the frame cannot be video.
StreamFormat describe_stream(const Header& header, const Label& label, int codestreams);

/// GStreamer's colorimetry for unlabelled video of a height.
GstVideoColorimetry usual_colorimetry(ColourSpace space, int64_t height);

/// Says what a stream is, for messages.
std::string to_string(const StreamFormat& stream);

}  // namespace cudaj2k
