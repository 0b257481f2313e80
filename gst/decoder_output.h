// The decoder's source side: caps, the buffer pool, and where in a buffer the picture goes.
#pragma once

#include "cuda/request.h"
#include "gst/backend.h"
#include "gst/formats.h"

namespace cudaj2k {

/// Every call needs the stream lock.
class DecoderOutput {
 public:
  DecoderOutput(GstVideoDecoder* element, const Backend& backend) : element_(element), backend_(backend) {}

  /// The stream that the caps were negotiated for, if they were.
  std::optional<StreamFormat> stream() const { return negotiated_ ? std::optional(stream_) : std::nullopt; }
  const OutputFormat& format() const { return format_; }
  const GstVideoInfo& info() const { return info_; }

  /// Asks downstream what it takes now.
  std::optional<OutputFormat> choose(const StreamFormat& stream) const;

  bool negotiate(const StreamFormat& stream, const OutputFormat& format, GstVideoCodecState* input);
  void forget() { negotiated_ = false; }

  bool decide_allocation(GstQuery* query);

  /// Gives the frame an output buffer, maps it and points the request at it.
  GstFlowReturn attach_picture(GstVideoCodecFrame* frame, std::optional<Mapping>& mapping,
                               DecodeRequest& request);

  /// Makes a decoded picture ready for downstream, and ends its mapping.
  void complete_picture(GstVideoCodecFrame* frame, std::optional<Mapping>& mapping) const;

 private:
  GstVideoDecoder* element_;
  const Backend& backend_;
  bool negotiated_ = false;
  StreamFormat stream_;
  OutputFormat format_;
  GstVideoInfo info_{};
  Ref<GstBufferPool> pool_;
  std::shared_ptr<const PictureLayout> layout_;  ///< Of the pool's buffers, which are all alike.
};

}  // namespace cudaj2k
