// The frames that cudahtj2kenc has in flight, from start to stop.
#pragma once

#include <deque>

#include "cuda/encode/encoder.h"
#include "gst/backend.h"
#include "gst/coded_buffer.h"
#include "gst/encode_settings.h"
#include "gst/held_flow.h"
#include "gst/idle_deliverer.h"
#include "gst/mapped_picture.h"

namespace cudaj2k {

/// Every public call needs the stream lock, except stop() and the destructor, which must not have it.
/// A frame that cannot be encoded would be lost, so it stops the stream.
class EncodeSession {
 public:
  EncodeSession(GstVideoEncoder* element, const Backend& backend, const EncodeSettings& settings);
  EncodeSession(const EncodeSession&) = delete;
  EncodeSession& operator=(const EncodeSession&) = delete;
  ~EncodeSession();

  void stop() { idle_deliverer_.stop(); }

  bool set_input(GstVideoCodecState* state);
  GstFlowReturn handle(GstVideoCodecFrame* frame);
  void settle();          ///< Sends every frame on.
  GstFlowReturn drain();  ///< Likewise, at the end of the stream.
  void flush();

 private:
  struct Pending {
    Pending(GstVideoCodecFrame* own, const GstVideoInfo& info, ForeignHandle context)
        : frame(own), picture(info, own->input_buffer, context) {}

    GstVideoCodecFrame* frame;
    MappedPicture picture;
    CodedBuffer output;  ///< A worker makes it.
  };

  bool negotiate(GstVideoCodecState* input);
  void prepare(const encode::Coding& coding, unsigned max_frames_in_flight);
  void update_coding(const GstVideoCodecFrame* frame);
  void submit(GstVideoCodecFrame* frame);
  void deliver();
  void fail(const Error& error);

  GstVideoEncoder* element_;
  const Backend& backend_;
  const EncodeSettings& settings_;
  GstVideoInfo info_{};
  bool input_on_device_ = false;
  BoxInfo boxes_;
  TrueDepths depths_{};
  std::shared_ptr<const encode::Coding> coding_;
  std::deque<Pending> pending_;
  encode::Encoder encoder_;
  size_t depth_ = 1;
  HeldFlow flow_;
  IdleDeliverer idle_deliverer_;
};

}  // namespace cudaj2k
