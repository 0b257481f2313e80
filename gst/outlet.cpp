#include "gst/outlet.h"

namespace cudaj2k {

void Outlet::check_change(GstCaps* caps) {
  if (patience_.drops_frame_with(caps, pad_))
    throw Error(Fault::unsupported, "downstream refuses its format");
}

bool Outlet::set_caps(GstCaps* caps) {
  const Ref<GstCaps> current(gst_pad_get_current_caps(pad_));
  if ((current && gst_caps_is_equal(current.get(), caps)) || gst_pad_set_caps(pad_, caps)) return true;
  flow_.note_refusal(pad_);
  return false;
}

void Outlet::push(Ref<GstBuffer> buffer) {
  push_waiting_events();
  if (std::exchange(follows_gap_, false)) GST_BUFFER_FLAG_SET(buffer.get(), GST_BUFFER_FLAG_DISCONT);
  pushed_any_ = true;
  flow_.note(gst_pad_push(pad_, buffer.release()));
}

bool Outlet::push_event(GstEvent* event) {
  const GstEventType type = GST_EVENT_TYPE(event);
  if (type > GST_EVENT_CAPS && type != GST_EVENT_EOS && !gst_pad_has_current_caps(pad_)) {
    waiting_.emplace_back(event);
    return true;
  }
  if (type > GST_EVENT_CAPS) push_waiting_events();
  return gst_pad_push_event(pad_, event);
}

void Outlet::push_waiting_events() {
  for (Ref<GstEvent>& event : std::exchange(waiting_, {})) gst_pad_push_event(pad_, event.release());
}

void Outlet::report(uint64_t frame, const Error& error) {
  meter_.count_error();
  if (error.fault() == Fault::damaged || error.fault() == Fault::unsupported ||
      (error.fault() == Fault::memory && !patience_.runs_out())) {
    drop(frame, error);
  } else if (flow_.note_error()) {
    GST_ELEMENT_ERROR(element_, STREAM, FAILED, ("Frames cannot be %s: %s", done_, error.what()), (nullptr));
  }
}

void Outlet::note_success() {
  meter_.count_frame();
  patience_.renew();
}

void Outlet::drop(uint64_t frame, const Error& error) {
  last_failure_ = error;
  follows_gap_ = true;
  GST_ELEMENT_WARNING(element_, STREAM, DECODE,
                      ("Frame %" G_GUINT64_FORMAT " is dropped: %s", frame, error.what()), (nullptr));
}

void Outlet::end_stream(const char* advice) {
  flow_.report_at_end(element_);
  if (!pushed_any_ && last_failure_ && flow_.is_ok())
    GST_ELEMENT_ERROR(element_, STREAM, DECODE,
                      ("No frame could be %s: %s%s", done_, last_failure_->what(),
                       last_failure_->fault() == Fault::damaged ? advice : ""),
                      (nullptr));
}

void Outlet::flush() {
  std::erase_if(waiting_, [](const Ref<GstEvent>& event) {
    return !GST_EVENT_IS_STICKY(event.get()) || GST_EVENT_TYPE(event.get()) == GST_EVENT_SEGMENT;
  });
  flow_.clear();
}

}  // namespace cudaj2k
