#include "gst/tensor/session.h"

#include "gst/coded_caps.h"

namespace cudaj2k::tensor {
namespace {

/// Whatever is wrong with one picture, such as a crop that it does not have, costs only that picture.
template <class Body>
auto for_one_picture(const Body& body) {
  try {
    return body();
  } catch (const Error& error) {
    throw Error(error.fault() == Fault::request ? Fault::unsupported : error.fault(), error.what());
  }
}

void check_tensor_size(size_t bytes) {
  constexpr size_t kMostBytes = 4'000'000'000;  // A pool counts in 32 bits.
  if (bytes > kMostBytes)
    throw Error(Fault::memory, "a tensor of ", bytes, " bytes is past the limit of ", kMostBytes);
}

}  // namespace

Session::Session(FilterElement* element, const Backend& backend, const Settings& settings)
    : element_(element),
      backend_(backend),
      settings_(settings),
      outlet_(&element->parent, element->srcpad, *backend.device()->meter(), "converted"),
      queue_(backend.device()->create_queue()),
      decoder_(backend.device()),
      idle_deliverer_(element, decoder_, [this] { deliver(); }) {
  planner_.guard_format();
  const Options options = settings.options();
  element->latency.gathered_frames = options.batch_size - 1;
  if (options.format.normalisation != Normalisation::mean_std &&
      !(options.format.mean.empty() && options.format.deviation.empty()))
    GST_ELEMENT_WARNING(element, LIBRARY, SETTINGS, ("mean and std count only with normalization=mean-std"),
                        (nullptr));
}

Session::~Session() {
  stop();
  flush();
  if (pool_) gst_buffer_pool_set_active(pool_.get(), FALSE);
}

/// The items in flight were planned already, so a batch goes on across a change of caps.
void Session::set_input(GstCaps* caps) {
  input_ = InputFormat::of(caps);
  const Fraction rate = frame_rate_of(caps);
  caps_hold_ = caps_hold_ && rate == frame_rate_;
  frame_rate_ = rate;
  element_->latency.period = frame_period(rate);
}

GstFlowReturn Session::handle(GstBuffer* buffer) {
  const Ref<GstBuffer> owned(buffer);
  ItemLabel label{count_++, GST_BUFFER_PTS(buffer), GST_BUFFER_DURATION(buffer)};
  try {
    if (GST_PAD_IS_FLUSHING(element_->srcpad)) return GST_FLOW_FLUSHING;
    submit(buffer, label);
  } catch (const Error& error) {
    if (error.blames_machine()) settle();  // Failures count only if they come in a row.
    outlet_.report(label.index, error);
  }
  // One out for one in: emptying the queue into a sink that waits for the clock would starve the decoder.
  if (decoder_.ready()) deliver();
  const unsigned most = settings_.decoding().max_frames_in_flight();
  while (most != 0 && pending_.size() >= most) deliver();
  idle_deliverer_.note_input(pending_.size());
  return outlet_.take_flow();
}

const Wish& Session::follow_downstream() {
  if ((is_between_batches() && gst_pad_check_reconfigure(element_->srcpad)) || !wish_) {
    const Ref<GstCaps> downstream(gst_pad_peer_query_caps(element_->srcpad, nullptr));
    caps_hold_ = false;
    return wish_.emplace(settings_.options(), downstream.get(), backend_.has_cuda_memory());
  }
  return *wish_;
}

void Session::submit(GstBuffer* buffer, ItemLabel& label) {
  const Wish& wish = follow_downstream();
  sync_controlled_values(element_, segment_, label.timestamp);
  ItemOptions options{settings_.decoding().options(), wish.options().fit, {}};
  options.decode.selection = wish.region().over(options.decode.selection);
  label.index = apply_item_metas(buffer, options).value_or(label.index);
  auto item = std::make_unique<Item>(buffer, input_, backend_.device()->context());
  const Format format = for_one_picture([&] {
    planner_.read(*item, options);
    return wish.choose(planner_, format_);
  });
  const bool changes = format != format_;
  if (changes) format.check();
  Load load = for_one_picture([&] { return planner_.plan(format, wish.cuda_memory()); });
  check_tensor_size(format.item_bytes() * wish.options().batch_size);
  load.batch_items = wish.options().batch_size;
  while (!decoder_.has_room_for(load)) deliver();
  decoder_.admit(load);

  if (changes || (is_between_batches() && !caps_hold_)) start_format(wish, format);
  if (is_between_batches())
    batches_.emplace_back(pool_.get(), wish.cuda_memory(), format, wish.options().batch_size);
  pending_.push_back({std::move(item), planner_.submit(decoder_, batches_.back().next_slot())});
  batches_.back().add(label);
  element_->latency.most_frames = decoder_.best_depth();
  if (changes) try_format(format);
}

/// The caps wait for the first tensor.
void Session::start_format(const Wish& wish, const Format& format) {
  end_batch();
  const size_t bytes = format.item_bytes() * wish.options().batch_size;
  caps_hold_ = false;
  caps_ = wish.caps_for(format, frame_rate_);
  if (pool_) gst_buffer_pool_set_active(pool_.get(), FALSE);
  pool_ = backend_.make_byte_pool(caps_.get(), bytes, format.planes()[0].pitch);
  caps_hold_ = format == format_;
  element_->latency.gathered_frames = wish.options().batch_size - 1;
}

/// Only a picture that decodes may set the format for those after it.
void Session::try_format(const Format& format) {
  caps_hold_ = deliver();
  if (caps_hold_) {
    format_ = format;
  } else {
    end_batch();
  }
}

/// Returns whether the item succeeded.
bool Session::deliver() {
  const std::optional<Error> error = receive_item(decoder_, pending_.front().requests);
  pending_.pop_front();
  const ItemLabel label = batches_.front().end_item(!error);
  if (error) {
    outlet_.report(label.index, *error);
  } else {
    outlet_.note_success();
  }
  send_finished();
  return !error;
}

void Session::send_finished() {
  while (!batches_.empty() && batches_.front().is_done()) {
    Ref<GstBuffer> tensor = batches_.front().finish(*queue_);
    batches_.pop_front();
    if (tensor && outlet_.set_caps(caps_.get())) outlet_.push(std::move(tensor));
  }
}

void Session::settle() {
  while (!pending_.empty()) deliver();
}

void Session::end_batch() {
  settle();
  if (!batches_.empty()) batches_.back().close();
  send_finished();
}

bool Session::handle_serialised(GstEvent* event) {
  Ref<GstEvent> owned(event);
  switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_CAPS: {
      GstCaps* caps = nullptr;
      gst_event_parse_caps(event, &caps);
      set_input(caps);
      return true;
    }
    case GST_EVENT_FLUSH_STOP:
      flush();
      break;
    case GST_EVENT_SEGMENT:
      end_batch();
      gst_event_copy_segment(event, &segment_);
      break;
    case GST_EVENT_SEGMENT_DONE:
      end_batch();
      break;
    case GST_EVENT_EOS:
      end_batch();
      outlet_.end_stream(segment_.format == GST_FORMAT_BYTES && !input_.video ? kAdviceToParse : "");
      break;
    default:
      settle();
  }
  return outlet_.push_event(owned.release());
}

void Session::flush() {
  decoder_.discard();
  pending_.clear();
  batches_.clear();
  count_ = 0;
  outlet_.flush();
}

}  // namespace cudaj2k::tensor
