// A GstBaseSrc for one stream, which gives it a thread of its own, seeks and queries.
#pragma once

#include "cinema/streams.h"
#include "cuda/device/meter.h"

namespace cudaj2k::cinema {

/// Floating.
GstElement* new_stream_source(std::unique_ptr<Stream> stream, Meter& meter);

}  // namespace cudaj2k::cinema
