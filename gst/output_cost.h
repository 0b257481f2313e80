// The memory that decoding a stream into a format takes.
#pragma once

#include "cuda/plan/cost.h"
#include "gst/output_format.h"

namespace cudaj2k {

/// Throws if the picture is past a limit.
FrameCost cost_of(const Header& header, const StreamFormat& stream, const Selection& selection,
                  const OutputFormat& format);

/// Of a picture in a pool. CUDA pads each row.
size_t pooled_bytes(const OutputFormat& format);

}  // namespace cudaj2k
