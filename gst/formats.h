// From a codestream's components to GStreamer's video formats.
#pragma once

#include <array>
#include <optional>

#include "cuda/codestream/header.h"
#include "cuda/plan/picture.h"
#include "gst/handles.h"

namespace cudaj2k {

/// A frame, seen as video.
struct StreamFormat {
  int width = 0;
  int height = 0;
  ColourSpace colour_space = ColourSpace::unknown;
  Grid chroma;                             ///< The luma samples for each chroma sample.
  std::optional<Colorimetry> colorimetry;  ///< If the frame states it.
  int coded_height = 0;  ///< Before any reduction. Where nothing states the colorimetry, this decides.
                         /// In GStreamer's order: R, G, B or Y, Cb, Cr, then alpha.
  std::array<ChannelInfo, 4> channels = {
      {{{Channel::kNeutral}}, {{Channel::kNeutral}}, {{Channel::kNeutral}}, {{Channel::kOpaque}}}};

  bool has_alpha() const { return channels[3].source.component >= 0; }
  bool operator==(const StreamFormat&) const = default;
};

struct OutputFormat {
  GstVideoFormat format = GST_VIDEO_FORMAT_UNKNOWN;
  bool cuda_memory = false;

  bool operator==(const OutputFormat&) const = default;
};

/// What a container's caps say of the components.
ColourSpace colour_space_of(const GstCaps* caps);

/// Throws if the frame cannot be video. `label` counts only where the frame itself is silent.
StreamFormat describe_stream(const Header& header, int reduce, ColourSpace label);

/// The smallest format that loses nothing and that downstream takes, in CUDA memory if it can be.
std::optional<OutputFormat> choose_output(const StreamFormat& stream, const GstCaps* downstream,
                                          bool have_cuda_memory);

/// Says what a stream is, for messages.
std::string to_string(const StreamFormat& stream);

/// From the frame, or else from the caps it was `labelled` with, or else as is usual at its coded size.
void set_colorimetry(const StreamFormat& stream, const GstVideoInfo* labelled, GstVideoInfo& info);

PictureLayout picture_layout(const StreamFormat& stream, const GstVideoInfo& info);

void mark_as_cuda_memory(GstCaps* caps);

/// Everything that choose_output() can give.
Ref<GstCaps> output_template_caps();

}  // namespace cudaj2k
