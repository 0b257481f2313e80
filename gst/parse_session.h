// What htj2kparse does between start and stop.
#pragma once

#include <gst/base/gstbaseparse.h>

#include "cuda/codestream/framing.h"
#include "cuda/device/meter.h"
#include "gst/coded_caps.h"
#include "gst/format_guard.h"
#include "gst/handles.h"
#include "gst/orientation.h"
#include "gst/patience.h"

namespace cudaj2k {

struct FrameRate {
  int frames = 24;
  int seconds = 1;
};

class ParseSession {
 public:
  /// `default_rate` is for input that has neither a frame rate nor timestamps.
  ParseSession(GstBaseParse* element, FrameRate default_rate, Meter& meter)
      : element_(element), default_rate_(default_rate), meter_(meter) {}

  /// They hold from the next frame that starts: one whose end is not yet seen came under the old caps.
  void set_input(GstCaps* caps) { next_caps_.reset(gst_caps_ref(caps)); }

  /// For each event from upstream. Returns false for one that is to be dropped.
  bool note_event(GstEvent* event);

  GstFlowReturn handle(GstBaseParseFrame* frame, int& skip);

 private:
  using Description = FrameDescription;

  void ask_for_input_caps();
  void begin_frame();
  size_t bytes_before_frame(Bytes data);
  FrameScanner::Answer scan_frame(Bytes data);
  bool awaits_second_field(Bytes data, size_t size);
  FrameScanner::Answer scan(Bytes data);
  void finish(GstBaseParseFrame* frame, Bytes bytes);
  void tag_orientation();
  void drop(GstBaseParseFrame* frame);
  void follow_gap(GstBuffer* buffer);
  bool negotiate(const std::optional<Description>& description);

  void set_rate(GstCaps* caps);
  void rewrap(GstBaseParseFrame* frame, Bytes bytes, const Description& description) const;
  void append_rewrapped(GstBaseParseFrame* frame, size_t offset, Bytes bytes,
                        const Description& description) const;

  GstBaseParse* element_;
  FrameRate default_rate_;
  Meter& meter_;
  PhaseClock clock_{meter_};
  Ref<GstCaps> next_caps_;
  Ref<GstCaps> input_caps_;
  Label label_;
  bool framed_ = false;      ///< Upstream says that each buffer is a frame.
  bool timed_ = false;       ///< Upstream keeps time, as demuxers and depayloaders do.
  bool in_segment_ = false;  ///< One has come since the last flush.
  bool stream_is_new_ = false;
  FrameScanner scanner_;
  size_t seen_ = 0;               ///< Of the unfinished frame, at the last look.
  size_t first_field_bytes_ = 0;  ///< While its second is awaited.
  bool buffer_has_trailer_ = false;
  bool lost_data_ = false;
  Header header_;
  FormatGuard<Description> guard_;
  Orientation orientation_;
  Patience patience_;
  int dropped_ = 0;  ///< Since the last frame that went on.
  GstClockTime dropped_time_ = GST_CLOCK_TIME_NONE;
  bool negotiated_ = false;
  std::optional<Description> described_;
  Wrapping output_wrapping_ = Wrapping::none;
};

}  // namespace cudaj2k
