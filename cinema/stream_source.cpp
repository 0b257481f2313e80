#include "cinema/stream_source.h"

#include <gst/base/gstbasesrc.h>

#include "gst/callbacks.h"

namespace cudaj2k::cinema {
namespace {

struct CudaJ2kCinemaStream {
  GstBaseSrc parent;
  Stream* stream;
  Meter* meter;
  GstCaps* first_caps;
};

using CudaJ2kCinemaStreamClass = GstBaseSrcClass;
G_DEFINE_TYPE(CudaJ2kCinemaStream, stream_source, GST_TYPE_BASE_SRC)

CudaJ2kCinemaStream& self_of(void* source) { return *static_cast<CudaJ2kCinemaStream*>(source); }

int64_t time_of(const Composition& composition, int64_t frame) {
  return rescaled(frame, composition.frame_rate, kNanoseconds);
}

/// The frame that is showing. People round times down, so one that is just short of a frame counts as that.
int64_t frame_at(const Composition& composition, GstClockTime time) {
  const Fraction rate = composition.frame_rate;
  const GstClockTime slack = std::min<GstClockTime>(GST_MSECOND, frame_period(rate) / 2);
  if (time >= static_cast<GstClockTime>(time_of(composition, composition.frame_count)))
    return composition.frame_count;
  return static_cast<int64_t>(
      gst_util_uint64_scale(time + slack, rate.numerator, GST_SECOND * rate.denominator));
}

/// Both ends move to the start of their frames, so that ranges that meet share nothing and skip nothing.
gboolean do_seek(GstBaseSrc* source, GstSegment* segment) {
  Stream& stream = *self_of(source).stream;
  const Composition& composition = stream.composition();
  const int64_t first = frame_at(composition, segment->position);
  const int64_t end = frame_at(composition, segment->stop);
  stream.select(first, end);
  segment->duration = time_of(composition, composition.frame_count);
  segment->start = segment->position = segment->time = time_of(composition, first);
  segment->offset = 0;
  if (GST_CLOCK_TIME_IS_VALID(segment->stop)) segment->stop = time_of(composition, end);
  return TRUE;
}

Ref<GstCaps> current_caps(GstBaseSrc* source) {
  GstCaps* caps = gst_pad_get_current_caps(source->srcpad);
  return Ref<GstCaps>(caps != nullptr ? caps : gst_caps_ref(self_of(source).first_caps));
}

GstFlowReturn send(GstBaseSrc* source, Stream::Step step, GstBuffer** buffer) {
  if (!gst_base_src_set_caps(source, step.caps))
    return GST_PAD_IS_FLUSHING(source->srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
  if (step.buffers.size() == 1) {
    *buffer = step.buffers[0].release();
    return GST_FLOW_OK;
  }
  // Two eyes go together, or the base class would stop after the first of the last frame.
  GstBufferList* list = gst_buffer_list_new();
  for (Ref<GstBuffer>& eye : step.buffers) gst_buffer_list_add(list, eye.release());
  gst_base_src_submit_buffer_list(source, list);
  return GST_FLOW_OK;
}

Stream::Step metered_step(Stream& stream, Meter& meter) {
  PhaseClock clock(meter);
  clock.enter(Phase::parse);
  Stream::Step step = stream.step();
  clock.enter(Phase::none);
  if (step.buffers.empty()) {
    meter.count_error();
  } else if (gst_structure_has_name(gst_caps_get_structure(step.caps, 0), "image/x-jpc")) {
    meter.count_frame();
  }
  return step;
}

GstFlowReturn create(GstBaseSrc* source, guint64 /*offset*/, guint /*size*/, GstBuffer** buffer) {
  return guarded(source, GST_FLOW_ERROR, [&] {
    for (Stream& stream = *self_of(source).stream; !stream.at_end();) {
      Stream::Step step = metered_step(stream, *self_of(source).meter);
      if (!step.buffers.empty()) return send(source, std::move(step), buffer);
      GST_ELEMENT_WARNING(source, STREAM, DEMUX, ("A frame is left out, as its track file is damaged there"),
                          (nullptr));
    }
    return GST_FLOW_EOS;
  });
}

/// The base class also uses it for seeks and queries that count in frames.
gboolean query(GstBaseSrc* source, GstQuery* asked) {
  GstFormat from = GST_FORMAT_UNDEFINED;
  GstFormat to = GST_FORMAT_UNDEFINED;
  gint64 value = 0;
  if (GST_QUERY_TYPE(asked) == GST_QUERY_CONVERT) gst_query_parse_convert(asked, &from, &value, &to, nullptr);
  const Composition& composition = self_of(source).stream->composition();
  if (from == GST_FORMAT_DEFAULT && to == GST_FORMAT_TIME) {
    gst_query_set_convert(asked, from, value, to, value < 0 ? -1 : time_of(composition, value));
  } else if (from == GST_FORMAT_TIME && to == GST_FORMAT_DEFAULT) {
    gst_query_set_convert(asked, from, value, to, value < 0 ? -1 : frame_at(composition, value));
  } else {
    return static_cast<GstBaseSrcClass*>(stream_source_parent_class)->query(source, asked);
  }
  return TRUE;
}

void finalize(GObject* object) {
  delete self_of(object).stream;
  gst_clear_caps(&self_of(object).first_caps);
  G_OBJECT_CLASS(stream_source_parent_class)->finalize(object);
}

void stream_source_class_init(CudaJ2kCinemaStreamClass* klass) {
  gst_element_class_add_pad_template(GST_ELEMENT_CLASS(klass),
                                     gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_CAPS_ANY));
  G_OBJECT_CLASS(klass)->finalize = finalize;
  klass->is_seekable = [](GstBaseSrc*) -> gboolean { return TRUE; };
  klass->get_caps = [](GstBaseSrc* source, GstCaps* filter) {
    return filtered(current_caps(source), filter).release();
  };
  klass->negotiate = [](GstBaseSrc* source) {
    return gst_base_src_set_caps(source, current_caps(source).get());
  };
  klass->do_seek = do_seek;
  klass->create = create;
  klass->query = query;
}

void stream_source_init(CudaJ2kCinemaStream* self) {
  gst_base_src_set_format(&self->parent, GST_FORMAT_TIME);
  gst_base_src_set_automatic_eos(&self->parent, FALSE);
}

}  // namespace

GstElement* new_stream_source(std::unique_ptr<Stream> stream, Meter& meter) {
  Ref<GstCaps> caps = stream->first_caps();
  void* source = g_object_new(stream_source_get_type(), nullptr);
  self_of(source).stream = stream.release();
  self_of(source).meter = &meter;
  self_of(source).first_caps = caps.release();
  return GST_ELEMENT(source);
}

}  // namespace cudaj2k::cinema
