// Frames as they really arrive: wrapped, padded, cut, damaged, or past what we do.
#include <gmock/gmock.h>

#include "tests/support/decode.h"
#include "tests/support/edits.h"
#include "tests/support/recipes.h"

namespace cudaj2k::test {
namespace {

using testing::HasSubstr;

const Stream& clean() {
  static const Stream stream = encode_with_openjph({.size = {200, 120}, .colour_transform = true});
  return stream;
}

TEST(Untidy, FramesGiveTheCleanPicture) {
  const Data& bytes = clean().bytes;
  const size_t sot = find_marker(bytes, kSot);
  const Data no_eoc = slice(bytes, 0, bytes.size() - 2);
  const Data open_ended = overwritten(bytes, sot + kPsot, big_endian(0, 4));
  const std::vector<std::pair<const char*, Data>> frames = {
      {"JPH", in_boxes(bytes, colour_box(16))},
      {"a box after the codestream", join({in_boxes(bytes, {}), box("xml ", {'<', '>'})})},
      {"jp2c box", box("jp2c", bytes)},
      {"reversed jp2c box", box("c2pj", bytes)},
      {"padding", join({bytes, Data(100, 0)})},
      {"junk after EOC", join({bytes, Data(100, 0xAB)})},
      {"no EOC", no_eoc},
      {"padding for EOC", join({no_eoc, {0}})},
      {"Psot of zero", open_ended},
      {"Psot of zero and no EOC", slice(open_ended, 0, bytes.size() - 2)},
      {"a wrong count of tile-parts", overwritten(bytes, sot + 11, {5})},
      {"EOC in a comment",
       join({slice(bytes, 0, sot), {0xFF, 0x64, 0, 6, 0, 0, 0xFF, 0xD9}, slice(bytes, sot, bytes.size())})},
  };
  for (const auto& [name, frame] : frames) EXPECT_TRUE(agree(decode_whole(frame), clean().source, 0)) << name;
}

TEST(Untidy, OpenJpegsSurplusTilePartsAreNoDamage) {
  Plane ramps{200, 150, 8, {}};  // With noise they would overflow its buffer.
  for (int i = 0; i < 200 * 150; ++i) ramps.samples.push_back(i % 200 / 3 + i / 400);
  const Stream stream =
      encode_with_openjpeg({.size = {200, 150},
                            .levels = 5,
                            .order = "LRCP",
                            .options = {"-POC", "T1=0,0,1,3,3,LRCP/T1=3,0,1,6,3,LRCP", "-TP", "R"},
                            .source = {ramps, ramps, ramps}});
  EXPECT_TRUE(agree(decode_whole(stream.bytes), stream.source, 0));
}

TEST(Refused, FramesNameTheCause) {
  const Data& bytes = clean().bytes;
  EXPECT_THAT(refusal({}), HasSubstr("neither a JPEG 2000 codestream"));
  EXPECT_THAT(refusal(slice(bytes, 0, 50)), HasSubstr("main header is cut short"));
  EXPECT_THAT(refusal(bytes, 4), HasSubstr("only 3 wavelet levels"));
  EXPECT_THAT(refusal(overwritten(bytes, kRsiz, {0xC1, 0})), HasSubstr("multiple component transform"));
  EXPECT_THAT(refusal(overwritten(bytes, kSsiz, {23})), HasSubstr("24 bits in a sample; the limit is 16"));
  EXPECT_THAT(refusal(resized(bytes, 1 << 30, 1)), HasSubstr("pixels along a side"));
  EXPECT_THAT(refusal(resized(bytes, 1 << 19, 1 << 19)), HasSubstr("samples; the limit"));
  EXPECT_THAT(refusal(overwritten(resized(bytes, 1000, 1000), kXtsiz, {0, 0, 0, 1, 0, 0, 0, 1})),
              HasSubstr("tiles; the limit"));
}

TEST(Refused, ManyProgressionChangesInManyTiles) {
  const Data bytes = overwritten(resized(clean().bytes, 255, 255), kXtsiz, {0, 0, 0, 1, 0, 0, 0, 1});
  Data volumes;
  for (int i = 0; i < 2000; ++i) volumes = join({volumes, {0, 0, 0, 1, 1, 1, 0}});
  const size_t sot = find_marker(bytes, kSot);
  EXPECT_THAT(refusal(join({slice(bytes, 0, sot), segment(kPoc, volumes), slice(bytes, sot, bytes.size())})),
              HasSubstr("progression changes; the limit"));
}

TEST(Damaged, ACutStreamKeepsItsWholePackets) {
  const Data& bytes = clean().bytes;
  const Data cut = slice(bytes, 0, bytes.size() - 100);
  const Decoded decoded = decode(cut);
  EXPECT_THAT(decoded.damage, HasSubstr("cut short"));
  EXPECT_FALSE(agree(decoded.image, clean().source, 0));
  EXPECT_TRUE(agree(decode_whole(cut, 1), decode_with_openjpeg(bytes, clean().source, 1), 0));
}

TEST(Damaged, BytesThatNoPacketUsesAreReportedUnlessTheyPad) {
  const Data& bytes = clean().bytes;
  const size_t sot = find_marker(bytes, kSot);
  EXPECT_THAT(decode(overwritten(bytes, sot + 14, Data(512))).damage, HasSubstr("no packet uses"));
  for (const Data& padding : {Data(99, 0), Data(99, 0xFF), Data{0xFF, 0xD9}}) {
    const Data padded = overwritten(join({slice(bytes, 0, bytes.size() - 2), padding}), sot + kPsot,
                                    big_endian(bytes.size() - 2 - sot + padding.size(), 4));
    EXPECT_TRUE(agree(decode_whole(padded), clean().source, 0));
  }
}

TEST(Damaged, ABlockIsReported) {
  // The last bytes before EOC are a cleanup segment's, and give the size of its suffix.
  const Data& bytes = clean().bytes;
  EXPECT_THAT(decode(overwritten(bytes, bytes.size() - 4, {0, 0})).damage, HasSubstr("code-block"));
}

TEST(Damaged, WithTlmATilePartCostsOnlyItsTile) {
  const Stream stream = encode_with_openjph(
      {.size = {64, 128}, .components = 1, .tiles = {64, 64}, .options = {"-tlm_marker", "true"}});
  const Decoded decoded =
      decode(overwritten(stream.bytes, find_marker(stream.bytes, kSot) + 4, {0x12, 0x34}));
  EXPECT_THAT(decoded.damage, HasSubstr("a tile that does not exist"));
  Plane expected = stream.source[0];
  std::fill_n(expected.samples.begin(), 64 * 64, 128);
  EXPECT_TRUE(agree(decoded.image[0], expected, 0));
}

/// Its worth lies in the sanitizers, and in the clean frame that follows. A larger SIZ is legal, and would
/// only make it slow.
TEST(Damaged, FramesHarmNoOther) {
  int noticed = 0;
  for (uint32_t seed = 0; seed < seeds(60U); ++seed) {
    Dice dice(seed);
    const Data bytes = random_frame(dice);
    const Image before = decode_whole(bytes);
    for (int i = 0; i < 25; ++i) {
      try {
        noticed += decode(damaged(bytes, dice, kSsiz)).damage.empty() ? 0 : 1;
      } catch (const Error& error) {
        EXPECT_NE(error.fault(), Fault::device) << error.what();
        ++noticed;
      }
    }
    EXPECT_TRUE(agree(decode_whole(bytes), before, 0)) << seed;
  }
  EXPECT_GT(noticed, seeds(500));
}

}  // namespace
}  // namespace cudaj2k::test
