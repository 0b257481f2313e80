// One frame that claims a huge or odd format may just be damaged. A few in a row mean that the stream cannot
// play.
#pragma once

#include <gst/gst.h>

namespace cudaj2k {

class Patience {
 public:
  /// Counts a failure.
  bool runs_out() { return ++failures_in_a_row_ > kMostFailuresInARow; }
  void renew() { failures_in_a_row_ = 0; }

  /// Whether to drop a frame rather than send its caps, which would stop the stream.
  bool drops_frame_with(GstCaps* caps, GstPad* source) {
    return !GST_PAD_IS_FLUSHING(source) && !gst_pad_peer_query_accept_caps(source, caps) && !runs_out();
  }

 private:
  static constexpr int kMostFailuresInARow = 3;

  int failures_in_a_row_ = 0;
};

}  // namespace cudaj2k
