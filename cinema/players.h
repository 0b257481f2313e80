// What playbin3 needs from a source that has several pads and is ready at once.
#pragma once

#include <gst/gst.h>

namespace cudaj2k::cinema {

/// playbin3 starts its source before its decoders. A stream that is ready in between meets a flushing pad,
/// and stops for good with no message. So within a urisourcebin, data waits until the pipeline's change of
/// state returns.
void wait_for_player(GstElement* source);

/// playbin3 starts on the first stream, and can stall over the second, unless a collection names both.
/// Elsewhere one does harm: uridecodebin3 then fails if the sound is not linked.
bool needs_stream_collection(GstElement* source);

}  // namespace cudaj2k::cinema
