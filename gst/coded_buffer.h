// The buffer for a frame whose size only the engine's worker learns.
#pragma once

#include <optional>

#include "cuda/codestream/bytes.h"
#include "gst/handles.h"

namespace cudaj2k {

class CodedBuffer {
 public:
  uint8_t* allocate(GstAllocator* allocator, size_t size) {
    mapping_.reset();
    buffer_.reset(gst_buffer_new_allocate(allocator, size, nullptr));
    if (!buffer_) throw Error(Fault::memory, "there is no memory for a frame of ", size, " bytes");
    return mapping_.emplace(buffer_.get(), GST_MAP_WRITE).data();
  }

  Bytes bytes() const { return mapping_ ? Bytes(mapping_->data(), mapping_->size()) : Bytes(); }

  Ref<GstBuffer> take() {
    mapping_.reset();
    return std::move(buffer_);
  }

 private:
  Ref<GstBuffer> buffer_;
  std::optional<Mapping> mapping_;
};

}  // namespace cudaj2k
