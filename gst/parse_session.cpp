#include "gst/parse_session.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "cuda/codestream/box_writer.h"
#include "gst/plugin.h"

namespace cudaj2k {

/// Each file that concat joins has a segment of bytes. The base class would guess a time for that, and then
/// drop the file's frames as too early. So they go on in the segment before.
bool ParseSession::note_event(GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) in_segment_ = false;
  if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) stream_is_new_ = true;
  if (GST_EVENT_TYPE(event) != GST_EVENT_SEGMENT) return true;
  const GstSegment* segment = nullptr;
  gst_event_parse_segment(event, &segment);
  const bool joined = in_segment_ && stream_is_new_ && !timed_ && segment->format == GST_FORMAT_BYTES;
  in_segment_ = true;
  stream_is_new_ = false;
  timed_ = segment->format == GST_FORMAT_TIME;
  return !joined;
}

/// When the parser pulls its input, no caps come, though a filter before it may name some.
void ParseSession::ask_for_input_caps() {
  const Ref<GstCaps> offered(gst_pad_peer_query_caps(element_->sinkpad, nullptr));
  set_input(gst_caps_is_fixed(offered.get()) ? offered.get()
                                             : Ref<GstCaps>(gst_caps_new_empty_simple("image/x-jpc")).get());
}

void ParseSession::begin_frame() {
  scanner_ = {};
  seen_ = first_field_bytes_ = 0;
  if (!input_caps_ && !next_caps_) ask_for_input_caps();
  if (!next_caps_) return;
  input_caps_ = std::move(next_caps_);
  label_ = Label::of(input_caps_.get());
  const GstStructure* fields = gst_caps_get_structure(input_caps_.get(), 0);
  framed_ = g_strcmp0(gst_structure_get_string(fields, "alignment"), "frame") == 0;
  negotiated_ = false;
}

GstFlowReturn ParseSession::handle(GstBaseParseFrame* frame, int& skip) {
  if (!input_caps_ || (frame->flags & GST_BASE_PARSE_FRAME_FLAG_NEW_FRAME) != 0) begin_frame();
  FrameScanner::Answer answer{false, kFrameStartBytes};
  {
    clock_.enter(Phase::parse);
    const Mapping input(frame->buffer, GST_MAP_READ);
    const Bytes data(input.data(), input.size());
    skip = static_cast<int>(bytes_before_frame(data));
    if (skip == 0) answer = scan_frame(data);
    if (answer.complete) finish(frame, data.first(answer.size));
    clock_.enter(Phase::none);
  }
  gst_base_parse_set_min_frame_size(element_, answer.complete ? kFrameStartBytes : answer.size);
  return answer.complete ? gst_base_parse_finish_frame(element_, frame, static_cast<int>(answer.size))
                         : GST_FLOW_OK;
}

size_t ParseSession::bytes_before_frame(Bytes data) {
  const size_t count = data.size() < kFrameStartBytes
                           ? data.size()
                           : std::min(find_frame_start(data, 0), data.size() - kFrameStartBytes + 1);
  // Files that were saved over longer ones have stale bytes after their frame. Other data may have been a
  // frame.
  const bool trailer = std::exchange(buffer_has_trailer_, false);
  const bool padding = std::ranges::all_of(data.first(count), [](uint8_t byte) { return byte == 0; });
  lost_data_ = lost_data_ || (!trailer && !padding && count >= kFrameStartBytes);
  if ((count == 0 || timed_) && std::exchange(lost_data_, false)) {
    meter_.count_error();
    GST_ELEMENT_WARNING(element_, STREAM, DECODE,
                        ("Skipping data that starts with neither a JPEG 2000 codestream nor a JP2 signature"),
                        (nullptr));
  }
  return count;
}

