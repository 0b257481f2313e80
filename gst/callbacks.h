// Helpers for code that GStreamer calls.
#pragma once

#include <gst/video/gstvideodecoder.h>

#include <exception>

#include "gst/plugin.h"

namespace cudaj2k {

/// No exception may cross a C callback: one becomes an error on the bus, and the result `on_failure`.
template <class Result, class Body>
Result guarded(void* element, Result on_failure, const Body& body) noexcept {
  try {
    return body();
  } catch (const std::exception& error) {
    GST_ELEMENT_ERROR(element, RESOURCE, FAILED, ("%s", error.what()), (nullptr));
    return on_failure;
  }
}

class StreamLock {
 public:
  explicit StreamLock(GstVideoDecoder* element) : element_(element) {
    GST_VIDEO_DECODER_STREAM_LOCK(element_);
  }
  StreamLock(const StreamLock&) = delete;
  StreamLock& operator=(const StreamLock&) = delete;
  ~StreamLock() { GST_VIDEO_DECODER_STREAM_UNLOCK(element_); }

 private:
  GstVideoDecoder* element_;
};

}  // namespace cudaj2k
