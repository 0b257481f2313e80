// The frames that cudahtj2kdec has in flight, from start to stop.
#pragma once

#include <chrono>
#include <deque>

#include "cuda/decoder.h"
#include "gst/decode_settings.h"
#include "gst/decoder_output.h"
#include "gst/field_pairer.h"
#include "gst/format_guard.h"
#include "gst/held_flow.h"
#include "gst/idle_deliverer.h"
#include "gst/patience.h"
#include "gst/region_metas.h"

namespace cudaj2k {

/// Every public call needs the stream lock, except stop() and the destructor, which must not have it.
class DecodeSession {
 public:
  DecodeSession(GstVideoDecoder* element, const Backend& backend, const DecodeSettings& settings);
  DecodeSession(const DecodeSession&) = delete;
  DecodeSession& operator=(const DecodeSession&) = delete;
  ~DecodeSession();

  /// Ends our own thread, which may be deep in a call that comes back through the element.
  void stop();

  void set_input(GstVideoCodecState* state);
  GstFlowReturn handle(GstVideoCodecFrame* frame);
  GstFlowReturn drain();
  GstFlowReturn finish();
  void flush();
  bool decide_allocation(GstQuery* query) { return output_.decide_allocation(query); }

  /// Of the frame that is being finished.
  const Framing& leaving_framing() const { return leaving_framing_; }

 private:
  struct Pending {
    GstVideoCodecFrame* frame = nullptr;
    uint64_t index = 0;
    Selection selection;  ///< As the properties had it.
    std::optional<Mapping> input;
    bool decodable = false;          ///< If not, it is dropped in its turn.
    std::optional<Mapping> picture;  ///< Present once it is submitted.
  };

  size_t depth() const;
  void admit(GstVideoCodecFrame* frame);

  bool get_ready_for(GstVideoCodecFrame* frame, const DecodeOptions& options);
  bool change_output(const StreamFormat& stream, const DecodeOptions& options);
  bool outgrows_fitting() const { return header_.tile_parts.size() > fitted_input_; }
  void announce(const StreamFormat& stream, const DecodeOptions& options);
  bool still_suits(const StreamFormat& stream, const DecodeOptions& options) const;

  void fit_decoder(const StreamFormat& stream, const OutputFormat& format);
  bool negotiate(const StreamFormat& stream, const OutputFormat& format);
  void follow_downstream();
  void submit_waiting();
  bool submit(Pending& pending);
  GstVideoCodecFrame* pop_oldest();
  void settle();  ///< Sends every frame on, and a field that waits for its pair.
  void deliver_all();
  void deliver();
  void finish_oldest(const DecodeOutcome& outcome);
  void drop_skipped();
  void abandon_all();
  void report_refusal(const GstVideoCodecFrame* frame, const StreamFormat& stream);
  void report(const GstVideoCodecFrame* frame, const Error& error);

  GstVideoDecoder* element_;
  const DecodeSettings& settings_;
  Meter& meter_;
  DecoderOutput output_;
  Ref<GstVideoCodecState> input_;
  Label label_;
  FieldPairer fields_;
  Header header_;
  FormatGuard<StreamFormat> guard_;
  DecodeOptions options_;  ///< That the output was chosen for.
  Header chosen_header_;   ///< Likewise. Its spans are stale.
  Framing leaving_framing_;
  std::deque<Pending> pending_;  ///< The oldest is always one that is being decoded.
  size_t considered_ = 0;        ///< Of those, the ones that were submitted or cannot be.
  Decoder decoder_;
  FrameCost cost_;
  size_t fitted_input_ = 0;  ///< The bytes of a frame that the depth allows for.
  size_t fitted_depth_ = 1;
  size_t best_depth_ = 1;  ///< Less, for a while after there was no memory for a picture.
  HeldFlow flow_;
  uint64_t admitted_ = 0;  ///< These two count from the last flush.
  uint64_t finished_ = 0;
  bool announced_ = false;
  bool delivered_any_ = false;
  std::string last_failure_;
  Patience patience_;  ///< With the device, and with downstream.
  IdleDeliverer idle_deliverer_;
};

}  // namespace cudaj2k