/// A frame is one codestream, or one for each field.
FrameScanner::Answer ParseSession::scan_frame(Bytes data) {
  constexpr size_t kMostPadding = 64 << 10;
  if (first_field_bytes_ == 0) {
    const FrameScanner::Answer first = scan(data);
    if (!first.complete || !awaits_second_field(data, first.size)) return first;
    first_field_bytes_ = first.size;
  }
  const size_t second = find_frame_start(data, first_field_bytes_);
  if (second + kFrameStartBytes > data.size()) {
    if (!GST_BASE_PARSE_DRAINING(element_) && data.size() < first_field_bytes_ + kMostPadding)
      return {false, data.size() + 1};
    return {true, std::exchange(first_field_bytes_, 0)};
  }
  FrameScanner::Answer answer = scan(data.subspan(second));
  answer.size += second;
  if (answer.complete) first_field_bytes_ = 0;
  return answer;
}

bool ParseSession::awaits_second_field(Bytes data, size_t size) {
  if (!label_.interlaced) return false;
  if (timed_ && find_frame_start(data, size) < data.size()) return true;
  try {
    header_.read(data.first(size));
    return label_.is_field(header_);
  } catch (const Error&) {
    return label_.says_fields;
  }
}

FrameScanner::Answer ParseSession::scan(Bytes data) {
  // Where upstream keeps time, a buffer that starts a frame ends the one before, whatever lengths that
  // claims.
  const size_t seen = std::exchange(seen_, data.size());
  const bool overtaken = timed_ && seen > 0 && seen < data.size() && surely_starts_frame(data.subspan(seen));
  FrameScanner::Answer answer = scanner_.scan(
      overtaken ? data.first(seen) : data, overtaken || GST_BASE_PARSE_DRAINING(element_), timed_ || framed_);
  if (answer.complete) {
    seen_ = 0;
    buffer_has_trailer_ = timed_ && answer.size < data.size();
    return answer;
  }
  // The base class gathers the whole frame again for each look, so looks come in growing steps.
  constexpr size_t kSmallFrame = 256 << 10;
  const size_t step = data.size() + data.size() / 8 + 1;
  if (timed_) answer.size = std::min(answer.size, step);
  if (!timed_ && answer.searching && data.size() > kSmallFrame) answer.size = step;
  return answer;
}

/// A frame whose header cannot be read still goes on, for the decoder to name the cause. So does one
/// whose packets belie a new format, under the old caps: a muxer would stop at new ones.
void ParseSession::finish(GstBaseParseFrame* frame, Bytes bytes) {
  const std::optional<Description> description = Description::of(bytes, label_, header_);
  const bool sound = description && !guard_.doubts(*description, header_, bytes);
  const bool reconfigure = sound && gst_pad_check_reconfigure(element_->srcpad);
  if ((!negotiated_ || reconfigure || (sound && description != described_)) && !negotiate(description)) {
    if (reconfigure) gst_pad_mark_reconfigure(element_->srcpad);
    drop(frame);
    return;
  }
  if (dropped_ > 0) follow_gap(frame->buffer);
  if (description && orientation_.follow(header_.boxes.exif)) tag_orientation();
  meter_.count_frame();
  sound ? patience_.renew() : meter_.count_error();
  GST_BUFFER_FLAG_UNSET(frame->buffer, GST_BUFFER_FLAG_DELTA_UNIT);
  if (description && std::string_view(media_type(description->wrapping)) != media_type(output_wrapping_))
    rewrap(frame, bytes, *description);
}

void ParseSession::tag_orientation() {
  const Ref<GstTagList> tags(gst_tag_list_new_empty());
  orientation_.add_to(tags.get());
  gst_base_parse_merge_tags(element_, tags.get(), GST_TAG_MERGE_KEEP);  // A container's outranks it.
}

void ParseSession::drop(GstBaseParseFrame* frame) {
  meter_.count_error();
  GST_ELEMENT_WARNING(element_, STREAM, DECODE, ("A frame is dropped: downstream refuses its format"),
                      ("It has %" G_GINT64_FORMAT "x%" G_GINT64_FORMAT " pixels",
                       header_.canvas.image.width(), header_.canvas.image.height()));
  frame->flags |= GST_BASE_PARSE_FRAME_FLAG_DROP;
  ++dropped_;
  dropped_time_ = GST_BUFFER_DTS_OR_PTS(frame->buffer);
}

