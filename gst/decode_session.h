// The frames that cudahtj2kdec has in flight, from start to stop.
#pragma once

#include <chrono>
#include <deque>

#include "cuda/decoder.h"
#include "gst/decoder_output.h"

namespace cudaj2k {

struct DecodeSettings {
  std::atomic<int> reduce = 0;
  std::atomic<unsigned> max_frames_in_flight = 0;
};

/// Frames are finished under the stream lock, by whichever thread holds it: the streaming thread while input
/// flows, which spares a hand-over for each frame, and a thread of our own when it pauses.
/// Every public call needs that lock, except stop() and the destructor, which must not have it.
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

 private:
  using Clock = std::chrono::steady_clock;

  struct Pending {
    GstVideoCodecFrame* frame = nullptr;
    int reduce = 0;
    std::optional<Mapping> input;
    std::optional<Mapping> picture;  ///< Absent for a frame that is dropped in its turn.
  };

  size_t depth() const;
  void admit(GstVideoCodecFrame* frame);
  bool get_ready_for(GstVideoCodecFrame* frame, int reduce);
  bool negotiate(const StreamFormat& stream, const OutputFormat& format);
  void follow_downstream();
  void submit(Pending& pending);
  void deliver();
  void finish_oldest(const DecodeOutcome& outcome);
  void drop_skipped();
  void abandon_all();
  bool is_hopeless();
  void report_refusal(const GstVideoCodecFrame* frame, const StreamFormat& stream);
  void report(const GstVideoCodecFrame* frame, const Error& error);
  void note(GstFlowReturn flow);
  void deliver_when_input_pauses(const std::stop_token& stop);

  GstVideoDecoder* element_;
  const DecodeSettings& settings_;
  DecoderOutput output_;
  Ref<GstVideoCodecState> input_;
  ColourSpace input_label_ = ColourSpace::unknown;
  Header header_;
  std::deque<Pending> pending_;  ///< The oldest is always one that is being decoded.
  Decoder decoder_;
  FrameCost cost_;
  size_t best_depth_ = 1;
  GstFlowReturn flow_ = GST_FLOW_OK;  ///< The first failure that upstream has not heard of.
  bool delivered_any_ = false;
  std::string last_failure_;
  int failures_in_a_row_ = 0;  ///< Of the device or of negotiation.
  std::atomic<Clock::time_point> input_expected_until_;
  std::jthread idle_deliverer_;
};

}  // namespace cudaj2k
