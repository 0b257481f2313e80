#include "gst/tensor/item.h"

#include "cuda/plan/raw_planner.h"
#include "gst/picture_layout.h"
#include "gst/pinned_allocator.h"

namespace cudaj2k::tensor {
namespace {

StreamFormat describe_video(const GstVideoInfo& info, const Header& header, const TrueDepths& depths) {
  StreamFormat stream;
  stream.pixels = header.pixels();
  std::ranges::copy(header.channels, stream.channels.begin());
  stream.colour_space = colour_space_of(*info.finfo);
  stream.colorimetry = info.colorimetry;
  stream.chroma = chroma_of(*info.finfo);
  stream.chroma_site = info.chroma_site;
  if (depths[0].depth == 0) return stream;
  // The decoder may have had to put grey into a format with colours, or an opaque picture into one with
  // alpha.
  const StreamFormat blank;
  for (int c = 1; c < 4; ++c)
    stream.channels[c] = depths[c].depth != 0 ? stream.channels[c] : blank.channels[c];
  if (depths[1].depth == 0) stream.colour_space = ColourSpace::grey;
  return stream;
}

}  // namespace

InputFormat InputFormat::of(const GstCaps* caps) {
  InputFormat format{Label::of(caps), {}};
  if (!gst_structure_has_name(gst_caps_get_structure(caps, 0), "video/x-raw")) return format;
  GstVideoInfo& info = format.video.emplace();
  require(gst_video_info_from_caps(&info, caps) &&
              std::ranges::count(known_formats(), info.finfo, &KnownFormat::info) != 0,
          "the caps are not of a video format that is known");
  return format;
}

Item::Item(GstBuffer* buffer, const InputFormat& format, ForeignHandle context)
    : buffer_(gst_buffer_ref(buffer)), label_(format.label) {
  if (format.video) {
    raw_ = std::make_unique<MappedPicture>(*format.video, buffer, context);
  } else {
    mapping_ = std::make_unique<Mapping>(buffer, GST_MAP_READ);
    coded_ = {mapping_->data(), mapping_->size()};
  }
}

void ItemPlanner::read(Item& item, const ItemOptions& options) {
  options_ = options;
  coded_ = item.coded_;
  request_ = {};
  if (item.raw_) {
    const TrueDepths depths = read_sample_meta(item.buffer_.get(), item.raw_->info().finfo->format);
    request_.raw_format = std::make_shared<SourceFormat>(source_format(item.raw_->info(), depths));
    item.raw_->aim(request_.raw);
    describe_raw(*request_.raw_format, raw_header_);
    stream_ = describe_video(item.raw_->info(), raw_header_, depths);
  } else {
    request_.input_pinned = item.mapping_ && is_pinned(item.mapping_->memory());
    header_.read(coded_);
    stream_ = describe_stream(header_, item.label_, codestreams_in(coded_, header_, item.label_));
    if (guard_) guard_->check(stream_, header_, coded_);
  }
  source_ = {stream_.channels, encoding_of(stream_), rendering_for(stream_, options.decode.xyz)};
}

Size ItemPlanner::size(Size given) const {
  const auto side = [](int64_t length) { return length != 0 ? std::optional(length) : std::nullopt; };
  return stream_.frame_size(options_.decode.selection, side(given.width), side(given.height));
}

Load ItemPlanner::plan(const Format& format, bool on_device) {
  Selection selection = options_.decode.selection;
  selection.region =
      fitted(selection.region.within(stream_.size()), format.size, options_.fit, selection.reduce);
  // Everything is said with zeros, which lets the decoder upload early.
  if (selection.region.within(stream_.size()).size() == stream_.size()) selection.region = {};
  if (request_.raw_format) selection.reduce = 0;
  if (stream_.codestreams > format.size.height)
    throw Error(Fault::unsupported, "two fields do not fit one row");
  request_.selection = stream_.for_codestream(selection);
  for (int i = 0; i < stream_.codestreams; ++i) layouts_[i] = layout_for(format, i);

  const Header& header = request_.raw_format ? raw_header_ : header_;
  const View view = choose_view(header, request_.selection, *layouts_[0], fewest_levels(header.defaults));
  FrameCost cost =
      request_.raw_format ? estimate_raw_cost(header, view, request_.raw) : estimate_cost(header, view);
  if (view.scaled) cost.add_resampling(layouts_[0]->size);
  request_.samples = cost.samples;
  return {cost, format.item_bytes(), on_device};
}

std::shared_ptr<PictureLayout> ItemPlanner::layout_for(const Format& format, int codestream) const {
  auto layout = std::make_shared<PictureLayout>();
  const Size natural = size({});
  layout->size = format.size;
  layout->shrinks = format.size.width < natural.width && format.size.height < natural.height;
  layout->conversion = conversion_for(source_, format, options_.flip);
  layout->planes = format.planes();
  layout->bytes = format.item_bytes();
  place_codestream(stream_, codestream, options_.flip.y, *layout);
  return layout;
}

int ItemPlanner::submit(ItemDecoder& decoder, Slot slot) {
  request_.picture = slot.address;
  request_.picture_stream = slot.stream;
  const std::array<Bytes, 2> inputs = split_fields(coded_, stream_.codestreams);
  for (int i = 0; i < stream_.codestreams; ++i) {
    request_.input = inputs[i];
    request_.layout = layouts_[i];
    decoder.submit(request_);
  }
  return stream_.codestreams;
}

std::optional<Error> receive_item(ItemDecoder& decoder, int requests) {
  std::optional<Error> error;
  for (; requests > 0; --requests) {
    const DecodeOutcome outcome = decoder.receive();
    if (!outcome.damage.empty()) error.emplace(Fault::damaged, outcome.damage);
    if (outcome.error) error = outcome.error;
  }
  return error;
}

}  // namespace cudaj2k::tensor
