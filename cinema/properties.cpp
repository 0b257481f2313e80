#include "cinema/properties.h"

namespace cudaj2k::cinema {
namespace {

enum Property : uint8_t {
  kLocation = 1,
  kSearchPath,
  kPlaylist,
  kKeyFile,
  kKey,
  kPlaylists,
  kEye,
  kSoundTrack,
  kAllChannels,
  kFirstFrame,
  kFrameCount
};

/// In the order of their ids, from kLocation to kKey.
constexpr std::array kTexts = {&Choices::location, &Choices::search_path, &Choices::playlist,
                               &Choices::key_file, &Choices::key};

constexpr std::array<GEnumValue, 4> kEyes = {{{static_cast<int>(Eye::left), "The left eye", "left"},
                                              {static_cast<int>(Eye::right), "The right eye", "right"},
                                              {static_cast<int>(Eye::both), "Both, frame by frame", "both"}}};

/// None if there is no package to read. Playing it says why.
void list_playlists(const Choices& choices, GValue* array) noexcept try {
  if (choices.names_a_track()) return;
  for (const PlaylistEntry& entry : choices.package().playlists()) {
    GValue item = G_VALUE_INIT;
    g_value_take_boxed(g_value_init(&item, GST_TYPE_STRUCTURE),
                       gst_structure_new("playlist", "id", G_TYPE_STRING, entry.id.c_str(), "title",
                                         G_TYPE_STRING, entry.title.c_str(), nullptr));
    gst_value_array_append_and_take_value(array, &item);
  }
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
}

void set_from_text(GObject* element, const char* name, const char* text) {
  GParamSpec* spec = g_object_class_find_property(G_OBJECT_GET_CLASS(element), name);
  if (spec == nullptr || spec->owner_type != G_OBJECT_TYPE(element) || (spec->flags & G_PARAM_WRITABLE) == 0)
    throw Error(Fault::request, "the URI names something that is no property");
  require(spec->param_id != kKey, "a key would show wherever the URI does; use key-file");
  g_auto(GValue) value = G_VALUE_INIT;
  g_value_init(&value, spec->value_type);
  require(text != nullptr && (G_VALUE_HOLDS_STRING(&value) || gst_value_deserialize(&value, text)),
          "the URI has no valid value for ", name);
  if (G_VALUE_HOLDS_STRING(&value)) g_value_set_string(&value, text);
  require(!g_param_value_validate(spec, &value), "the URI's ", name, " is out of range");
  g_object_set_property(element, name, &value);
}

}  // namespace

void Properties::install(GObjectClass* klass) {
  const auto flags = static_cast<GParamFlags>(G_PARAM_READWRITE | GST_PARAM_MUTABLE_READY);
  const auto add = [&](Property id, GParamSpec* spec) { g_object_class_install_property(klass, id, spec); };
  const auto text = [&](Property id, const char* name, const char* blurb) {
    add(id, g_param_spec_string(name, name, blurb, nullptr, flags));
  };
  const auto count = [&](Property id, const char* name, const char* blurb) {
    add(id, g_param_spec_int64(name, name, blurb, 0, G_MAXINT64, 0, flags));
  };
  text(kLocation, "location", "A package's folder, a composition playlist, or one MXF track file");
  text(kSearchPath, "search-path", "Other packages that hold assets, with colons between them");
  text(kPlaylist, "playlist", "The id, title or file name of the playlist to play; the first if not set");
  text(kKeyFile, "key-file", "A file with a key id and a content key on each line");
  text(kKey, "key", "A content key, as 32 hexadecimal digits. It cannot be read back");
  add(kPlaylists,
      gst_param_spec_array(
          "playlists", "playlists", "The id and title of each playlist at the location",
          g_param_spec_boxed("entry", "entry", "A playlist", GST_TYPE_STRUCTURE, G_PARAM_READABLE),
          G_PARAM_READABLE));
  add(kEye, g_param_spec_enum("eye", "eye", "Which view of a stereoscopic picture to play",
                              g_enum_register_static("CudaJ2kEye", kEyes.data()), 0, flags));
  add(kSoundTrack, g_param_spec_int("sound-track", "sound-track",
                                    "Which sound track of an IMF playlist or an MXF file to play, from 0", 0,
                                    G_MAXINT, 0, flags));
  add(kAllChannels,
      g_param_spec_boolean("all-channels", "all-channels",
                           "Also give the sound channels that feed no loudspeaker. None then has a position",
                           FALSE, flags));
  count(kFirstFrame, "first-frame", "The first frame to play, counted from 0");
  count(kFrameCount, "frame-count", "How many frames to play; 0 takes the rest");
}

void Properties::set(guint id, const GValue* value) {
  const std::scoped_lock lock(mutex_);
  if (id <= kKey)
    choices_.*kTexts[id - kLocation] = g_value_get_string(value) != nullptr ? g_value_get_string(value) : "";
  if (id == kEye) choices_.eye = static_cast<Eye>(g_value_get_enum(value));
  if (id == kSoundTrack) choices_.sound_track = g_value_get_int(value);
  if (id == kAllChannels) choices_.all_channels = g_value_get_boolean(value);
  if (id == kFirstFrame) choices_.first_frame = g_value_get_int64(value);
  if (id == kFrameCount) choices_.frame_count = g_value_get_int64(value);
}

void Properties::get(guint id, GValue* value) const {
  const Choices now = choices();
  // The key stays empty, or every dump of the pipeline would hold it.
  if (id < kKey && !(now.*kTexts[id - kLocation]).empty())
    g_value_set_string(value, (now.*kTexts[id - kLocation]).c_str());
  if (id == kPlaylists) list_playlists(now, value);
  if (id == kEye) g_value_set_enum(value, static_cast<int>(now.eye));
  if (id == kSoundTrack) g_value_set_int(value, now.sound_track);
  if (id == kAllChannels) g_value_set_boolean(value, now.all_channels);
  if (id == kFirstFrame) g_value_set_int64(value, now.first_frame);
  if (id == kFrameCount) g_value_set_int64(value, now.frame_count);
}

Choices Properties::choices() const {
  const std::scoped_lock lock(mutex_);
  return choices_;
}

void apply_uri(GObject* element, const char* text) {
  g_autoptr(GstUri) uri = gst_uri_from_string(text);
  require(uri != nullptr && gst_uri_get_host(uri) == nullptr, "the URI must have the form dcp:///path");
  g_autofree char* path = gst_uri_get_path(uri);
  set_from_text(element, "location", path);
  g_autoptr(GList) names = gst_uri_get_query_keys(uri);
  for (const GList* name = names; name != nullptr; name = name->next)
    set_from_text(element, static_cast<const char*>(name->data),
                  gst_uri_get_query_value(uri, static_cast<const char*>(name->data)));
}

}  // namespace cudaj2k::cinema
