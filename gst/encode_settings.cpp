#include "gst/encode_settings.h"

#include "gst/backend.h"
#include "kernels/encode/jobs.h"

namespace cudaj2k {
namespace {

using encode::Profile;

enum EncodeProperty : uint8_t {
  kQuality = Backend::kFirstFreeProperty,
  kBitrate,
  kLayers,
  kProfile,
  kLevels,
  kBlockWidth,
  kBlockHeight,
  kPrecinctWidth,
  kPrecinctHeight,
  kTileWidth,
  kTileHeight,
  kProgression,
  kWithTlm,
  kWithPlt,
  kFramesInFlight
};

GType profile_type() {
  static constexpr std::array<GEnumValue, 4> kValues = {
      {{static_cast<int>(Profile::none), "No rules but the standard's", "none"},
       {static_cast<int>(Profile::imf), "IMF App 2E", "imf"},
       {static_cast<int>(Profile::dicom_rpcl), "DICOM's HTJ2K with RPCL options", "dicom-rpcl"},
       {}}};
  static const GType type = g_enum_register_static("CudaJ2kProfile", kValues.data());
  return type;
}

GType progression_type() {
  static constexpr std::array<GEnumValue, 6> kValues = {
      {{static_cast<int>(Progression::lrcp), "Layer, resolution, component, position", "lrcp"},
       {static_cast<int>(Progression::rlcp), "Resolution, layer, component, position", "rlcp"},
       {static_cast<int>(Progression::rpcl), "Resolution, position, component, layer", "rpcl"},
       {static_cast<int>(Progression::pcrl), "Position, component, resolution, layer", "pcrl"},
       {static_cast<int>(Progression::cprl), "Component, position, resolution, layer", "cprl"},
       {}}};
  static const GType type = g_enum_register_static("CudaJ2kProgression", kValues.data());
  return type;
}

/// Null for a property that is no width or height.
template <class Settings>
auto* side_of(Settings& settings, guint id) {
  const std::array sides = {&settings.blocks.width,     &settings.blocks.height, &settings.precincts.width,
                            &settings.precincts.height, &settings.tiles.width,   &settings.tiles.height};
  return id >= kBlockWidth && id <= kTileHeight ? sides[id - kBlockWidth] : nullptr;
}

}  // namespace

encode::Settings EncodeOptions::for_frame(Fraction rate, GstClockTime duration) const {
  if (bitrate == 0) return settings;
  require(rate.numerator > 0 || GST_CLOCK_TIME_IS_VALID(duration),
          "a bitrate needs a frame rate in the caps, or frames with durations");
  const guint64 bytes_a_second = guint64{bitrate} * 1000 / 8;
  encode::Settings with_budget = settings;
  with_budget.max_bytes = std::max<size_t>(
      rate.numerator > 0 ? gst_util_uint64_scale(bytes_a_second, rate.denominator, rate.numerator)
                         : gst_util_uint64_scale(bytes_a_second, duration, GST_SECOND),
      1);
  return with_budget;
}

void EncodeSettings::install_properties(GObjectClass* klass) {
  const auto ready = static_cast<GParamFlags>(G_PARAM_READWRITE | GST_PARAM_MUTABLE_READY);
  const auto playing =
      static_cast<GParamFlags>(G_PARAM_READWRITE | GST_PARAM_MUTABLE_PLAYING | GST_PARAM_CONTROLLABLE);
  const auto add = [&](EncodeProperty id, GParamSpec* spec) {
    g_object_class_install_property(klass, id, spec);
  };
  const auto side = [&](EncodeProperty id, const char* name, const char* blurb, int most) {
    add(id, g_param_spec_int(name, nullptr, blurb, 0, most, 0, ready));
  };
  add(kQuality, g_param_spec_int("quality", "Quality",
                                 "Constant quality from 1 to 100; 0 is lossless, or as the bitrate allows", 0,
                                 100, 0, playing));
  add(kBitrate,
      g_param_spec_uint("bitrate", "Bitrate", "In kbit/s, as a budget that no frame exceeds; 0 for none", 0,
                        G_MAXUINT, 0, playing));
  add(kLayers,
      g_param_spec_int("layers", "Layers", "Quality layers. Some decoders read only streams with one", 1,
                       encode::kMostLayers, 1, ready));
  add(kProfile,
      g_param_spec_enum("profile", "Profile", "Rules to keep to. Settings that break them are refused",
                        profile_type(), 0, ready));
  add(kLevels,
      g_param_spec_int("levels", "Levels", "Wavelet levels; -1 takes 5, or more if the profile needs them",
                       -1, kMaxLevels, -1, ready));
  side(kBlockWidth, "block-width", "The width of code-blocks: a power of two; 0 takes 64", 1024);
  side(kBlockHeight, "block-height", "The height of code-blocks: a power of two; 0 takes 64", 1024);
  side(
      kPrecinctWidth, "precinct-width",
      "The width of precincts: a power of two; 0 takes the height, the profile's, or else a whole resolution",
      1 << 15);
  side(
      kPrecinctHeight, "precinct-height",
      "The height of precincts: a power of two; 0 takes the width, the profile's, or else a whole resolution",
      1 << 15);
  side(kTileWidth, "tile-width", "The width of tiles; 0 takes the picture's", G_MAXINT);
  side(kTileHeight, "tile-height", "The height of tiles; 0 takes the picture's", G_MAXINT);
  add(kProgression, g_param_spec_enum("progression", "Progression", "The order of the packets in a tile",
                                      progression_type(), static_cast<int>(encode::Settings().order), ready));
  add(kWithTlm, g_param_spec_boolean("tlm", "TLM",
                                     "List the tile-parts' lengths. Unless it is set, a profile turns it on",
                                     FALSE, ready));
  add(kWithPlt,
      g_param_spec_boolean("plt", "PLT",
                           "List the packets' lengths, so that readers can skip those that they do not need",
                           FALSE, ready));
  install_frames_in_flight(klass);
}

void EncodeSettings::install_frames_in_flight(GObjectClass* klass) {
  g_object_class_install_property(
      klass, kFramesInFlight,
      g_param_spec_uint(
          "max-frames-in-flight", "Maximum frames in flight",
          "Work on at most this many frames at once; 0 takes as many as help and fit the device's memory", 0,
          G_MAXUINT, 0, static_cast<GParamFlags>(G_PARAM_READWRITE | GST_PARAM_MUTABLE_READY)));
}

void EncodeSettings::set_property(guint id, const GValue* value) {
  const std::scoped_lock lock(mutex_);
  encode::Settings& settings = staged_.settings;
  if (int64_t* side = side_of(settings, id)) *side = g_value_get_int(value);
  if (id == kQuality) settings.quality = g_value_get_int(value);
  if (id == kBitrate) staged_.bitrate = g_value_get_uint(value);
  if (id == kLayers) settings.layers = g_value_get_int(value);
  if (id == kProfile) settings.profile = static_cast<Profile>(g_value_get_enum(value));
  if (id == kLevels)
    settings.levels = g_value_get_int(value) < 0 ? std::nullopt : std::optional(g_value_get_int(value));
  if (id == kProgression) settings.order = static_cast<Progression>(g_value_get_enum(value));
  if (id == kWithTlm) settings.tlm = g_value_get_boolean(value);
  if (id == kWithPlt) settings.plt = g_value_get_boolean(value);
  if (id == kFramesInFlight) staged_.max_frames_in_flight = g_value_get_uint(value);
}

void EncodeSettings::get_property(guint id, GValue* value) const {
  const std::scoped_lock lock(mutex_);
  const encode::Settings& settings = staged_.settings;
  if (const int64_t* side = side_of(settings, id)) g_value_set_int(value, static_cast<int>(*side));
  if (id == kQuality) g_value_set_int(value, settings.quality);
  if (id == kBitrate) g_value_set_uint(value, staged_.bitrate);
  if (id == kLayers) g_value_set_int(value, settings.layers);
  if (id == kProfile) g_value_set_enum(value, static_cast<int>(settings.profile));
  if (id == kLevels) g_value_set_int(value, settings.levels.value_or(-1));
  if (id == kProgression) g_value_set_enum(value, static_cast<int>(settings.order));
  if (id == kWithTlm) g_value_set_boolean(value, settings.tlm.value_or(settings.profile != Profile::none));
  if (id == kWithPlt) g_value_set_boolean(value, settings.plt);
  if (id == kFramesInFlight) g_value_set_uint(value, staged_.max_frames_in_flight);
}

void EncodeSettings::commit() {
  const std::scoped_lock lock(mutex_);
  options_ = staged_;
}

EncodeOptions EncodeSettings::options() const {
  const std::scoped_lock lock(mutex_);
  return options_;
}

}  // namespace cudaj2k
