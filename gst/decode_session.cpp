#include "gst/decode_session.h"

#include <utility>

#include "gst/callbacks.h"
#include "gst/pinned_allocator.h"
#include "gst/plugin.h"

namespace cudaj2k {
namespace {

/// Input that leaves a longer gap than this has paused.
constexpr std::chrono::microseconds kInputGap{100};

bool is_too_late(GstVideoDecoder* element, GstVideoCodecFrame* frame) {
  gboolean heeds_qos = FALSE;
  if (gst_video_decoder_get_max_decode_time(element, frame) < 0)
    g_object_get(element, "qos", &heeds_qos, nullptr);
  return heeds_qos;
}

}  // namespace

DecodeSession::DecodeSession(GstVideoDecoder* element, const Backend& backend, const DecodeSettings& settings)
    : element_(element),
      settings_(settings),
      output_(element, backend),
      decoder_(backend.device()),
      idle_deliverer_([this](const std::stop_token& stop) { deliver_when_input_pauses(stop); }) {}

DecodeSession::~DecodeSession() {
  stop();
  abandon_all();
}

void DecodeSession::stop() { idle_deliverer_ = {}; }

void DecodeSession::set_input(GstVideoCodecState* state) {
  note(drain());
  input_.reset(gst_video_codec_state_ref(state));
  input_label_ = colour_space_of(state->caps);
  output_.forget();
}

GstFlowReturn DecodeSession::handle(GstVideoCodecFrame* frame) {
  admit(frame);
  drop_skipped();
  // One out for one in: emptying the queue into a sink that waits for the clock would starve the decoder.
  if (decoder_.ready()) deliver();
  while (!pending_.empty() && pending_.size() >= depth()) deliver();
  input_expected_until_ = pending_.size() > 1 ? Clock::now() + kInputGap : Clock::time_point{};
  return std::exchange(flow_, GST_FLOW_OK);
}

GstFlowReturn DecodeSession::drain() {
  while (!pending_.empty()) deliver();
  return std::exchange(flow_, GST_FLOW_OK);
}

GstFlowReturn DecodeSession::finish() {
  const GstFlowReturn flow = drain();
  if (delivered_any_ || last_failure_.empty() || flow != GST_FLOW_OK) return flow;
  GST_ELEMENT_ERROR(element_, STREAM, DECODE, ("No frame could be decoded: %s", last_failure_.c_str()),
                    (nullptr));
  return GST_FLOW_ERROR;
}

void DecodeSession::flush() {
  abandon_all();
  flow_ = GST_FLOW_OK;
}

size_t DecodeSession::depth() const {
  const size_t limit = settings_.max_frames_in_flight;
  return limit == 0 ? best_depth_ : std::min(limit, best_depth_);
}

/// Queues a frame: for decoding, or, if it is late or bad, for dropping once those before it have left.
void DecodeSession::admit(GstVideoCodecFrame* frame) {
  const int reduce = settings_.reduce;
  const bool decodable = !is_too_late(element_, frame) && get_ready_for(frame, reduce);
  Pending& pending = pending_.emplace_back();
  pending.frame = frame;
  pending.reduce = reduce;
  if (decodable) submit(pending);
}

/// Reads the frame's header and, if the format changes, finishes the old frames and negotiates.
bool DecodeSession::get_ready_for(GstVideoCodecFrame* frame, int reduce) {
  try {
    const Mapping input(frame->input_buffer, GST_MAP_READ);
    header_.read({input.data(), input.size()});
    const StreamFormat stream = describe_stream(header_, reduce, input_label_);
    follow_downstream();
    if (stream == output_.stream()) return true;
    note(drain());
    cost_ = estimate_cost(header_, reduce);
    const std::optional<OutputFormat> format = output_.choose(stream);
    if (format && negotiate(stream, *format)) return true;
    report_refusal(frame, stream);
  } catch (const Error& error) {
    report(frame, error);
  }
  return false;
}

bool DecodeSession::negotiate(const StreamFormat& stream, const OutputFormat& format) {
  if (!output_.negotiate(stream, format, input_.get())) return false;
  const GstVideoInfo& info = output_.info();
  if (pending_.empty())
    best_depth_ = decoder_.prepare(picture_layout(stream, info), cost_, format.cuda_memory);
  // No frame waits for a later one, so the least latency is the time to decode it: under a frame, in real
  // time.
  const GstClockTime period = info.fps_n > 0 ? gst_util_uint64_scale(GST_SECOND, info.fps_d, info.fps_n) : 0;
  gst_video_decoder_set_latency(element_, period, period * depth());
  return true;
}

/// Acts on a request to reconfigure before the base class does, which would put new caps on old pictures.
/// If the format changes, the frames in flight are decoded again.
void DecodeSession::follow_downstream() {
  if (!gst_pad_check_reconfigure(element_->srcpad)) return;
  const std::optional<StreamFormat> stream = output_.stream();
  if (!stream) return;
  const std::optional<OutputFormat> format = output_.choose(*stream);
  const bool changed = format != output_.format();
  if (changed) decoder_.discard();
  if (!format || !negotiate(*stream, *format)) {
    output_.forget();
    if (!pending_.empty())
      note(GST_PAD_IS_FLUSHING(element_->srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED);
    abandon_all();
    return;
  }
  for (Pending& pending : pending_) {
    if (changed && pending.picture) submit(pending);
  }
  drop_skipped();
}

void DecodeSession::submit(Pending& pending) {
  try {
    const Mapping& input = pending.input.emplace(pending.frame->input_buffer, GST_MAP_READ);
    DecodeRequest request;
    request.input = {input.data(), input.size()};
    request.input_pinned = is_pinned(input.memory());
    request.reduce = pending.reduce;
    note(output_.attach_picture(pending.frame, pending.picture, request));
    if (pending.picture) decoder_.submit(std::move(request));
  } catch (const std::exception& failure) {
    pending.picture.reset();
    report(pending.frame, Error(Fault::device, failure.what()));
  }
}

/// Waits for the oldest frame and sends it on.
void DecodeSession::deliver() {
  decoder_.wait_until_ready({});
  follow_downstream();
  if (pending_.empty()) return;
  finish_oldest(decoder_.receive());
  drop_skipped();
}

void DecodeSession::finish_oldest(const DecodeOutcome& outcome) {
  Pending& pending = pending_.front();
  GstVideoCodecFrame* frame = pending.frame;
  if (outcome.error) {
    pending.picture.reset();
    report(frame, *outcome.error);
    return;
  }
  if (!outcome.damage.empty()) {
    GST_ELEMENT_WARNING(element_, STREAM, DECODE,
                        ("Frame %u is damaged: %s", frame->system_frame_number, outcome.damage.c_str()),
                        (nullptr));
    GST_VIDEO_CODEC_FRAME_FLAG_SET(frame, GST_VIDEO_CODEC_FRAME_FLAG_CORRUPTED);
  }
  output_.complete_picture(frame, pending.picture);
  pending_.pop_front();
  delivered_any_ = true;
  failures_in_a_row_ = 0;
  note(gst_video_decoder_finish_frame(element_, frame));
}

void DecodeSession::drop_skipped() {
  while (!pending_.empty() && !pending_.front().picture) {
    GstVideoCodecFrame* frame = pending_.front().frame;
    pending_.pop_front();
    gst_video_decoder_drop_frame(element_, frame);
  }
}

void DecodeSession::abandon_all() {
  decoder_.discard();
  while (!pending_.empty()) {
    GstVideoCodecFrame* frame = pending_.front().frame;
    pending_.pop_front();
    gst_video_decoder_release_frame(element_, frame);
  }
}

/// One frame that claims a huge or odd format may just be damaged. A few in a row mean that the stream cannot
/// play.
bool DecodeSession::is_hopeless() {
  constexpr int kMostFailuresInARow = 3;
  return ++failures_in_a_row_ > kMostFailuresInARow;
}

void DecodeSession::report(const GstVideoCodecFrame* frame, const Error& error) {
  last_failure_ = error.what();
  if (error.fault() == Fault::device && is_hopeless()) {
    GST_ELEMENT_ERROR(element_, RESOURCE, FAILED, ("Cannot decode: %s", error.what()), (nullptr));
    note(GST_FLOW_ERROR);
    return;
  }
  GST_ELEMENT_WARNING(element_, STREAM, DECODE,
                      ("Frame %u is dropped: %s", frame->system_frame_number, error.what()), (nullptr));
}

void DecodeSession::report_refusal(const GstVideoCodecFrame* frame, const StreamFormat& stream) {
  if (GST_PAD_IS_FLUSHING(element_->srcpad)) {
    note(GST_FLOW_FLUSHING);
    return;
  }
  report(frame, Error(Fault::unsupported, "downstream takes no format that holds ", to_string(stream)));
  if (is_hopeless()) note(GST_FLOW_NOT_NEGOTIATED);
}

void DecodeSession::note(GstFlowReturn flow) {
  if (flow_ == GST_FLOW_OK) flow_ = flow;
}

void DecodeSession::deliver_when_input_pauses(const std::stop_token& stop) {
  while (decoder_.wait_until_ready(stop)) {
    if (Clock::now() < input_expected_until_.load()) {
      std::this_thread::sleep_for(kInputGap);
      continue;
    }
    const StreamLock lock(element_);
    const Clock::time_point start = Clock::now();
    if (!decoder_.ready() || start < input_expected_until_.load()) continue;
    if (!guarded(element_, false, [&] { return deliver(), true; })) return;
    // The lock is not fair. If downstream made us wait, input may be waiting too, and should go first.
    if (const Clock::time_point end = Clock::now(); end - start > kInputGap)
      input_expected_until_ = end + kInputGap;
  }
}

}  // namespace cudaj2k
