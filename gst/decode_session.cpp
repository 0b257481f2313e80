#include "gst/decode_session.h"

#include <utility>

#include "gst/callbacks.h"
#include "gst/item_meta.h"
#include "gst/output_cost.h"
#include "gst/pinned_allocator.h"
#include "gst/plugin.h"

namespace cudaj2k {
namespace {

bool is_too_late(GstVideoDecoder* element, GstVideoCodecFrame* frame) {
  gboolean heeds_qos = FALSE;
  if (gst_video_decoder_get_max_decode_time(element, frame) < 0)
    g_object_get(element, "qos", &heeds_qos, nullptr);
  return heeds_qos;
}

Framing framing_of(const StreamFormat& stream, const Selection& properties, const OutputFormat& format) {
  const Selection selection = format.region.over(properties);
  const Rect region = selection.region.within(stream.size());
  const Grid chroma =
      selection.reduce == 0 && region.size() == format.size ? chroma_of(*format.format) : Grid{};
  const int rows = std::max(stream.interlaced ? 2 : 1, stream.codestreams << chroma.height_log2);
  return {stream.size(), region.moved(-(region.x0 % (1 << chroma.width_log2)), -(region.y0 % rows)),
          format.size};
}

}  // namespace

DecodeSession::DecodeSession(GstVideoDecoder* element, const Backend& backend, const DecodeSettings& settings)
    : element_(element),
      settings_(settings),
      meter_(*backend.device()->meter()),
      output_(element, backend),
      fields_(element, [this](GstVideoCodecFrame* frame) { admit(frame); }),
      decoder_(backend.device()),
      idle_deliverer_(element, decoder_, [this] { deliver(); }) {}

DecodeSession::~DecodeSession() {
  stop();
  flush();
}

void DecodeSession::stop() { idle_deliverer_.stop(); }

void DecodeSession::set_input(GstVideoCodecState* state) {
  settle();
  input_.reset(gst_video_codec_state_ref(state));
  label_ = Label::of(state->caps);
  output_.forget();
}

GstFlowReturn DecodeSession::handle(GstVideoCodecFrame* frame) {
  fields_.take(frame, label_);
  drop_skipped();
  // One out for one in: emptying the queue into a sink that waits for the clock would starve the decoder.
  if (decoder_.ready()) deliver();
  while (!pending_.empty() && pending_.size() >= depth()) deliver();
  idle_deliverer_.note_input(pending_.size());
  return flow_.take();
}

void DecodeSession::deliver_all() {
  drop_skipped();
  while (!pending_.empty()) deliver();
}

void DecodeSession::settle() {
  fields_.drain();
  deliver_all();
}

GstFlowReturn DecodeSession::drain() {
  settle();
  return flow_.take();
}

GstFlowReturn DecodeSession::finish() {
  settle();
  flow_.report_at_end(element_);
  if (delivered_any_ || last_failure_.empty() || !flow_.is_ok()) return flow_.take();
  GST_ELEMENT_ERROR(element_, STREAM, DECODE, ("No frame could be decoded: %s", last_failure_.c_str()),
                    (nullptr));
  return GST_FLOW_ERROR;
}

void DecodeSession::flush() {
  fields_.flush();
  abandon_all();
  admitted_ = finished_ = 0;
  flow_.clear();
}

size_t DecodeSession::depth() const {
  const size_t limit = settings_.max_frames_in_flight();
  return limit == 0 ? best_depth_ : std::min(limit, best_depth_);
}

/// Queues a frame: for decoding, or, if it is late or bad, for dropping once those before it have left.
void DecodeSession::admit(GstVideoCodecFrame* frame) {
  sync_controlled_values(element_, element_->input_segment, frame->pts);
  const DecodeOptions options = settings_.options();
  const bool decodable = !is_too_late(element_, frame) && get_ready_for(frame, options);
  Pending& pending = pending_.emplace_back();
  pending.frame = frame;
  pending.index = admitted_++;
  pending.selection = options.selection;
  pending.decodable = decodable;
}

/// Reads the frame's header and, if the output changes, finishes the old frames and negotiates.
bool DecodeSession::get_ready_for(GstVideoCodecFrame* frame, const DecodeOptions& options) {
  try {
    const Mapping input(frame->input_buffer, GST_MAP_READ);
    const Bytes bytes(input.data(), input.size());
    header_.read(bytes);
    const StreamFormat stream = describe_stream(header_, label_, codestreams_in(bytes, header_, label_));
    guard_.check(stream, header_, bytes);
    if (!std::exchange(announced_, true) && autoplugger_of(element_)) announce(stream, options);
    follow_downstream();
    if ((!outgrows_fitting() && still_suits(stream, options)) || change_output(stream, options)) return true;
    report_refusal(frame, stream);
  } catch (const Error& error) {
    report(frame, error);
  }
  return false;
}

/// Returns false if downstream takes no form of the stream.
bool DecodeSession::change_output(const StreamFormat& stream, const DecodeOptions& options) {
  if (outgrows_fitting()) deliver_all();  // First, as downstream may renegotiate meanwhile.
  const std::optional<OutputFormat> format = output_.choose(stream, options);
  // A zoom into a fixed size changes nothing for the frames in flight.
  const bool same = output_.stream() != nullptr && stream == *output_.stream() && format == output_.format();
  const bool refits = !same || outgrows_fitting();
  if (!same) deliver_all();
  if (!format) return false;
  const FrameCost cost = cost_of(header_, stream, options.selection, *format);
  if (!same) check_division(header_, stream.for_codestream(format->region.over(options.selection)).region);
  cost_ = cost;
  if (refits) fit_decoder(stream, *format);
  if (!same && !negotiate(stream, *format)) return false;
  options_ = options;
  chosen_header_ = header_;
  return true;
}

/// decodebin links downstream only once it has seen caps, and downstream may want far less than the whole
/// picture.
void DecodeSession::announce(const StreamFormat& stream, const DecodeOptions& options) {
  constexpr int64_t kMostPixels = 1 << 27;  // GStreamer cannot describe the largest pictures.
  std::optional<OutputFormat> format = output_.choose(stream, options);
  if (!format) return;
  while (format->size.width * format->size.height > kMostPixels)
    format->size = {ceil_div(format->size.width, 2), ceil_div(format->size.height, 2)};
  output_.negotiate(stream, *format, input_.get());
  output_.forget();
}

/// Throws if the frame has no such region.
bool DecodeSession::still_suits(const StreamFormat& stream, const DecodeOptions& options) const {
  if (output_.stream() == nullptr || stream != *output_.stream() || options.xyz != options_.xyz) return false;
  const CapsRegion& region = output_.format().region;
  return options.selection == options_.selection || (options.selection.reduce == options_.selection.reduce &&
                                                     stream.frame_size(region.over(options.selection)) ==
                                                         stream.frame_size(region.over(options_.selection)));
}

/// With no frames in the decoder. Throws if one would be past the budget.
void DecodeSession::fit_decoder(const StreamFormat& stream, const OutputFormat& format) {
  FrameCost cost = cost_;
  cost.input += cost.input / 2;  // Frames vary, and fitting takes a pause.
  fitted_input_ = 0;
  best_depth_ = fitted_depth_ = std::max<size_t>(
      decoder_.prepare(pooled_bytes(format), cost, format.cuda_memory) / stream.codestreams, 1);
  fitted_input_ = cost.input;
}

bool DecodeSession::negotiate(const StreamFormat& stream, const OutputFormat& format) {
  if (!output_.negotiate(stream, format, input_.get())) return false;
  const GstVideoInfo& info = output_.info();
  // No frame waits for a later one, so the least latency is the time to decode it: under a frame, in real
  // time.
  const GstClockTime period = frame_period({info.fps_n, info.fps_d});
  gst_video_decoder_set_latency(element_, period, period * depth());
  return true;
}

/// Acts on a request to reconfigure before the base class does, which would put new caps on old pictures.
/// If the format changes, the frames in flight are decoded again.
void DecodeSession::follow_downstream() {
  if (!gst_pad_check_reconfigure(element_->srcpad)) return;
  if (output_.stream() == nullptr) return;
  const StreamFormat stream = *output_.stream();
  std::optional<OutputFormat> format;
  try {
    format = output_.choose(stream, options_);
    if (format != output_.format()) decoder_.discard();
    if (format) cost_ = cost_of(chosen_header_, stream, options_.selection, *format);
    if (format && format != output_.format()) fit_decoder(stream, *format);
  } catch (const Error& error) {
    format.reset();
    GST_ELEMENT_WARNING(element_, STREAM, DECODE, ("Cannot follow downstream: %s", error.what()), (nullptr));
  }
  const bool changed = format != output_.format();
  if (!format || !negotiate(stream, *format)) {
    output_.forget();
    if (!pending_.empty()) flow_.note_refusal(element_->srcpad);
    abandon_all();
    return;
  }
  if (!changed) return;
  for (Pending& pending : pending_) {
    pending.picture.reset();
    gst_clear_buffer(&pending.frame->output_buffer);
  }
  considered_ = 0;
  drop_skipped();
}

/// Frames wait here only when fewer pictures fit than did.
void DecodeSession::submit_waiting() {
  for (; considered_ < std::min(pending_.size(), depth()); ++considered_) {
    Pending& pending = pending_[considered_];
    if (pending.decodable && !submit(pending)) {
      best_depth_ = considered_;
      return;
    }
    pending.decodable = pending.picture.has_value();
  }
}

GstVideoCodecFrame* DecodeSession::pop_oldest() {
  GstVideoCodecFrame* frame = pending_.front().frame;
  pending_.pop_front();
  considered_ -= considered_ > 0 ? 1 : 0;
  return frame;
}

/// Returns false if there is no memory for its picture until an older frame has left.
bool DecodeSession::submit(Pending& pending) {
  try {
    const Mapping& input = pending.input.emplace(pending.frame->input_buffer, GST_MAP_READ);
    const StreamFormat& stream = *output_.stream();
    DecodeRequest request;
    request.input_pinned = is_pinned(input.memory());
    request.selection = stream.for_codestream(output_.format().region.over(pending.selection));
    request.samples = cost_.samples;
    flow_.note(output_.attach_picture(pending.frame, pending.picture));
    const std::array<Bytes, 2> inputs = split_fields({input.data(), input.size()}, stream.codestreams);
    for (int i = 0; i < stream.codestreams && pending.picture; ++i) {
      request.input = inputs[i];
      output_.aim(request, *pending.picture, i);
      decoder_.submit(request);
    }
  } catch (const std::exception& failure) {
    const Error error = Error::from(failure);
    pending.picture.reset();
    gst_clear_buffer(&pending.frame->output_buffer);
    if (error.fault() == Fault::memory && decoder_.in_flight() > 0) return false;
    report(pending.frame, error);
  }
  return true;
}

/// Waits for the oldest frame and sends it on.
void DecodeSession::deliver() {
  decoder_.wait_until_ready({});
  follow_downstream();
  if (pending_.empty()) return;
  DecodeOutcome outcome = decoder_.receive();
  if (output_.stream()->codestreams == 2) {
    DecodeOutcome second = decoder_.receive();
    if (!outcome.error && (second.error || outcome.damage.empty())) outcome = std::move(second);
  }
  finish_oldest(outcome);
  drop_skipped();
}

void DecodeSession::finish_oldest(const DecodeOutcome& outcome) {
  Pending& pending = pending_.front();
  GstVideoCodecFrame* frame = pending.frame;
  if (outcome.error) {
    pending.decodable = false;
    report(frame, *outcome.error);
    return;
  }
  if (!outcome.damage.empty()) {
    meter_.count_error();
    GST_ELEMENT_WARNING(element_, STREAM, DECODE,
                        ("Frame %u is damaged: %s", frame->system_frame_number, outcome.damage.c_str()),
                        (nullptr));
    GST_VIDEO_CODEC_FRAME_FLAG_SET(frame, GST_VIDEO_CODEC_FRAME_FLAG_CORRUPTED);
  }
  output_.complete_picture(frame, pending.picture);
  leaving_framing_ = framing_of(*output_.stream(), pending.selection, output_.format());
  const uint64_t index = pending.index;
  pop_oldest();
  // The base class copies the input's metas.
  if (index != finished_++)
    keep_index(frame->input_buffer = gst_buffer_make_writable(frame->input_buffer), index);
  delivered_any_ = true;
  patience_.renew();
  meter_.count_frame();
  constexpr uint64_t kFramesToRecover = 64;
  if (best_depth_ < fitted_depth_ && finished_ % kFramesToRecover == 0) ++best_depth_;
  flow_.note(gst_video_decoder_finish_frame(element_, frame));
}

void DecodeSession::drop_skipped() {
  for (submit_waiting(); !pending_.empty() && !pending_.front().decodable; submit_waiting())
    gst_video_decoder_drop_frame(element_, pop_oldest());
}

void DecodeSession::abandon_all() {
  decoder_.discard();
  while (!pending_.empty()) gst_video_decoder_release_frame(element_, pop_oldest());
}

void DecodeSession::report(const GstVideoCodecFrame* frame, const Error& error) {
  last_failure_ = error.what();
  meter_.count_error();
  if ((error.blames_machine() || error.fault() == Fault::request) && patience_.runs_out()) {
    GST_ELEMENT_ERROR(element_, RESOURCE, FAILED, ("Cannot decode: %s", error.what()), (nullptr));
    flow_.note(GST_FLOW_ERROR);
    return;
  }
  GST_ELEMENT_WARNING(element_, STREAM, DECODE,
                      ("Frame %u is dropped: %s", frame->system_frame_number, error.what()), (nullptr));
}

void DecodeSession::report_refusal(const GstVideoCodecFrame* frame, const StreamFormat& stream) {
  if (GST_PAD_IS_FLUSHING(element_->srcpad)) {
    flow_.note(GST_FLOW_FLUSHING);
    return;
  }
  report(frame, Error(Fault::unsupported, "downstream's caps cannot show ", to_string(stream)));
  if (patience_.runs_out()) flow_.note(GST_FLOW_NOT_NEGOTIATED);
}

}  // namespace cudaj2k
