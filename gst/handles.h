// Owning pointers for GStreamer's reference-counted types.
#pragma once

#include <gst/gst.h>
#include <gst/video/video.h>

#include <cstdint>
#include <memory>

namespace cudaj2k {

struct GstUnref {
  void operator()(GstCaps* caps) const { gst_caps_unref(caps); }
  void operator()(GstBuffer* buffer) const { gst_buffer_unref(buffer); }
  void operator()(GstStructure* structure) const { gst_structure_free(structure); }
  void operator()(GstEvent* event) const { gst_event_unref(event); }
  void operator()(GstTagList* tags) const { gst_tag_list_unref(tags); }
  void operator()(GstQuery* query) const { gst_query_unref(query); }
  void operator()(GstMessage* message) const { gst_message_unref(message); }
  void operator()(GstSample* sample) const { gst_sample_unref(sample); }
  void operator()(GstVideoCodecState* state) const { gst_video_codec_state_unref(state); }
  void operator()(void* object) const { gst_object_unref(object); }
};

template <class T>
using Ref = std::unique_ptr<T, GstUnref>;

/// A buffer's bytes, for as long as this lives. The buffer has to outlive it.
class Mapping {
 public:
  Mapping(GstBuffer* buffer, GstMapFlags flags)
      : buffer_(gst_buffer_map(buffer, &info_, flags) ? buffer : nullptr) {}
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  ~Mapping() {
    if (buffer_ != nullptr) gst_buffer_unmap(buffer_, &info_);
  }

  explicit operator bool() const { return buffer_ != nullptr; }
  uint8_t* data() const { return info_.data; }
  size_t size() const { return info_.size; }
  GstMemory* memory() const { return info_.memory; }

 private:
  GstMapInfo info_{};
  GstBuffer* buffer_;
};

}  // namespace cudaj2k