/// Where the base class makes up timestamps, it gives a dropped frame's to the next.
void ParseSession::follow_gap(GstBuffer* buffer) {
  GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_DISCONT);
  const int frames = std::exchange(dropped_, 0);
  if (GST_BUFFER_DTS_OR_PTS(buffer) != dropped_time_ || !GST_BUFFER_DURATION_IS_VALID(buffer)) return;
  for (GstClockTime* time : {&GST_BUFFER_PTS(buffer), &GST_BUFFER_DTS(buffer)}) {
    if (GST_CLOCK_TIME_IS_VALID(*time)) *time += frames * GST_BUFFER_DURATION(buffer);
  }
}

/// Returns false if the frame is to be dropped instead.
bool ParseSession::negotiate(const std::optional<Description>& description) {
  const Wrapping wrapping =
      choose_wrapping(element_->srcpad, description ? description->wrapping : Wrapping::none);
  const Ref<GstCaps> caps = coded_caps(input_caps_.get(), wrapping);
  if (description) describe_frame(header_, description->stream, caps.get());
  set_rate(caps.get());
  if (patience_.drops_frame_with(caps.get(), element_->srcpad)) return false;
  described_ = description;
  output_wrapping_ = wrapping;
  negotiated_ = gst_pad_set_caps(element_->srcpad, caps.get());
  return true;
}

void ParseSession::set_rate(GstCaps* caps) {
  FrameRate rate = timed_ ? FrameRate{0, 1} : default_rate_;
  gst_structure_get_fraction(gst_caps_get_structure(caps, 0), "framerate", &rate.frames, &rate.seconds);
  gst_caps_set_simple(caps, "framerate", GST_TYPE_FRACTION, rate.frames, rate.seconds, nullptr);
  if (rate.frames > 0) gst_base_parse_set_frame_rate(element_, rate.frames, rate.seconds, 0, 0);
}

void ParseSession::rewrap(GstBaseParseFrame* frame, Bytes bytes, const Description& description) const {
  frame->out_buffer = gst_buffer_new();
  gst_buffer_copy_into(frame->out_buffer, frame->buffer, GST_BUFFER_COPY_METADATA, 0, -1);
  const size_t second = label_.interlaced ? find_second_field(bytes) : bytes.size();
  append_rewrapped(frame, 0, bytes.first(second), description);
  if (second == bytes.size()) return;
  try {
    append_rewrapped(frame, second, bytes.subspan(second), description);
  } catch (const Error& error) {
    GST_ELEMENT_WARNING(element_, STREAM, DECODE, ("Skipping a second field: %s", error.what()), (nullptr));
  }
}

/// The codestream's memory is shared, not copied. `bytes` lie at `offset` in the input.
void ParseSession::append_rewrapped(GstBaseParseFrame* frame, size_t offset, Bytes bytes,
                                    const Description& description) const {
  BoxInfo boxes;
  Bytes codestream = unwrap(bytes, boxes);
  if (codestream.size() >= kFrameStartBytes)
    codestream = codestream.first(FrameScanner().scan(codestream, true, true).size);
  if (output_wrapping_ != Wrapping::none) {
    const std::vector<uint8_t> prefix = output_wrapping_ == Wrapping::codestream_box
                                            ? codestream_box_header(codestream.size())
                                            : file_header(header_.canvas, header_.ht_magnitude_bound > 0,
                                                          boxes_for(description.stream), codestream.size());
    frame->out_buffer =
        gst_buffer_append(frame->out_buffer, gst_buffer_new_memdup(prefix.data(), prefix.size()));
  }
  gst_buffer_copy_into(frame->out_buffer, frame->buffer, GST_BUFFER_COPY_MEMORY,
                       offset + (codestream.data() - bytes.data()), codestream.size());
}

}  // namespace cudaj2k
