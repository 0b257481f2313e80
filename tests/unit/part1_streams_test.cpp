// Streams that OpenJPEG makes, judged by their source and by OpenJPEG.
#include <gmock/gmock.h>

#include "tests/support/decode.h"
#include "tests/support/edits.h"
#include "tests/support/recipes.h"

namespace cudaj2k::test {
namespace {

using testing::HasSubstr;

void expect_agreement(const Recipe& recipe, int reduce = 0) {
  const Stream stream = encode_with_openjpeg(recipe);
  const int tolerance = recipe.reversible ? 0 : lossy_tolerance(recipe.depth);
  EXPECT_TRUE(agree(decode_whole(stream.bytes, reduce),
                    decode_with_openjpeg(stream.bytes, stream.source, reduce), tolerance));
}

class SeededPart1 : public testing::TestWithParam<int> {};

TEST_P(SeededPart1, AgreesWithOpenJpeg) {
  Dice dice(GetParam());
  const Recipe recipe = random_part1_stream(dice).first;
  expect_agreement(recipe, recipe.tiles.x == 0 && recipe.chroma.x == 1 && dice.one_in(3)
                               ? dice.between(0, recipe.levels)
                               : 0);
}

INSTANTIATE_TEST_SUITE_P(Seeds, SeededPart1, testing::Range(0, seeds(200)));

TEST(Part1Streams, EveryCombinationOfStylesWholeAndTruncated) {
  for (int style = 0; style < 64; ++style) {
    SCOPED_TRACE(style);
    Recipe recipe{
        .size = {77, 53}, .components = 1, .depth = 12, .levels = 2, .blocks = {32, 16}, .seed = 5U * style};
    recipe.options = {"-M", std::to_string(style), "-r", "30,9,4,2,1"};
    const Stream stream = encode_with_openjpeg(recipe);
    EXPECT_TRUE(agree(decode_whole(stream.bytes), stream.source, 0));
    recipe.options.back() = std::to_string(2 + style % 7);
    expect_agreement(recipe);
  }
}

TEST(Part1Streams, ExtremeBlockShapesAndWideCoefficients) {
  for (const Pair blocks : {Pair{4, 4}, {1024, 4}, {4, 1024}, {64, 64}}) {
    const Stream stream = encode_with_openjpeg({.size = {2 * blocks.x + 37, 2 * blocks.y + 21},
                                                .depth = 16,
                                                .colour_transform = true,
                                                .levels = 1,
                                                .blocks = blocks});
    EXPECT_TRUE(agree(decode_whole(stream.bytes), stream.source, 0));
  }
}

TEST(Part1Streams, RegionsOfInterestProgressionChangesAndTileParts) {
  expect_agreement({.options = {"-ROI", "c=1,U=9"}});
  expect_agreement({.precincts = {32, 32}, .options = {"-POC", "T1=0,0,1,2,3,CPRL/T1=2,0,1,4,3,RLCP"}});
  for (const char* division : {"R", "L", "C"})
    expect_agreement({.tiles = {48, 40}, .order = "LRCP", .options = {"-TP", division, "-r", "9,3,1"}});
}

TEST(Part1Streams, HundredsOfComponents) {
  const Stream stream = encode_with_openjpeg({.size = {7, 8}, .components = 300, .levels = 1});
  EXPECT_TRUE(agree(decode_whole(stream.bytes), stream.source, 0));
}

TEST(Part1Streams, ShareAStreamWithHtComponents) {
  const Recipe recipe{.components = 1, .order = "CPRL"};
  const Stream whole =
      combine({encode_with_openjph(recipe), encode_with_openjpeg(recipe), encode_with_openjph(recipe)});
  EXPECT_TRUE(agree(decode_whole(whole.bytes), whole.source, 0));
}

/// A stream of one tile-part, taken apart at its SOP and EPH markers.
struct Packets {
  Data main_header;
  std::vector<Data> headers;
  std::vector<Data> bodies;

  explicit Packets(const Data& bytes) : main_header(slice(bytes, 0, find_marker(bytes, kSot))) {
    for (size_t at = find_marker(bytes, kSod) + 2; at < bytes.size() - 2;) {
      const size_t body = find_marker(bytes, kEph, at + 6) + 2;
      const size_t end = std::min(find_marker(bytes, kSop, body), bytes.size() - 2);
      headers.push_back(slice(bytes, at + 6, body));
      bodies.push_back(slice(bytes, body, at = end));
    }
  }

