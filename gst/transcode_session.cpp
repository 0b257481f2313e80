#include "gst/transcode_session.h"

#include "cuda/jpeg/reader.h"
#include "gst/item_meta.h"
#include "gst/pinned_allocator.h"

namespace cudaj2k {
namespace {

/// A bare codestream cannot say a JPEG's colours, so that becomes a file unless downstream wants otherwise.
Wrapping own_wrapping(Bytes input) {
  if (starts_with_codestream(input)) return Wrapping::none;
  return starts_with_codestream_box(input) ? Wrapping::codestream_box : Wrapping::jph;
}

}  // namespace

TranscodeSession::TranscodeSession(transcode::Kind kind, FilterElement* element, const Backend& backend,
                                   const EncodeSettings& settings)
    : kind_(kind),
      element_(element),
      backend_(backend),
      settings_(settings),
      outlet_(&element->parent, element->srcpad, *backend.device()->meter(), "transcoded"),
      transcoder_(backend.device(), kind),
      idle_deliverer_(element, transcoder_, [this] { deliver(); }) {}

TranscodeSession::~TranscodeSession() {
  stop();
  flush();
}

void TranscodeSession::set_input(GstCaps* caps) {
  frame_rate_ = frame_rate_of(caps);
  label_ = Label::of(caps);
  element_->latency.period = frame_period(frame_rate_);
  output_.set_input(caps);
}

GstFlowReturn TranscodeSession::handle(GstBuffer* buffer) {
  const auto input = std::make_shared<const Input>(Ref<GstBuffer>(buffer), count_++);
  sync_controlled_values(element_, segment_, GST_BUFFER_PTS(buffer));
  try {
    const Bytes frame(input->mapping.data(), input->mapping.size());
    const size_t second = find_second_field(frame);
    submit(input, frame.first(second), second == frame.size() ? Part::whole : Part::first_field);
    if (second < frame.size()) submit(input, frame.subspan(second), Part::second_field);
  } catch (const Error& error) {
    settle();
    outlet_.report(input->number, error);
  }
  // One out for one in: emptying the queue into a sink that waits for the clock would starve the transcoder.
  if (transcoder_.ready()) deliver();
  const unsigned most = settings_.options().max_frames_in_flight;
  while (most != 0 && pending_.size() >= most) deliver();
  idle_deliverer_.note_input(pending_.size());
  return outlet_.take_flow();
}

/// Only the container's height tells a second field from a preview. Without one it returns the size.
size_t TranscodeSession::find_second_field(Bytes frame) const {
  if (kind_ != transcode::Kind::jpeg || label_.height == 0 || !jpeg::starts_picture(frame))
    return frame.size();
  const bool is_field = std::abs(2 * static_cast<int>(jpeg::measure(frame).height) - label_.height) <= 1;
  return is_field ? jpeg::find_second_picture(frame) : frame.size();
}

void TranscodeSession::submit(const std::shared_ptr<const Input>& input, Bytes picture, Part part) {
  transcode::Request request;
  request.input = picture;
  request.input_pinned = input->mapping && is_pinned(input->mapping.memory());
  request.samples = transcoder_.weigh(picture);
  request.settings = settings_.options().for_frame(frame_rate_, GST_BUFFER_DURATION(input->buffer.get()));
  if (part != Part::whole && request.settings.max_bytes > 1) request.settings.max_bytes /= 2;
  request.wrapping = output_.wrapping_for(own_wrapping(picture));
  if (kind_ == transcode::Kind::part1 && request.wrapping == Wrapping::jph)
    request.describe = [label = label_](const Header& header) {
      return boxes_for(as_video(header, label, 1));
    };
  element_->latency.most_frames = transcoder_.depth_for(request.samples);
  while (!transcoder_.has_room_for(request.samples)) deliver();
  request.allocate = [this, &pending = pending_.emplace_back(input, part)](size_t size) {
    return pending.output.allocate(backend_.pinned_allocator(), size);
  };
  try {
    transcoder_.submit(std::move(request));
  } catch (...) {
    pending_.pop_back();
    throw;
  }
}

void TranscodeSession::settle() {
  while (!pending_.empty()) deliver();
}

/// Waits for the oldest picture and sends it on. A frame that lacks either of its fields is dropped.
void TranscodeSession::deliver() {
  Ref<GstBuffer> frame = finish(pending_.front(), transcoder_.receive());
  const Part part = pending_.front().part;
  const uint64_t number = pending_.front().input->number;
  pending_.pop_front();
  if (part == Part::first_field) {
    first_field_ = std::move(frame);
    return;
  }
  if (!frame || (part == Part::second_field && !first_field_)) return;
  if (part == Part::second_field) frame.reset(gst_buffer_append(first_field_.release(), frame.release()));
  if (number != pushed_++) keep_index(frame.get(), number);
  outlet_.note_success();
  outlet_.push(std::move(frame));
}

/// Null if the picture is dropped.
Ref<GstBuffer> TranscodeSession::finish(Pending& pending, const transcode::Outcome& outcome) {
  const Input& input = *pending.input;
  if (outcome.error) {
    outlet_.report(input.number, *outcome.error);
    return nullptr;
  }
  remark(input.number, outcome);
  const Bytes result =
      outcome.unchanged ? Bytes(input.mapping.data(), input.mapping.size()) : pending.output.bytes();
  try {
    if (!output_.describe(result, outcome.coding, pending.part != Part::whole)) return nullptr;
  } catch (const Error& error) {
    outlet_.report(input.number, error);
    return nullptr;
  }
  if (outcome.unchanged) return Ref<GstBuffer>(gst_buffer_copy(input.buffer.get()));
  Ref<GstBuffer> frame = pending.output.take();
  gst_buffer_copy_into(frame.get(), input.buffer.get(), GST_BUFFER_COPY_METADATA, 0, -1);
  GST_BUFFER_OFFSET(frame.get()) = GST_BUFFER_OFFSET_END(frame.get()) = GST_BUFFER_OFFSET_NONE;
  GST_BUFFER_FLAG_UNSET(frame.get(), GST_BUFFER_FLAG_DELTA_UNIT);
  return frame;
}

void TranscodeSession::remark(uint64_t number, const transcode::Outcome& outcome) {
  // A camera may do the same to every frame.
  if (!outcome.note.empty() && outcome.note != std::exchange(last_note_, outcome.note))
    GST_ELEMENT_WARNING(element_, STREAM, FORMAT,
                        ("In frame %" G_GUINT64_FORMAT ", %s", number, outcome.note.c_str()), (nullptr));
  if (outcome.doubt.empty()) return;
  backend_.device()->meter()->count_error();
  GST_ELEMENT_WARNING(element_, STREAM, DECODE,
                      ("Frame %" G_GUINT64_FORMAT " may be damaged: %s", number, outcome.doubt.c_str()),
                      (nullptr));
}

bool TranscodeSession::handle_serialised(GstEvent* event) {
  const GstEventType type = GST_EVENT_TYPE(event);
  type == GST_EVENT_FLUSH_STOP ? flush() : settle();
  if (type == GST_EVENT_EOS) outlet_.end_stream(advice());
  if (type == GST_EVENT_SEGMENT) gst_event_copy_segment(event, &segment_);
  if (type != GST_EVENT_CAPS) return output_.push_event(event);
  GstCaps* caps = nullptr;
  gst_event_parse_caps(event, &caps);
  set_input(caps);
  gst_event_unref(event);
  return true;
}

const char* TranscodeSession::advice() const {
  if (segment_.format != GST_FORMAT_BYTES) return "";
  return kind_ == transcode::Kind::jpeg
             ? ". If buffers are not whole pictures, put jpegparse before this element"
             : kAdviceToParse;
}

void TranscodeSession::flush() {
  transcoder_.discard();
  pending_.clear();
  first_field_.reset();
  count_ = pushed_ = 0;
  outlet_.flush();
}

}  // namespace cudaj2k
