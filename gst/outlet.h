// What leaves a filter: buffers and events in order, and word of the frames that failed.
#pragma once

#include <optional>
#include <vector>

#include "cuda/codestream/error.h"
#include "cuda/device/meter.h"
#include "gst/handles.h"
#include "gst/held_flow.h"
#include "gst/patience.h"

namespace cudaj2k {

/// Every call needs the stream lock.
class Outlet {
 public:
  /// `done` says what is done to frames, as in "transcoded".
  Outlet(GstElement* element, GstPad* pad, Meter& meter, const char* done)
      : element_(element), pad_(pad), meter_(meter), done_(done) {}

  GstPad* pad() const { return pad_; }

  /// Throws if the frame with these caps is to be dropped.
  void check_change(GstCaps* caps);

  /// Returns false, and notes that for upstream, if downstream refuses.
  bool set_caps(GstCaps* caps);

  void push(Ref<GstBuffer> buffer);

  /// For an event that is in order with the frames, which may have to wait for caps. It takes the reference.
  bool push_event(GstEvent* event);

  /// A bad frame is dropped with a warning. What would fail for every frame stops the stream.
  void report(uint64_t frame, const Error& error);
  void note_success();

  GstFlowReturn take_flow() { return flow_.take(); }

  /// Before EOS. Fails if every frame did, with the `advice` if they seemed damaged.
  void end_stream(const char* advice = "");
  void flush();

 private:
  void drop(uint64_t frame, const Error& error);
  void push_waiting_events();

  GstElement* element_;
  GstPad* pad_;
  Meter& meter_;
  const char* done_;
  std::vector<Ref<GstEvent>> waiting_;
  HeldFlow flow_;
  Patience patience_;
  bool pushed_any_ = false;
  bool follows_gap_ = false;
  std::optional<Error> last_failure_;
};

}  // namespace cudaj2k
