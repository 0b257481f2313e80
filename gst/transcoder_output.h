// A transcoder's source pad: caps and tags that follow each frame.
#pragma once

#include "cuda/encode/coding.h"
#include "gst/coded_caps.h"
#include "gst/format_guard.h"
#include "gst/orientation.h"
#include "gst/outlet.h"

namespace cudaj2k {

class TranscoderOutput {
 public:
  explicit TranscoderOutput(Outlet& outlet) : outlet_(outlet) {}

  /// With no frame in flight.
  void set_input(GstCaps* caps);

  /// What downstream takes for a frame that would have `own`.
  Wrapping wrapping_for(Wrapping own);

  /// `jpeg` is how a JPEG picture was coded, or null. If downstream refuses the frame it throws, or returns
  /// false once that is to stop the stream.
  bool describe(Bytes frame, const std::shared_ptr<const encode::Coding>& jpeg, bool is_field);

  /// For an event that is in order with the frames. It takes the reference.
  bool push_event(GstEvent* event);

 private:
  void relabel(const BoxInfo& meaning, bool is_field);
  GstEvent* tag_event() const;
  bool negotiate(const FrameDescription& description);

  Outlet& outlet_;
  Ref<GstCaps> input_caps_{gst_caps_new_empty_simple("image/x-jpc")};
  Ref<GstCaps> labels_{gst_caps_ref(input_caps_.get())};  ///< The fields that frames do not give.
  Label label_;
  std::array<std::optional<Wrapping>, 4> wrappings_;
  std::shared_ptr<const encode::Coding> jpeg_;
  Header header_;
  std::optional<FrameDescription> described_;
  FormatGuard<FrameDescription> guard_;
  Ref<GstTagList> upstream_tags_;
  Orientation orientation_;
  bool orientation_changed_ = false;
};

}  // namespace cudaj2k
