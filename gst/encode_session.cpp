#include "gst/encode_session.h"

#include "cuda/codestream/byte_writer.h"
#include "cuda/codestream/header_writer.h"
#include "gst/coded_caps.h"
#include "gst/video_formats.h"

namespace cudaj2k {

EncodeSession::EncodeSession(GstVideoEncoder* element, const Backend& backend, const EncodeSettings& settings)
    : element_(element),
      backend_(backend),
      settings_(settings),
      encoder_(backend.device()),
      idle_deliverer_(element, encoder_, [this] { deliver(); }) {}

EncodeSession::~EncodeSession() {
  stop();
  flush();
}

bool EncodeSession::set_input(GstVideoCodecState* state) {
  settle();
  info_ = state->info;
  input_on_device_ = is_cuda_memory(state->caps);
  coding_.reset();
  try {
    return negotiate(state);
  } catch (const Error& error) {
    fail(error);
    return false;
  }
}

/// The caps and the boxes say what the parser would of such frames.
bool EncodeSession::negotiate(GstVideoCodecState* input) {
  const encode::Coding bare(source_format(info_, {}), settings_.options().settings, {});
  const std::vector<uint8_t> start =
      ByteWriter().bytes(write_main_header(bare.canvas(), bare.parameters())).number(kSot, 2).take();
  Header header;
  header.read(start);
  Label label = Label::of(input->caps);
  label.colour_space = bare.format().colour_space;
  label.colorimetry = info_.colorimetry;
  const StreamFormat stream = describe_stream(header, label, 1);
  boxes_ = boxes_for(stream);
  boxes_.wrapping = choose_wrapping(element_->srcpad, Wrapping::none);

  GstCaps* caps = gst_caps_new_empty_simple(media_type(boxes_.wrapping));
  mark_as_parsed(caps);
  describe_frame(header, stream, caps);
  const Ref<GstVideoCodecState> output(gst_video_encoder_set_output_state(element_, caps, input));
  // A refusal that waited for the first finished frame would come after the end of a short stream.
  return gst_video_encoder_negotiate(element_) || GST_PAD_IS_FLUSHING(element_->srcpad);
}

/// Fits the encoder to the coding, with no frames in flight.
void EncodeSession::prepare(const encode::Coding& coding, unsigned max_frames_in_flight) {
  depth_ = encoder_.prepare(
      coding, input_on_device_ ? Footprint{.device = info_.size} : Footprint{.host = info_.size});
  if (max_frames_in_flight != 0) depth_ = std::min<size_t>(depth_, max_frames_in_flight);
  // No frame waits for a later one, so the least latency is the time to encode it: under a frame, in real
  // time.
  const GstClockTime period = frame_period({info_.fps_n, info_.fps_d});
  gst_video_encoder_set_latency(element_, period, period * depth_);
}

GstFlowReturn EncodeSession::handle(GstVideoCodecFrame* frame) {
  try {
    submit(frame);
  } catch (const Error& error) {
    settle();
    fail(error);
    gst_video_encoder_finish_frame(element_, frame);
  }
  // One out for one in: emptying the queue into a sink that waits for the clock would starve the encoder.
  if (encoder_.ready()) deliver();
  while (pending_.size() >= depth_) deliver();
  idle_deliverer_.note_input(pending_.size());
  return flow_.take();
}

void EncodeSession::settle() {
  while (!pending_.empty()) deliver();
}

GstFlowReturn EncodeSession::drain() {
  settle();
  flow_.report_at_end(element_);
  return flow_.take();
}

void EncodeSession::flush() {
  encoder_.discard();
  for (; !pending_.empty(); pending_.pop_front()) gst_video_codec_frame_unref(pending_.front().frame);
  flow_.clear();
}

void EncodeSession::update_coding(const GstVideoCodecFrame* frame) {
  sync_controlled_values(element_, element_->input_segment, frame->pts);
  EncodeOptions options = settings_.options();
  options.settings = options.for_frame({info_.fps_n, info_.fps_d}, frame->duration);
  const TrueDepths depths = read_sample_meta(frame->input_buffer, GST_VIDEO_INFO_FORMAT(&info_));
  if (coding_ && options.settings == coding_->settings() && depths == depths_) return;
  // Each kind of coding takes its own amount of memory.
  const auto kind = [](const encode::Settings& settings) {
    return std::pair(settings.is_lossless(), settings.max_bytes != 0);
  };
  const bool same_kind = coding_ && kind(options.settings) == kind(coding_->settings());
  if (!same_kind) settle();
  const auto coding =
      std::make_shared<encode::Coding>(source_format(info_, depths), options.settings, boxes_);
  if (!same_kind) prepare(*coding, options.max_frames_in_flight);
  coding_ = coding;
  depths_ = depths;
}

void EncodeSession::submit(GstVideoCodecFrame* frame) {
  update_coding(frame);
  Pending& pending = pending_.emplace_back(frame, info_, backend_.device()->context());
  try {
    encode::Request request;
    request.coding = coding_;
    request.samples = coding_->samples();
    request.allocate = [this, &pending](size_t size) {
      return pending.output.allocate(backend_.pinned_allocator(), size);
    };
    pending.picture.aim(request.picture);
    encoder_.submit(std::move(request));
  } catch (...) {
    pending_.pop_back();
    throw;
  }
}

/// Waits for the oldest frame and sends it on.
void EncodeSession::deliver() {
  const encode::Outcome outcome = encoder_.receive();
  Pending& pending = pending_.front();
  GstVideoCodecFrame* frame = pending.frame;
  if (!outcome.error) {
    backend_.device()->meter()->count_frame();
    frame->output_buffer = pending.output.take().release();
    copy_field_flags(frame->input_buffer, frame->output_buffer);
  }
  pending_.pop_front();
  if (outcome.error) fail(*outcome.error);
  GST_VIDEO_CODEC_FRAME_SET_SYNC_POINT(frame);
  frame->dts = frame->pts;
  flow_.note(gst_video_encoder_finish_frame(element_, frame));
}

void EncodeSession::fail(const Error& error) {
  backend_.device()->meter()->count_error();
  if (flow_.note_error())
    GST_ELEMENT_ERROR(element_, STREAM, ENCODE, ("Cannot encode: %s", error.what()), (nullptr));
}

}  // namespace cudaj2k
