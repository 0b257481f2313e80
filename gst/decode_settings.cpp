#include "gst/decode_settings.h"

#include "gst/backend.h"

namespace cudaj2k {
namespace {

enum DecodeProperty : uint8_t {
  kRoiX = Backend::kFirstFreeProperty,
  kRoiY,
  kRoiWidth,
  kRoiHeight,
  kReduce,
  kMaxLayers,
  kXyzTarget,
  kXyzWhite,
  kMaxFramesInFlight
};

GType xyz_target_type() {
  static constexpr std::array<GEnumValue, 6> kValues = {
      {{static_cast<int>(XyzTarget::none), "The untouched codes", "none"},
       {static_cast<int>(XyzTarget::bt709), "BT.709, for a BT.1886 display", "bt709"},
       {static_cast<int>(XyzTarget::p3_d65), "P3 with D65 white and the sRGB curve (Display P3)", "p3-d65"},
       {static_cast<int>(XyzTarget::p3_dci), "P3 with DCI white and gamma 2.6", "p3-dci"},
       {static_cast<int>(XyzTarget::bt2020), "BT.2020, for a BT.1886 display", "bt2020"},
       {}}};
  static const GType type = g_enum_register_static("CudaJ2kXyzTarget", kValues.data());
  return type;
}

GType xyz_white_type() {
  static constexpr std::array<GEnumValue, 5> kValues = {
      {{static_cast<int>(XyzWhite::none), "Adapt nothing: colours stay as measured", "none"},
       {static_cast<int>(XyzWhite::dci), "DCI white", "dci"},
       {static_cast<int>(XyzWhite::d60), "ACES white", "d60"},
       {static_cast<int>(XyzWhite::d65), "D65", "d65"},
       {}}};
  static const GType type = g_enum_register_static("CudaJ2kXyzWhite", kValues.data());
  return type;
}

/// Null for a property that is no such number.
template <class Options>
auto* number_of(Options& options, guint id) {
  auto& selection = options.selection;
  if (id >= kRoiX && id <= kRoiHeight) return &(selection.region.*CapsRegion::kMembers[id - kRoiX]);
  return id == kReduce ? &selection.reduce : id == kMaxLayers ? &selection.max_layers : nullptr;
}

}  // namespace

void DecodeSettings::install_properties(GObjectClass* klass) {
  const auto playing = static_cast<GParamFlags>(G_PARAM_READWRITE | GST_PARAM_MUTABLE_PLAYING);
  const auto controllable = static_cast<GParamFlags>(playing | GST_PARAM_CONTROLLABLE);
  const auto number = [&](DecodeProperty id, const char* name, const char* nick, const char* blurb,
                          int most) {
    g_object_class_install_property(klass, id, g_param_spec_int(name, nick, blurb, 0, most, 0, controllable));
  };
  number(kRoiX, "roi-x", "Region's x", "The left edge of the region to decode, in full-resolution pixels",
         G_MAXINT);
  number(kRoiY, "roi-y", "Region's y", "The top edge of the region to decode, in full-resolution pixels",
         G_MAXINT);
  number(kRoiWidth, "roi-width", "Region's width",
         "The region's width, in full-resolution pixels; 0 reaches to the picture's edge", G_MAXINT);
  number(kRoiHeight, "roi-height", "Region's height",
         "The region's height, in full-resolution pixels; 0 reaches to the picture's edge", G_MAXINT);
  number(kReduce, "reduce", "Reduce", "Halve the picture's size this many times, by dropping wavelet levels",
         kMaxLevels);
  number(kMaxLayers, "max-layers", "Maximum layers", "Decode only this many quality layers; 0 takes all",
         G_MAXUINT16);
  g_object_class_install_property(
      klass, kXyzTarget,
      g_param_spec_enum("xyz-target", "XYZ target", "The display that cinema X'Y'Z' is converted for",
                        xyz_target_type(), static_cast<int>(XyzRendering().target), playing));
  g_object_class_install_property(
      klass, kXyzWhite,
      g_param_spec_enum("xyz-white", "XYZ white",
                        "The white that the film was mastered to, which becomes the display's",
                        xyz_white_type(), static_cast<int>(XyzRendering().white), playing));
  g_object_class_install_property(
      klass, kMaxFramesInFlight,
      g_param_spec_uint(
          "max-frames-in-flight", "Maximum frames in flight",
          "Decode at most this many frames at once; 0 takes as many as help and fit the device's memory", 0,
          G_MAXUINT, 0, static_cast<GParamFlags>(G_PARAM_READWRITE | GST_PARAM_MUTABLE_READY)));
}

void DecodeSettings::set_property(guint id, const GValue* value) {
  const std::scoped_lock lock(mutex_);
  if (int* number = number_of(staged_, id)) *number = g_value_get_int(value);
  if (id == kXyzTarget) staged_.xyz.target = static_cast<XyzTarget>(g_value_get_enum(value));
  if (id == kXyzWhite) staged_.xyz.white = static_cast<XyzWhite>(g_value_get_enum(value));
  if (id == kMaxFramesInFlight) max_frames_in_flight_ = g_value_get_uint(value);
}

void DecodeSettings::get_property(guint id, GValue* value) const {
  const std::scoped_lock lock(mutex_);
  if (const int* number = number_of(staged_, id)) g_value_set_int(value, *number);
  if (id == kXyzTarget) g_value_set_enum(value, static_cast<int>(staged_.xyz.target));
  if (id == kXyzWhite) g_value_set_enum(value, static_cast<int>(staged_.xyz.white));
  if (id == kMaxFramesInFlight) g_value_set_uint(value, max_frames_in_flight_);
}

void DecodeSettings::commit() {
  const std::scoped_lock lock(mutex_);
  options_ = staged_;
}

DecodeOptions DecodeSettings::options() const {
  const std::scoped_lock lock(mutex_);
  return options_;
}

}  // namespace cudaj2k
