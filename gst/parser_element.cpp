// htj2kparse: the GObject around a ParseSession.
#include <utility>

#include "gst/callbacks.h"
#include "gst/parse_session.h"
#include "gst/plugin.h"
#include "gst/stats.h"

namespace cudaj2k {
namespace {

enum ParserProperty : uint8_t { kDefaultFramerate = 1, kStats };

struct Htj2kParse {
  GstBaseParse parent;
  FrameRate default_rate;
  Meter* meter;
  ParseSession* session;
};

struct Htj2kParseClass {
  GstBaseParseClass parent;
};

G_DEFINE_TYPE(Htj2kParse, parser, GST_TYPE_BASE_PARSE)

Htj2kParse& self_of(void* element) { return *static_cast<Htj2kParse*>(element); }

void set_property(GObject* object, guint /*id*/, const GValue* value, GParamSpec* /*spec*/) {
  self_of(object).default_rate = {gst_value_get_fraction_numerator(value),
                                  gst_value_get_fraction_denominator(value)};
}

void get_property(GObject* object, guint id, GValue* value, GParamSpec* /*spec*/) {
  if (id == kStats) g_value_take_boxed(value, basic_stats(self_of(object).meter->statistics()));
  if (id == kDefaultFramerate)
    gst_value_set_fraction(value, self_of(object).default_rate.frames, self_of(object).default_rate.seconds);
}

/// decodebin and parsebin plug every parser that takes the caps, one after the other, whatever their ranks.
/// So the bin that plugged us is told not to follow with jpeg2000parse, which would cut the frames again.
void keep_out_second_parser(GstElement* element) {
  const Ref<GstObject> bin = autoplugger_of(element);
  if (!bin) return;
  const auto select = +[](GstBin*, GstPad*, GstCaps* caps, GstElementFactory* factory, gpointer) -> int {
    enum : uint8_t { kTry = 0, kSkip = 2 };  // GstAutoplugSelectResult, which has no public header.
    const bool parsed = gst_structure_has_field(gst_caps_get_structure(caps, 0), "parsed");
    return parsed && g_str_equal(GST_OBJECT_NAME(factory), "jpeg2000parse") ? kSkip : kTry;
  };
  g_signal_connect_object(bin.get(), "autoplug-select", G_CALLBACK(select), element, GConnectFlags{});
}

gboolean start(GstBaseParse* element) {
  keep_out_second_parser(GST_ELEMENT(element));
  gst_base_parse_set_min_frame_size(element, kFrameStartBytes);
  return guarded(element, false, [&] {
    self_of(element).session =
        new ParseSession(element, self_of(element).default_rate, *self_of(element).meter);
    return true;
  });
}

gboolean stop(GstBaseParse* element) {
  delete std::exchange(self_of(element).session, nullptr);
  return TRUE;
}

gboolean set_sink_caps(GstBaseParse* element, GstCaps* caps) {
  self_of(element).session->set_input(caps);
  return TRUE;
}

/// Any wrapping can become any other, and upstream's fields are overruled, so downstream limits nothing.
GstCaps* get_sink_caps(GstBaseParse* element, GstCaps* filter) {
  return template_caps(element->sinkpad, filter);
}

gboolean sink_event(GstBaseParse* element, GstEvent* event) {
  if (!GST_EVENT_IS_SERIALIZED(event) || self_of(element).session->note_event(event))
    return GST_BASE_PARSE_CLASS(parser_parent_class)->sink_event(element, event);
  gst_event_unref(event);
  return TRUE;
}

GstFlowReturn handle_frame(GstBaseParse* element, GstBaseParseFrame* frame, gint* skip) {
  return guarded(element, GST_FLOW_ERROR, [&] { return self_of(element).session->handle(frame, *skip); });
}

void parser_class_init(Htj2kParseClass* klass) {
  GObjectClass* object = G_OBJECT_CLASS(klass);
  object->set_property = set_property;
  object->get_property = get_property;
  object->finalize = [](GObject* self) {
    delete self_of(self).meter;
    G_OBJECT_CLASS(parser_parent_class)->finalize(self);
  };
  install_stats(object, kStats, "Frames, errors, and the seconds spent on finding and describing frames");
  g_object_class_install_property(
      object, kDefaultFramerate,
      gst_param_spec_fraction("default-framerate", "Default frame rate",
                              "The frame rate for input that has neither one nor timestamps", 0, 1, G_MAXINT,
                              1, FrameRate().frames, FrameRate().seconds,
                              static_cast<GParamFlags>(G_PARAM_READWRITE | GST_PARAM_MUTABLE_READY)));

  GstElementClass* element = GST_ELEMENT_CLASS(klass);
  gst_element_class_set_static_metadata(
      element, "HTJ2K and JPEG 2000 parser", "Codec/Parser/Converter/Video/Image",
      "Finds, describes and rewraps JPEG 2000 frames", "The cudaj2k authors");
  const Ref<GstCaps> input(gst_caps_from_string(kCodedCaps));
  const Ref<GstCaps> output(gst_caps_copy(input.get()));
  gst_caps_set_simple(output.get(), "parsed", G_TYPE_BOOLEAN, TRUE, nullptr);
  add_pad_templates(element, input.get(), output.get());

  klass->parent.start = start;
  klass->parent.stop = stop;
  klass->parent.set_sink_caps = set_sink_caps;
  klass->parent.get_sink_caps = get_sink_caps;
  klass->parent.sink_event = sink_event;
  klass->parent.handle_frame = handle_frame;
}

void parser_init(Htj2kParse* self) {
  self->default_rate = {};
  self->meter = new Meter;
  self->meter->time_phases(true);
  GST_PAD_SET_ACCEPT_TEMPLATE(self->parent.sinkpad);
}

}  // namespace

// Above jpeg2000parse, which ends a frame at the first FF D9 anywhere.
bool register_parser(GstPlugin* plugin) {
  return gst_element_register(plugin, "htj2kparse", GST_RANK_PRIMARY + 2, parser_get_type());
}

}  // namespace cudaj2k
