// Any part of any frame, through both block decoders, into its components, a video format or a tensor.
#include "gst/picture_layout.h"
#include "gst/tensor/item.h"
#include "tests/fuzz/decoding.h"

namespace cudaj2k::fuzz {
namespace {

Selection choose_selection(Size picture, Dials& dials) {
  Region region{dials.share_of(picture.width), dials.share_of(picture.height)};
  region.width = dials.below(picture.width - region.x + 1);
  region.height = dials.below(picture.height - region.y + 1);
  return {region, dials.below(8), dials.below(4)};
}

std::optional<int64_t> choose_side(Dials& dials) {
  const int side = dials.below(256);
  return side > 0 ? std::optional(side) : std::nullopt;
}

void verify_depths(const Components& picture) {
  for (size_t c = 0; c < picture.count(); ++c) {
    const int end = 1 << picture.info(c).depth;
    verify(std::ranges::all_of(picture.codes(c), [&](int code) { return code < end; }), "component ", c,
           " has a code of too many bits");
  }
}

void as_components(Bytes frame, const Selection& selection, Dials& dials) {
  const std::optional<int64_t> width = choose_side(dials);
  Components picture(frame, selection, width, choose_side(dials));
  const DecodeRequest request = picture.request();
  std::fill_n(request.picture, request.layout->bytes, 0xFF);  // What stays unwritten has too many bits.
  decode_into(request);
  verify_depths(picture);
}

/// Damaged or not, a picture must show nothing of the frames before it.
void after_another_frame(Bytes frame, const Selection& selection, Dials& /*dials*/) {
  static Decoder other(device());
  Components first(frame, selection);
  Components second(frame, selection);
  decode_into(first.request());
  other.submit(second.request());
  verify(!other.receive().error && have_same_codes(first, second), "two decoders disagree");
}

void as_region_of_whole(Bytes frame, const Selection& selection, Dials& /*dials*/) {
  Components whole(frame, {.max_layers = selection.max_layers});
  Components part(frame, {.region = selection.region, .max_layers = selection.max_layers});
  const auto is_full_size = [&](const ChannelInfo& channel) {
    return whole.header().step_of(channel.source.component) == Step{};
  };
  if (!std::ranges::all_of(whole.header().channels, is_full_size) || !decode_into(whole.request())) return;
  verify(without_refusal("a region", [&] { return decode_into(part.request()); }),
         "only a region is damaged");
  for (size_t c = 0; c < part.count(); ++c) {
    for (size_t y = 0; y < part.height(c); ++y) {
      const size_t first = (selection.region.y + y) * whole.width(c) + selection.region.x;
      verify(std::ranges::equal(part.codes(c).subspan(y * part.width(c), part.width(c)),
                                whole.codes(c).subspan(first, part.width(c))),
             "a region differs from the whole, in row ", y, " of component ", c);
    }
  }
}

Ref<GstCaps> choose_video_caps(Dials& dials) {
  Ref<GstCaps> caps(gst_caps_new_simple("video/x-raw", "format", G_TYPE_STRING,
                                        dials.pick(known_formats()).info->name, nullptr));
  for (const char* name : {"width", "height"}) {
    if (const std::optional<int64_t> side = choose_side(dials))
      gst_caps_set_simple(caps.get(), name, G_TYPE_INT, static_cast<int>(*side), nullptr);
  }
  return caps;
}

void as_video(Bytes frame, const Selection& selection, Dials& dials) {
  Header header;
  header.read(frame);
  const StreamFormat stream = describe_stream(header, {}, 1 + dials.below(2));
  const auto output = choose_output(stream, {.selection = selection}, choose_video_caps(dials).get(), false);
  if (!output) return;
  const Selection part = stream.for_codestream(selection);
  choose_view(header, part, {.size = output->size}, fewest_levels(header.defaults));  // For the limits.
  GstVideoInfo info;
  gst_video_info_set_format(&info, output->format->format, output->size.width, output->size.height);
  Data picture(info.size);
  const int field = dials.below(stream.codestreams);
  decode_into({.input = frame,
               .selection = part,
               .layout = std::make_shared<PictureLayout>(picture_layout(stream, *output, info, field)),
               .picture = picture.data()});
}

void as_tensor(Bytes frame, const Selection& selection, Dials& dials) {
  using namespace tensor;
  static ItemDecoder decoder(device());
  Item item(frame);
  ItemPlanner planner;
  const int flips = dials.below(4);
  planner.read(item,
               {{.selection = selection}, static_cast<Fit>(dials.below(3)), {flips % 2 == 1, flips > 1}});
  Format format{.size = planner.size({dials.below(256), dials.below(256)}),
                .channels = 1 + dials.below(4),
                .layout = static_cast<Layout>(dials.below(2)),
                .element = static_cast<Element>(dials.below(kElementNames.size()))};
  if (is_integer(format.element)) format.normalisation = Normalisation::integer;
  format.check();
  planner.plan(format, false);
  Data elements(format.item_bytes());
  throw_if_refused(receive_item(decoder, planner.submit(decoder, {.address = elements.data()})));
}

}  // namespace

void try_input(const Data& input, Dials& dials) {
  constexpr std::array kWays = {as_components, after_another_frame, as_region_of_whole, as_video, as_tensor};
  const auto decode = dials.pick(kWays);
  Header header;
  header.read(input);
  decode(input, choose_selection(header.pixels().size(), dials), dials);
}

}  // namespace cudaj2k::fuzz
