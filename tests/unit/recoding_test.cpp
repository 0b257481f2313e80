// Part 1 to HT.
#include <gmock/gmock.h>

#include "tests/support/decode.h"
#include "tests/support/edits.h"
#include "tests/support/recipes.h"
#include "tests/support/transcode.h"

namespace cudaj2k::test {
namespace {

using testing::HasSubstr;

Stream truncated_stream(Pair size = {200, 120}) {
  return encode_with_openjpeg(
      {.size = size, .colour_transform = true, .reversible = false, .options = {"-r", "40,9"}});
}

class SeededRecodings : public testing::TestWithParam<uint32_t> {};

TEST_P(SeededRecodings, GiveOpenJpegTheSameSamples) {
  Dice dice(GetParam());
  const Stream stream = random_part1_stream(dice).second;
  const Data recoded = from_part1(stream.bytes);
  EXPECT_TRUE(agree(decode_whole(recoded), decode_whole(stream.bytes), 0));
  EXPECT_TRUE(agree(decode_with_openjpeg(recoded, stream.source),
                    decode_with_openjpeg(stream.bytes, stream.source), 0));
}

INSTANTIATE_TEST_SUITE_P(Seeded, SeededRecodings, testing::Range(0U, seeds(120U)));

TEST(Recoding, IsReadByOpenJphAndFfmpeg) {
  const Stream stream = truncated_stream();
  const Data recoded = from_part1(stream.bytes);
  const Image expected = decode_with_openjpeg(stream.bytes, stream.source);
  EXPECT_TRUE(agree(decode_with_openjph(recoded, stream.source), expected, 1));
  EXPECT_TRUE(
      agree(decode_with_ffmpeg(recoded, stream.source), decode_with_ffmpeg(stream.bytes, stream.source), 0));
}

TEST(Recoding, KeepsGeometryStepsProfileAndRemarks) {
  const Data source = overwritten(encode_with_openjpeg({.depth = 12,
                                                        .colour_transform = true,
                                                        .reversible = false,
                                                        .blocks = {32, 16},
                                                        .precincts = {64, 64},
                                                        .offset = {3, 5},
                                                        .tiles = {50, 40},
                                                        .order = "CPRL",
                                                        .options = {"-C", "a remark", "-TLM", "-PLT"}})
                                      .bytes,
                                  kRsiz, {0, 3});
  const Data recoded = from_part1(source);
  std::array<Header, 2> headers;
  headers[0].read(source);
  headers[1].read(recoded);
  EXPECT_EQ(std::exchange(headers[1].canvas.profile, 3), 0x4000);
  EXPECT_TRUE(headers[1].canvas == headers[0].canvas && headers[1].holds_xyz());
  EXPECT_EQ(std::exchange(headers[1].defaults.components[2].coding.block_style, 0), block_style::kHt);
  EXPECT_TRUE(headers[1].defaults.components[2].coding == headers[0].defaults.components[2].coding);
  EXPECT_TRUE(headers[1].defaults.components[2].quantisation ==
              headers[0].defaults.components[2].quantisation);
  EXPECT_EQ(headers[1].defaults.order, Progression::cprl);
  EXPECT_EQ(headers[1].tile_part_lengths.size(), headers[0].canvas.tile_count());
  EXPECT_FALSE(std::ranges::search(recoded, segment(kCpf, {0, 4})).empty());
  EXPECT_FALSE(std::ranges::search(recoded, std::string_view("a remark")).empty());
  EXPECT_LT(find_marker(recoded, kPlt), recoded.size());
}

TEST(Recoding, KeepsEveryBoxOrChangesTheWrapping) {
  const Data bare = truncated_stream().bytes;
  const Data recoded = from_part1(bare);
  const Data header = join({box("ihdr", Data(14)), colour_box(16)});
  const Data xml = box("xml ", Data(30, 'x'));
  const Data jp2 = join({overwritten(in_boxes(bare, header), 20, {'j', 'p', '2'}), xml});
  EXPECT_TRUE(from_part1(jp2) == join({in_boxes(recoded, header), xml}));
  EXPECT_TRUE(from_part1(jp2, Wrapping::none) == recoded);
  EXPECT_TRUE(from_part1(box("jp2c", bare)) == box("jp2c", recoded));
  EXPECT_TRUE(from_part1(join({bare, Data(50)})) == recoded);
  EXPECT_TRUE(from_part1(slice(bare, 0, bare.size() - 2)) == recoded);
  write_file(temporary("wrapped.jph"), from_part1(bare, Wrapping::jph));
  run_checked({"opj_decompress", "-i", temporary("wrapped.jph"), "-o", temporary("wrapped.ppm")});
}

TEST(Recoding, PassesHtThroughAndDoesBothFields) {
  const Data ht = encode_with_openjph({}).bytes;
  const Data first = truncated_stream().bytes;
  const Data second = truncated_stream({200, 119}).bytes;
  EXPECT_TRUE(from_part1(ht) == ht);
  EXPECT_TRUE(from_part1(ht, Wrapping::codestream_box) == box("jp2c", ht));
  EXPECT_TRUE(from_part1(join({first, Data(3), second})) == join({from_part1(first), from_part1(second)}));
  EXPECT_TRUE(from_part1(join({box("jp2c", first), box("jp2c", second)})) ==
              join({box("jp2c", from_part1(first)), box("jp2c", from_part1(second))}));
}

TEST(Recoding, NotesDataAfterTheFrameButNotPadding) {
  const Data frame = truncated_stream().bytes;
  const auto results =
      transcode_all(transcode::Kind::part1, {join({frame, Data(99, 'x')}), join({frame, Data(99)})});
  EXPECT_THAT(results[0].note, HasSubstr("data after the picture"));
  EXPECT_EQ(results[1].note, "");
  EXPECT_TRUE(results[0].bytes == from_part1(frame));
}

TEST(Recoding, ABadFrameIsNamedAndCostsNoOther) {
  const Data good = truncated_stream().bytes;
  const Data guarded = encode_with_openjpeg({.options = {"-M", "32"}}).bytes;
  const std::vector<std::pair<Data, std::string>> cases = {
      {{1, 2, 3}, "neither a JPEG 2000 codestream"},
      {slice(good, 0, good.size() / 2), "cut short"},
      {join({good, slice(good, 0, 900)}), "cut short"},
      {overwritten(good, find_marker(good, kSot) + 14, Data(512)), "no packet uses"},
      {join({good, good, good}), "more than one frame"},
      {overwritten(guarded, guarded.size() - 900, Data(40, 0x55)), "code-block is damaged"},
      {overwritten(guarded, find_marker(guarded, kQcd) + 5, {31 << 3}), "bit-planes"}};
  std::vector<Data> inputs;
  for (const auto& [input, cause] : cases) inputs.insert(inputs.end(), {input, good});
  const std::vector<Transcoded> results = transcode_all(transcode::Kind::part1, inputs);
  for (size_t i = 0; i < cases.size(); ++i) {
    EXPECT_THAT(results[2 * i].error, HasSubstr(cases[i].second)) << i;
    EXPECT_TRUE(results[2 * i + 1].bytes == from_part1(good)) << i;
  }
}

TEST(Recoding, SeededDamageGivesAMessageOrTheSameSamples) {
  const Data good =
      encode_with_openjpeg({.size = {70, 40}, .blocks = {16, 16}, .options = {"-r", "12,4"}}).bytes;
  std::vector<Data> inputs(200, good);
  Dice dice(1);
  for (Data& input : inputs)
    input[dice.between(kSsiz, static_cast<int>(good.size()) - 1)] ^= 1 << dice.between(0, 7);
  const std::vector<Transcoded> results = transcode_all(transcode::Kind::part1, inputs);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!results[i].error.empty()) continue;
    EXPECT_TRUE(agree(decode_whole(results[i].bytes), decode_whole(inputs[i]), 0)) << i;
  }
  EXPECT_GT(std::ranges::count(results, "", &Transcoded::error), 50);
}

TEST(RecodingLimits, HoldForASecondCodestream) {
  const Data field = encode_with_openjpeg({}).bytes;
  const auto results = transcode_all(transcode::Kind::part1, {join({field, resized(field, 20000, 20000)})});
  EXPECT_THAT(results[0].error, testing::HasSubstr("samples; the limit"));
}

}  // namespace
}  // namespace cudaj2k::test