  static Data joined(const std::vector<Data>& pieces, size_t first, size_t end) {
    Data whole;
    for (size_t i = first; i < end; ++i) whole = join({whole, pieces[i]});
    return whole;
  }
};

const Stream& marked_stream() {
  static const Stream stream = encode_with_openjpeg(
      {.precincts = {32, 32}, .order = "LRCP", .options = {"-SOP", "-EPH", "-r", "20,5,1"}});
  return stream;
}

TEST(Part1Streams, PacketHeadersMayLieInPpmOrPpt) {
  const Packets packets(marked_stream().bytes);
  const size_t count = packets.headers.size();
  Data ppm;
  Data with_ppm;
  Data with_ppt;
  for (const auto& [first, end] : {std::pair<size_t, size_t>(0, count / 3), {count / 3, count}}) {
    const Data headers = Packets::joined(packets.headers, first, end);
    const Data bodies = Packets::joined(packets.bodies, first, end);
    ppm = join({ppm, big_endian(headers.size(), 4), headers});
    with_ppm = join({with_ppm, tile_part(0, {}, bodies)});
    const Data out_of_order = join({segment(kPpt, join({{1}, slice(headers, 9, headers.size())})),
                                    segment(kPpt, join({{0}, slice(headers, 0, 9)}))});
    with_ppt = join({with_ppt, tile_part(0, out_of_order, bodies)});
  }
  const Data split_in_a_length = join(
      {segment(kPpm, join({{0}, slice(ppm, 0, 2)})), segment(kPpm, join({{1}, slice(ppm, 2, ppm.size())}))});
  EXPECT_TRUE(agree(decode_whole(join({packets.main_header, split_in_a_length, with_ppm})),
                    marked_stream().source, 0));
  EXPECT_TRUE(agree(decode_whole(join({packets.main_header, with_ppt})), marked_stream().source, 0));
}

TEST(Part1Streams, ACutStreamGivesWhatItsWholePacketsHold) {
  constexpr size_t kLayersInCod = 6;
  const Data& bytes = marked_stream().bytes;
  const size_t per_layer = Packets(bytes).headers.size() / 3;
  size_t at = 0;
  for (size_t i = 0; i <= 2 * per_layer; ++i) at = find_marker(bytes, kSop, at + 6);
  const Decoded decoded = decode(slice(bytes, 0, at + 7));
  EXPECT_THAT(decoded.damage, HasSubstr("packet"));
  const Data two_layers = overwritten(bytes, find_marker(bytes, kCod) + kLayersInCod, {0, 2});
  EXPECT_TRUE(agree(decoded.image, decode_with_openjpeg(two_layers, decoded.image), 0));
}

TEST(Part1Streams, PacketsThatContradictPltAreReadAndReported) {
  constexpr size_t kFirstLengthInPlt = 5;
  const Data bytes = encode_with_openjpeg({.size = {16, 16}, .levels = 3, .options = {"-PLT"}}).bytes;
  Data shifted = bytes;
  const size_t first = find_marker(bytes, kPlt) + kFirstLengthInPlt;
  ++shifted[first];  // The sum stays true.
  --shifted[first + 1];
  const Decoded decoded = decode(shifted);
  EXPECT_THAT(decoded.damage, HasSubstr("PLT"));
  EXPECT_TRUE(agree(decoded.image, decode_whole(bytes), 0));
}

TEST(Part1Streams, SegmentationSymbolsRevealDamage) {
  const Data bytes = encode_with_openjpeg({.components = 1, .levels = 0, .options = {"-M", "32"}}).bytes;
  EXPECT_THAT(decode(overwritten(bytes, find_marker(bytes, kSod) + 40, {1, 2, 3})).damage,
              HasSubstr("code-block"));
}

TEST(Part1Streams, APaletteWithColumnsOfTheirOwnDepthsAndOrder) {
  const Stream indices = encode_with_openjpeg({.components = 1, .depth = 2});
  const Data palette =
      box("pclr", {0, 3, 3, 7, 11, 0x83, /**/ 1, 0x0F, 0xFF, 0x0F, /**/ 2, 0, 5, 7, /**/ 3, 1, 0, 8});
  const Data mapping = box("cmap", {0, 0, 1, 0, 0, 0, 1, 1, 0, 0, 1, 2});
  const Data reversed = box("cdef", {0, 3, 0, 0, 0, 0, 0, 3, 0, 1, 0, 0, 0, 2, 0, 2, 0, 0, 0, 1});
  // An index past the palette's end takes its last entry.
  const std::array<std::array<int, 4>, 3> columns = {{{-1, 7, -8, -8}, {4095, 5, 256, 256}, {1, 2, 3, 3}}};
  Image expected(3, indices.source[0]);
  for (size_t c = 0; c < 3; ++c) {
    for (int& sample : expected[c].samples) sample = columns[c][sample];
  }
  EXPECT_TRUE(agree(decode_whole(in_boxes(indices.bytes, join({palette, mapping, reversed}))), expected, 0));
}

}  // namespace
}  // namespace cudaj2k::test
