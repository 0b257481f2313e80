#include "cinema/outputs.h"

#include <gst/base/gstbasesrc.h>

#include <utility>

#include "cinema/players.h"
#include "cinema/stream_source.h"

namespace cudaj2k::cinema {
namespace {

Outputs& outputs_of(void* ghost_pad) {
  return *static_cast<Outputs*>(gst_pad_get_element_private(GST_PAD(ghost_pad)));
}

bool is_past_stop(GstElement* source, GstFormat format, gint64 place) {
  const Ref<GstQuery> segment(gst_query_new_segment(GST_FORMAT_TIME));
  gint64 stop = -1;
  if (gst_element_query(source, segment.get()))
    gst_query_parse_segment(segment.get(), nullptr, nullptr, nullptr, &stop);
  return stop >= 0 && gst_element_query_convert(source, format, place, GST_FORMAT_TIME, &place) &&
         place > stop;
}

void send_title(GstElement* source, const std::string& title) {
  if (title.empty()) return;
  GstTagList* tags = gst_tag_list_new(GST_TAG_TITLE, title.c_str(), nullptr);
  gst_tag_list_set_scope(tags, GST_TAG_SCOPE_GLOBAL);
  gst_element_send_event(source, gst_event_new_tag(tags));
}

}  // namespace

Outputs::Outputs(GstBin* bin, const std::shared_ptr<Composition>& composition, Eye eye, Meter& meter)
    : bin_(bin), meter_(meter) {
  std::unique_ptr<Stream> picture =
      composition->picture.length() > 0 ? picture_stream(composition, eye) : nullptr;
  std::unique_ptr<Stream> sound = composition->sound.length() > 0 ? sound_stream(composition) : nullptr;
  if (picture) make(outputs_[kPicture], GST_STREAM_TYPE_VIDEO, std::move(picture));
  if (sound) make(outputs_[kSound], GST_STREAM_TYPE_AUDIO, std::move(sound));
  for (Output& output : outputs_) {
    output.unwanted = output.pad == nullptr;
    if (output.pad == nullptr) continue;
    send_title(output.source, composition->title);
    gst_element_add_pad(GST_ELEMENT(bin), output.pad);
  }
  gst_element_no_more_pads(GST_ELEMENT(bin));
}

Outputs::~Outputs() {
  for (const Output& output : outputs_) {
    if (output.pad == nullptr) continue;
    gst_element_set_state(output.source, GST_STATE_NULL);
    gst_element_remove_pad(GST_ELEMENT(bin_), output.pad);
    gst_bin_remove(bin_, output.source);
  }
}

void Outputs::make(Output& output, GstStreamType type, std::unique_ptr<Stream> stream) {
  const char* name = gst_stream_type_get_name(type);
  output.stream = stream.get();
  output.description = gst_stream_new(nullptr, stream->first_caps().get(), type, GST_STREAM_FLAG_SELECT);
  gst_stream_collection_add_stream(collection_.get(), output.description);
  output.source = new_stream_source(std::move(stream), meter_);
  gst_object_set_name(GST_OBJECT(output.source), name);
  gst_bin_add(bin_, output.source);
  wait_for_player(output.source);
  output.pad = gst_ghost_pad_new_from_template(name, GST_BASE_SRC_PAD(output.source),
                                               gst_element_get_pad_template(GST_ELEMENT(bin_), name));
  gst_pad_set_element_private(output.pad, this);
  gst_pad_set_event_function(output.pad, [](GstPad* pad, GstObject* parent, GstEvent* event) -> gboolean {
    return GST_EVENT_TYPE(event) == GST_EVENT_SEEK ? outputs_of(pad).seek(event)
                                                   : gst_pad_event_default(pad, parent, event);
  });
  const Ref<GstPad> inner(GST_PAD(gst_proxy_pad_get_internal(GST_PROXY_PAD(output.pad))));
  gst_pad_set_event_function(inner.get(), [](GstPad* pad, GstObject* ghost, GstEvent* event) -> gboolean {
    outputs_of(ghost).flush_sound_with_picture(ghost, event);
    if (GST_EVENT_TYPE(event) != GST_EVENT_STREAM_START) return gst_pad_event_default(pad, ghost, event);
    gst_event_unref(event);
    return outputs_of(ghost).start_stream(GST_PAD(ghost));
  });
  gst_pad_set_chain_function(inner.get(), [](GstPad* pad, GstObject* ghost, GstBuffer* buffer) {
    return outputs_of(ghost).combine(ghost, gst_proxy_pad_chain_default(pad, ghost, buffer));
  });
  gst_pad_set_chain_list_function(inner.get(), [](GstPad* pad, GstObject* ghost, GstBufferList* list) {
    return outputs_of(ghost).combine(ghost, gst_proxy_pad_chain_list_default(pad, ghost, list));
  });
}

/// A seek moves both streams, whether it comes through one pad or through each.
bool Outputs::seek(GstEvent* event) {
  const Ref<GstEvent> owned(event);
  const std::scoped_lock lock(seeking_);
  if (std::exchange(last_seek_, gst_event_get_seqnum(event)) == gst_event_get_seqnum(event))
    return last_seek_worked_;
  const Ref<GstEvent> definite = for_both(event);
  last_seek_worked_ = definite != nullptr;
  sources_are_seeking_ = true;
  for (const Output& output : outputs_) {
    if (definite && output.source != nullptr &&
        !gst_element_send_event(output.source, gst_event_ref(definite.get())))
      last_seek_worked_ = false;
  }
  sources_are_seeking_ = false;
  return last_seek_worked_;
}

/// Each source has read ahead by its own amount, so a seek must not depend on where they are. Null for one
/// that would, or that cannot be done.
Ref<GstEvent> Outputs::for_both(GstEvent* seek) const {
  gdouble rate = 0;
  GstFormat format = GST_FORMAT_UNDEFINED;
  GstSeekFlags flags = GST_SEEK_FLAG_NONE;
  GstSeekType start_type = GST_SEEK_TYPE_NONE;
  GstSeekType stop_type = GST_SEEK_TYPE_NONE;
  gint64 start = 0;
  gint64 stop = 0;
  gst_event_parse_seek(seek, &rate, &format, &flags, &start_type, &start, &stop_type, &stop);
  const auto is_wanted = [](const Output& output) { return !output.unwanted; };
  const auto has_ended = [](const Output& output) { return output.stream->at_end(); };
  const bool would_drift = (flags & GST_SEEK_FLAG_FLUSH) == 0 && std::ranges::all_of(outputs_, is_wanted) &&
                           !std::ranges::all_of(outputs_, has_ended);
  if (rate < 0 || would_drift) return nullptr;
  const bool sound_leads = outputs_[kPicture].unwanted && outputs_[kSound].source != nullptr;
  GstElement* leader = outputs_[sound_leads ? kSound : kPicture].source;
  if (start_type == GST_SEEK_TYPE_NONE && gst_element_query_position(leader, format, &start))
    start_type = GST_SEEK_TYPE_SET;
  if (stop_type == GST_SEEK_TYPE_NONE && is_past_stop(leader, format, start))
    std::tie(stop_type, stop) = std::pair(GST_SEEK_TYPE_SET, -1);
  Ref<GstEvent> definite(gst_event_new_seek(rate, format, flags, start_type, start, stop_type, stop));
  if (definite) gst_event_set_seqnum(definite.get(), gst_event_get_seqnum(seek));
  return definite;
}

/// A stream that nothing takes just ends, unless that goes for both.
GstFlowReturn Outputs::combine(GstObject* pad, GstFlowReturn flow) {
  const int own = GST_PAD(pad) == outputs_[kPicture].pad ? kPicture : kSound;
  const int other = own == kPicture ? kSound : kPicture;
  outputs_[own].unwanted = flow == GST_FLOW_NOT_LINKED;
  return flow == GST_FLOW_NOT_LINKED && !outputs_[other].unwanted ? GST_FLOW_EOS : flow;
}

/// The sources seek one after the other. A player would start again on the new picture, and the old sound.
/// Only within seek() is the sound sure to follow, and end this flush.
void Outputs::flush_sound_with_picture(GstObject* pad, GstEvent* event) const {
  if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_START && sources_are_seeking_ &&
      GST_PAD(pad) == outputs_[kPicture].pad && outputs_[kSound].source != nullptr)
    gst_pad_push_event(GST_BASE_SRC_PAD(outputs_[kSound].source), gst_event_ref(event));
}

/// Players keep together the streams that start in one group.
bool Outputs::start_stream(GstPad* pad) const {
  GstStream* stream = outputs_[pad == outputs_[kPicture].pad ? kPicture : kSound].description;
  GstEvent* start = gst_event_new_stream_start(gst_stream_get_stream_id(stream));
  gst_event_set_group_id(start, group_);
  if (!needs_stream_collection(GST_ELEMENT(bin_))) return gst_pad_push_event(pad, start);
  gst_event_set_stream(start, stream);  // decodebin3 aborts on one that is in no collection.
  return gst_pad_push_event(pad, start) &&
         gst_pad_push_event(pad, gst_event_new_stream_collection(collection_.get()));
}

}  // namespace cudaj2k::cinema
