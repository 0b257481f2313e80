#include "gst/transcoder_output.h"

#include <utility>

namespace cudaj2k {
namespace {

/// A JPEG's own markers outrank whatever its caps said of it.
Ref<GstCaps> jpeg_labels(const GstCaps* input, const BoxInfo& meaning) {
  Ref<GstCaps> caps(gst_caps_copy(input));
  GstStructure* fields = gst_caps_get_structure(caps.get(), 0);
  gst_structure_remove_fields(fields, "sof-marker", "format", "height", "fields", "sampling", "colorspace",
                              "colorimetry", "chroma-site", nullptr);
  const ColourSpace space = meaning.colour_space;
  const char* colorimetry = meaning.colorimetry && !meaning.colorimetry->full_range ? "2:4:7:1" : "1:4:7:1";
  if (space == ColourSpace::ycbcr)
    gst_structure_set(fields, "colorspace", G_TYPE_STRING, "sYUV", "colorimetry", G_TYPE_STRING, colorimetry,
                      "chroma-site", G_TYPE_STRING, "jpeg", nullptr);
  if (space == ColourSpace::rgb && meaning.colorimetry)
    gst_structure_set(fields, "sampling", G_TYPE_STRING, kSubsampledRgb, nullptr);
  if (space >= ColourSpace::cmyk)
    gst_structure_set(fields, "colorspace", G_TYPE_STRING, space == ColourSpace::cmyk ? "CMYK" : "YCCK",
                      "inverted", G_TYPE_BOOLEAN, TRUE, nullptr);
  if (meaning.pixel_aspect != 1) {
    const Fraction aspect = Fraction::near(meaning.pixel_aspect);
    gst_structure_set(fields, "pixel-aspect-ratio", GST_TYPE_FRACTION, aspect.numerator, aspect.denominator,
                      nullptr);
  }
  if (!meaning.icc_profile.empty()) {
    const Ref<GstBuffer> profile(
        gst_buffer_new_memdup(meaning.icc_profile.data(), meaning.icc_profile.size()));
    gst_structure_set(fields, "icc-profile", GST_TYPE_BUFFER, profile.get(), nullptr);
  }
  return caps;
}

}  // namespace

void TranscoderOutput::set_input(GstCaps* caps) {
  input_caps_.reset(gst_caps_ref(caps));
  labels_.reset(gst_caps_ref(caps));
  label_ = Label::of(caps);
  wrappings_ = {};
  jpeg_.reset();
  described_.reset();
}

Wrapping TranscoderOutput::wrapping_for(Wrapping own) {
  if (gst_pad_check_reconfigure(outlet_.pad())) wrappings_ = {};
  std::optional<Wrapping>& chosen = wrappings_[static_cast<int>(own)];
  if (!chosen) chosen = choose_wrapping(outlet_.pad(), own);
  return *chosen == Wrapping::jp2 ? Wrapping::jph : *chosen;
}

bool TranscoderOutput::describe(Bytes frame, const std::shared_ptr<const encode::Coding>& jpeg,
                                bool is_field) {
  if (jpeg && (!jpeg_ || jpeg->boxes() != jpeg_->boxes() || is_field != label_.says_fields))
    relabel(jpeg->boxes(), is_field);
  jpeg_ = jpeg;
  const std::optional<FrameDescription> description = FrameDescription::of(frame, label_, header_);
  // HT frames pass through with any damage that they have.
  const bool believed = description && (jpeg || !guard_.doubts(*description, header_, frame) || !described_);
  if (believed && description != described_ && !negotiate(*description)) return false;
  if (std::exchange(orientation_changed_, false)) outlet_.push_event(tag_event());
  return true;
}

void TranscoderOutput::relabel(const BoxInfo& meaning, bool is_field) {
  labels_ = jpeg_labels(input_caps_.get(), meaning);
  if (is_field) gst_caps_set_simple(labels_.get(), "fields", G_TYPE_INT, 2, nullptr);
  label_ = Label::of(labels_.get());
  described_.reset();
  if (orientation_.follow(meaning.exif)) orientation_changed_ = true;
}

/// A stream has one list of tags, so ours joins upstream's.
GstEvent* TranscoderOutput::tag_event() const {
  GstTagList* tags = upstream_tags_ ? gst_tag_list_copy(upstream_tags_.get()) : gst_tag_list_new_empty();
  gst_tag_list_remove_tag(tags, GST_TAG_VIDEO_CODEC);
  orientation_.add_to(tags);
  return gst_event_new_tag(tags);
}

bool TranscoderOutput::negotiate(const FrameDescription& description) {
  const Ref<GstCaps> caps = coded_caps(labels_.get(), description.wrapping);
  describe_frame(header_, description.stream, caps.get());
  if (!gst_structure_has_field(gst_caps_get_structure(caps.get(), 0), "framerate"))
    gst_caps_set_simple(caps.get(), "framerate", GST_TYPE_FRACTION, 0, 1, nullptr);
  outlet_.check_change(caps.get());
  described_ = outlet_.set_caps(caps.get()) ? std::optional(description) : std::nullopt;
  return described_.has_value();
}

bool TranscoderOutput::push_event(GstEvent* event) {
  GstTagList* tags = nullptr;
  if (GST_EVENT_TYPE(event) == GST_EVENT_TAG) gst_event_parse_tag(event, &tags);
  if (tags != nullptr && gst_tag_list_get_scope(tags) == GST_TAG_SCOPE_STREAM) {
    upstream_tags_.reset(gst_tag_list_ref(tags));
    gst_event_unref(std::exchange(event, tag_event()));
  }
  return outlet_.push_event(event);
}

}  // namespace cudaj2k
