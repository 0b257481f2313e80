// JPEG and Part 1 to HT. Whatever is accepted has to come out whole, and Part 1 with the same samples.
#include "cuda/codestream/framing.h"
#include "cuda/transcode/transcoder.h"
#include "tests/fuzz/decoding.h"

namespace cudaj2k::fuzz {
namespace {

using transcode::Kind;

encode::Settings choose_settings(Dials& dials) {
  return {.quality = dials.pick(std::array{0, 0, 30, 95}),
          .max_bytes = dials.pick(std::array<size_t, 4>{0, 0, 0, 1500}),
          .layers = dials.pick(std::array{1, 1, 1, 3}),
          .levels = dials.pick(std::array<std::optional<int>, 4>{std::nullopt, 0, 1, 2})};
}

/// Empty if the input is its own result.
Data transcoded(Kind kind, Bytes input, Dials& dials) {
  static transcode::Transcoder for_jpeg(device(), Kind::jpeg);
  static transcode::Transcoder for_part1(device(), Kind::part1);
  transcode::Transcoder& transcoder = kind == Kind::jpeg ? for_jpeg : for_part1;
  constexpr std::array<std::optional<Wrapping>, 4> kWrappings = {std::nullopt, Wrapping::none,
                                                                 Wrapping::codestream_box, Wrapping::jph};
  Data result;
  transcoder.submit({.input = input,
                     .samples = transcoder.weigh(input),
                     .wrapping = dials.pick(kWrappings),
                     .settings = choose_settings(dials),
                     .allocate = [&](size_t size) { return (result = Data(size)).data(); }});
  throw_if_refused(transcoder.receive().error);
  return result;
}

/// The first, if there are two fields. Boxes may be left out on request, and with them a palette.
Bytes codestream_of(Bytes frame) {
  return split_file(frame.first(FrameScanner().scan(frame, true, true).size)).codestream;
}

Components decoded_result(Bytes result) {
  return without_refusal("the result", [&] {
    Components picture(codestream_of(result));
    verify(decode_into(picture.request()), "the result is damaged");
    return picture;
  });
}

void verify_recoding(Bytes input, Bytes result) {
  Components before(codestream_of(input));
  if (before.header().ht_magnitude_bound > 0) return;  // It is only wrapped anew, damage and all.
  verify(decode_into(before.request()), "a damaged frame is recoded");
  verify(have_same_codes(before, decoded_result(result)), "recoding changes the samples");
}

}  // namespace

void try_input(const Data& input, Dials& dials) {
  const Kind kind = transcode::kind_of(input).value_or(Kind::jpeg);
  const Data result = transcoded(kind, input, dials);
  if (kind == Kind::jpeg) {
    decoded_result(result);
  } else if (!result.empty()) {
    verify_recoding(input, result);
  }
}

}  // namespace cudaj2k::fuzz
