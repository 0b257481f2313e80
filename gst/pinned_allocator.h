// System memory that the GPU reads and writes at the full speed of the bus.
#pragma once

#include "cuda/device/device.h"
#include "gst/handles.h"

namespace cudaj2k {

Ref<GstAllocator> new_pinned_allocator(std::shared_ptr<Device> device);

bool is_pinned(GstMemory* memory);

}  // namespace cudaj2k
