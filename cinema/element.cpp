// cinemasrc, and the plugin that holds it alone, so that nothing else needs FFmpeg.
#include <cstring>

#include "cinema/outputs.h"
#include "cinema/properties.h"
#include "gst/callbacks.h"
#include "gst/stats.h"

GST_DEBUG_CATEGORY(cudaj2k_debug);

namespace cudaj2k::cinema {
namespace {

constexpr guint kStats = 64;  // Beyond the ids of Properties.

struct State {
  Meter meter;
  Properties properties;
  std::optional<Outputs> outputs;
};

struct CudaJ2kCinemaSrc {
  GstBin parent;
  State* state;
};

State& state_of(void* element) { return *static_cast<CudaJ2kCinemaSrc*>(element)->state; }

gchar* get_uri(GstURIHandler* element) {
  const std::string location = state_of(element).properties.choices().location;
  g_autofree char* file = location.empty() ? nullptr : gst_filename_to_uri(location.c_str(), nullptr);
  return file != nullptr ? g_strconcat("cinema", std::strchr(file, ':'), nullptr) : nullptr;
}

gboolean set_uri(GstURIHandler* element, const gchar* uri, GError** error) noexcept try {
  apply_uri(G_OBJECT(element), uri);
  return TRUE;
} catch (const std::exception& failure) {
  g_set_error_literal(error, GST_URI_ERROR, GST_URI_ERROR_BAD_URI, failure.what());
  return FALSE;
}

void init_uri_handler(GstURIHandlerInterface* handler) {
  static constexpr std::array<const gchar*, 4> kSchemes = {"cinema", "dcp", "imf"};
  handler->get_type = [](GType) { return GST_URI_SRC; };
  handler->get_protocols = [](GType) { return kSchemes.data(); };
  handler->get_uri = get_uri;
  handler->set_uri = set_uri;
}

using CudaJ2kCinemaSrcClass = GstBinClass;
G_DEFINE_TYPE_WITH_CODE(CudaJ2kCinemaSrc, cinema_source, GST_TYPE_BIN,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_URI_HANDLER, init_uri_handler))

bool open(GstElement* element) {
  const Choices choices = state_of(element).properties.choices();
  try {
    const auto composition = std::make_shared<Composition>(choices);
    for (const std::string& warning : composition->warnings)
      GST_ELEMENT_WARNING(element, STREAM, DEMUX, ("%s", warning.c_str()), (nullptr));
    state_of(element).outputs.emplace(GST_BIN(element), composition, choices.eye, state_of(element).meter);
    return true;
  } catch (const std::exception& error) {
    g_autofree char* cause = g_utf8_make_valid(error.what(), -1);
    GST_ELEMENT_ERROR(element, RESOURCE, OPEN_READ, ("Cannot play: %s", cause), (nullptr));
    return false;
  }
}

GstStateChangeReturn change_state(GstElement* element, GstStateChange change) {
  const bool starts = change == GST_STATE_CHANGE_READY_TO_PAUSED;
  if (starts && !open(element)) return GST_STATE_CHANGE_FAILURE;
  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS(cinema_source_parent_class)->change_state(element, change);
  if (change == GST_STATE_CHANGE_PAUSED_TO_READY || (starts && result == GST_STATE_CHANGE_FAILURE))
    state_of(element).outputs.reset();
  return result;
}

void cinema_source_class_init(CudaJ2kCinemaSrcClass* klass) {
  GObjectClass* object = G_OBJECT_CLASS(klass);
  object->set_property = [](GObject* self, guint id, const GValue* value, GParamSpec*) {
    state_of(self).properties.set(id, value);
  };
  object->get_property = [](GObject* self, guint id, GValue* value, GParamSpec*) {
    if (id == kStats) g_value_take_boxed(value, basic_stats(state_of(self).meter.statistics()));
    state_of(self).properties.get(id, value);
  };
  object->finalize = [](GObject* self) {
    delete &state_of(self);
    G_OBJECT_CLASS(cinema_source_parent_class)->finalize(self);
  };
  Properties::install(object);
  install_stats(object, kStats,
                "Frames of the picture, errors, and the seconds spent on reading picture and sound");
  GstElementClass* element = GST_ELEMENT_CLASS(klass);
  element->change_state = change_state;
  gst_element_class_set_static_metadata(
      element, "Cinema package source", "Source/File/Demuxer",
      "Reads the picture and sound of a DCP, an IMF package or an MXF track", "The cudaj2k authors");
  for (const auto& [name, caps] :
       {std::pair{"video", "image/x-jpc"}, {"audio", "audio/x-raw,format={S24LE,S16LE},layout=interleaved"}})
    gst_element_class_add_pad_template(element,
                                       gst_pad_template_new(name, GST_PAD_SRC, GST_PAD_SOMETIMES,
                                                            Ref<GstCaps>(gst_caps_from_string(caps)).get()));
}

void cinema_source_init(CudaJ2kCinemaSrc* self) {
  self->state = new State;
  self->state->meter.time_phases(true);
  gst_bin_set_suppressed_flags(&self->parent, GST_ELEMENT_FLAG_SOURCE);
  GST_OBJECT_FLAG_SET(self, GST_ELEMENT_FLAG_SOURCE);
}

gboolean init_plugin(GstPlugin* plugin) {
  GST_DEBUG_CATEGORY_INIT(cudaj2k_debug, "cinemasrc", 0, "DCP and IMF packages");
  return gst_element_register(plugin, "cinemasrc", GST_RANK_PRIMARY, cinema_source_get_type());
}

}  // namespace
}  // namespace cudaj2k::cinema

#define PACKAGE "cudaj2k"
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, cudaj2kcinema, "DCP and IMF packages",
                  cudaj2k::cinema::init_plugin, CUDAJ2K_VERSION, "MIT/X11", PACKAGE, "Unknown package origin")
