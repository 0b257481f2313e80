// The encoder's streams, as other people's decoders read them.
#include <gmock/gmock.h>

#include <deque>

#include "cuda/codestream/tiles.h"
#include "cuda/encode/batch.h"
#include "tests/support/decode.h"
#include "tests/support/edits.h"
#include "tests/support/encode.h"
#include "tests/support/recipes.h"

namespace cudaj2k::test {
namespace {

using encode::Profile;
using encode::Settings;
using testing::HasSubstr;

std::pair<Recipe, Settings> random_case(Dice& dice) {
  Recipe recipe = random_recipe(dice);
  recipe.offset = {};
  const std::array<std::string, 5> orders = {"LRCP", "RLCP", "RPCL", "PCRL", "CPRL"};
  return {recipe,
          {.quality = recipe.reversible ? 0 : dice.pick({100, dice.between(1, 100)}),
           .levels = recipe.levels,
           .blocks = {recipe.blocks.x, recipe.blocks.y},
           .precincts = {recipe.precincts.x, recipe.precincts.y},
           .tiles = {recipe.tiles.x, recipe.tiles.y},
           .order = static_cast<Progression>(std::ranges::find(orders, recipe.order) - orders.begin()),
           .tlm = dice.one_in(2),
           .plt = dice.one_in(2)}};
}

/// TLM and PLT have to say what walking the stream finds.
void expect_true_lengths(const Data& frame, const Settings& settings) {
  Header header;
  header.read(frame);
  TileIndex tiles;
  ASSERT_EQ(tiles.scan(header, header.canvas.tiles_of(header.canvas.image)), "");
  ASSERT_EQ(header.tile_part_lengths.size(), settings.tlm.value_or(false) ? tiles.part_count() : 0);
  ByteReader parts(header.tile_parts, "the tile-parts");
  for (const auto [tile, length] : header.tile_part_lengths) {
    ByteReader sot(parts.take(length).subspan(4), "SOT");
    EXPECT_EQ(sot.u16(), tile);
    EXPECT_EQ(sot.u32(), length);
  }
  for (size_t tile = 0; tile < header.canvas.tile_count(); ++tile) {
    const TileData& data = tiles.open(header, tile);
    EXPECT_EQ(data.packet_lengths.empty(), !settings.plt);
    for (const Bytes body : data.bodies)
      EXPECT_EQ(std::ranges::adjacent_find(body, [](uint8_t a, uint8_t b) { return a == 0xFF && b > 0x8F; }),
                body.end())
          << "a marker among the packets";
  }
}

class SeededEncodings : public testing::TestWithParam<uint32_t> {};

TEST_P(SeededEncodings, AreReadByEveryDecoder) {
  Dice dice(GetParam() + 70000);
  const auto [recipe, settings] = random_case(dice);
  const Stream stream = encode_ours(recipe, settings);
  const Image ours = decode_whole(stream.bytes);
  const int tolerance = recipe.reversible ? 0 : lossy_tolerance(recipe.depth);
  EXPECT_TRUE(agree(decode_with_openjpeg(stream.bytes, stream.source), ours, tolerance));
  EXPECT_TRUE(agree(decode_with_openjph(stream.bytes, stream.source), ours, tolerance));
  if (settings.quality % 100 == 0) {
    EXPECT_TRUE(agree(ours, stream.source, recipe.reversible ? 0 : 4));
  }
  expect_true_lengths(stream.bytes, settings);
}

TEST_P(SeededEncodings, ShowTheSameInLayers) {
  Dice dice(GetParam() + 80000);
  auto [recipe, settings] = random_case(dice);
  const Image expected = decode_whole(encode_ours(recipe, settings).bytes);
  settings.layers = dice.pick({2, 3, dice.between(2, 32)});
  const Stream stream = encode_ours(recipe, settings);
  EXPECT_TRUE(agree(decode_whole(stream.bytes), expected, 0));
  expect_true_lengths(stream.bytes, settings);
  const int reduce = std::min(recipe.levels, 1);
  EXPECT_EQ(decode(stream.bytes, Selection{.reduce = reduce, .max_layers = dice.between(1, settings.layers)})
                .damage,
            "");
}

INSTANTIATE_TEST_SUITE_P(Seeded, SeededEncodings, testing::Range(0U, seeds(100U)));

TEST(Encodings, AreReadByFfmpegWithAndWithoutLayers) {
  for (uint32_t seed = 0; seed < 10; ++seed) {
    const Settings settings{.quality = seed % 2 == 0 ? 0 : 90,
                            .layers = 1 + static_cast<int>(seed / 2),
                            .order = static_cast<Progression>(seed % 5)};
    const Stream stream = encode_ours({.size = {300, 200}, .colour_transform = true, .seed = seed}, settings);
    EXPECT_TRUE(agree(decode_with_ffmpeg(stream.bytes, stream.source),
                      seed % 2 == 0 ? stream.source : decode_whole(stream.bytes), seed % 2 * 2))
        << seed;
  }
}

/// Signs that follow a filter's taps give its largest output.
Plane worst_plane(int depth, int period, int shift) {
  Plane plane{130, 130, depth, {}};
  const auto sign = [&](int at) { return (at + shift) / period % 2; };
  for (int i = 0; i < 130 * 130; ++i)
    plane.samples.push_back(sign(i % 130) != sign(i / 130) ? (1 << depth) - 1 : 0);
  return plane;
}

TEST(Encodings, HoldExtremePictures) {
  Dice dice(5);
  for (const int depth : {1, 8, 12, 16}) {
    for (const int period : {0, 1, 2, 3, 5, 11, 23, 200}) {
      Recipe recipe{.size = {130, 130}, .depth = depth, .colour_transform = true};
      const Plane pattern = worst_plane(depth, std::max(period, 1), period / 2);
      recipe.source = {pattern, pattern, pattern};
      for (int& green : recipe.source[1].samples) green = (1 << depth) - 1 - green;
      for (size_t i = 0; period == 0 && i < 3 * pattern.samples.size(); ++i)
        recipe.source[i % 3].samples[i / 3] = dice.one_in(2) ? 0 : (1 << depth) - 1;
      for (const int quality : {0, 100}) {
        const Stream stream = encode_ours(recipe, {.quality = quality, .levels = dice.pick({0, 5, 32})});
        EXPECT_TRUE(agree(decode_whole(stream.bytes), stream.source, quality == 0 ? 0 : 4))
            << depth << " bits, period " << period;
      }
      const Stream stream = encode_ours(recipe);
      EXPECT_TRUE(agree((depth == 8 ? decode_with_ffmpeg(stream.bytes, stream.source)
                                    : decode_with_openjpeg(stream.bytes, stream.source)),
                        stream.source, 0))
          << depth << " bits, period " << period;
    }
  }
}

TEST(Encodings, HoldOnePixel) {
  for (const int value : {0, 128, 255}) {
    const Stream stream = encode_ours({.size = {1, 1}, .components = 1, .source = {{1, 1, 8, {value}}}});
    EXPECT_TRUE(agree(decode_with_openjph(stream.bytes, stream.source), stream.source, 0));
    EXPECT_TRUE(agree(decode_with_openjpeg(stream.bytes, stream.source), stream.source, 0));
  }
}

TEST(Encodings, ClampCodesThatAreTooLargeForTheirDepth) {
  const Plane deep = make_plane(96, 64, 16, 0);
  Plane expected = deep;
  for (int& sample : expected.samples) sample = std::min(sample, 1023);
  EXPECT_TRUE(agree(decode_whole(encode_ours({.components = 1, .depth = 10, .source = {deep}}).bytes)[0],
                    expected, 0));
}

TEST(Encodings, SplitLongListsOfLengthsOverSegments) {
  for (const Settings& settings : {Settings{.levels = 0, .tiles = {2, 2}, .tlm = true},
                                   Settings{.layers = 2, .levels = 0, .precincts = {2, 2}, .plt = true}}) {
    const Stream stream = encode_ours({.size = {210, 200}, .components = 1}, settings);
    expect_true_lengths(stream.bytes, settings);
    EXPECT_TRUE(agree(decode_whole(stream.bytes), stream.source, 0));
  }
}

TEST(Encodings, InOneBatchAreAsAloneAndABadOneFailsAlone) {
  std::deque<EncodeJob> jobs;
  std::deque<encode::EncodeTask> tasks;
  std::vector<encode::EncodeTask*> batch;
  std::vector<Data> alone;
  for (uint32_t seed = 0; seed < 30; ++seed) {
    Dice dice(seed);
    auto [recipe, settings] = random_case(dice);
    settings.layers = dice.pick({1, 3});
    if (dice.one_in(2)) settings.max_bytes = encode_ours(recipe, settings).bytes.size() + 300;
    alone.push_back(encode_ours(recipe, settings).bytes);
    if (seed % 7 == 3) settings.max_bytes = 10;
    batch.push_back(
        &tasks.emplace_back(encode::EncodeTask{jobs.emplace_back(recipe, settings).request(), {}}));
  }
  encode::BatchEncoder(device(), device()->capacity().parallel_warps).encode(batch, false);
  for (size_t i = 0; i < jobs.size(); ++i) {
    EXPECT_EQ(tasks[i].outcome.error.has_value(), i % 7 == 3);
    EXPECT_TRUE(i % 7 == 3 || jobs[i].stream.bytes == alone[i]) << i;
  }
}

/// Moves a request's planes to where kernels read them in place, `skew` bytes off their alignment.
void move_to_device(encode::Request& request, size_t skew, std::vector<Memory>& memory) {
  for (SourcePlane& plane : request.picture.planes) {
    if (plane.bytes.empty()) continue;
    uint8_t* place =
        memory.emplace_back(device()->allocate(Space::pinned, plane.bytes.size() + 256)).get() + skew;
    std::ranges::copy(plane.bytes, place);
    plane = {{place, plane.bytes.size()}, plane.pitch, false, true};
  }
}

TEST(Encodings, OfOneCodingAreAsAloneWhereverTheirPicturesLie) {
  encode::BatchEncoder encoder(device(), device()->capacity().parallel_warps);
  std::vector<Memory> memory;
  for (uint32_t seed = 0; seed < 8; ++seed) {
    Dice dice(seed);
    auto [recipe, settings] = random_case(dice);
    if (seed % 2 == 0) recipe.size.x = 64;  // Whose rows need no unpacking.
    const auto coding = EncodeJob(recipe, settings).request().coding;
    for (const size_t skew : {0, 16, 0, 2, 18}) {
      std::deque<EncodeJob> jobs;
      std::array<Data, 2> alone;
      std::array<encode::EncodeTask, 2> tasks;
      for (size_t i = 0; i < tasks.size(); ++i) {
        ++recipe.seed;
        alone[i] = encode_ours(recipe, settings).bytes;
        tasks[i].request = jobs.emplace_back(recipe, settings).request();
        tasks[i].request.coding = coding;
        move_to_device(tasks[i].request, skew, memory);
      }
      encoder.encode(std::array{&tasks.front(), &tasks.back()}, false);
      for (size_t i = 0; i < tasks.size(); ++i)
        EXPECT_TRUE(jobs[i].stream.bytes == alone[i]) << seed << ' ' << skew;
    }
  }
}

TEST(Profiles, WriteWhatTheyRequire) {
  Header header;
  const Data imf =
      encode_ours({.size = {600, 300}, .depth = 16, .colour_transform = true}, {.profile = Profile::imf})
          .bytes;
  header.read(imf);
  const ComponentCoding& coding = header.defaults.components[0].coding;
  EXPECT_TRUE((coding.precincts[0] == Grid{7, 7} && coding.precincts[1] == Grid{8, 8} &&
               coding.precincts[5] == Grid{8, 8}));
  EXPECT_EQ(header.tile_part_lengths.size(), 6);
  EXPECT_EQ(slice(imf, find_marker(imf, kCap), find_marker(imf, kCod)),
            (Data{0xFF, 0x50, 0, 8, 0, 2, 0, 0, 0, 21 - 8}));

  EXPECT_NO_THROW(
      encode_ours({.depth = 16, .colour_transform = true}, {.max_bytes = 30000, .profile = Profile::imf}));

  const Data dicom =
      encode_ours({.size = {2100, 2100}, .components = 1, .depth = 1}, {.profile = Profile::dicom_rpcl})
          .bytes;
  header.read(dicom);
  EXPECT_EQ(header.defaults.components[0].coding.levels, 6);
  EXPECT_EQ(header.tile_part_lengths.size(), 7);
}

TEST(Settings, ThatBreakARuleAreRefusedByIt) {
  const Recipe video{.size = {200, 100}, .chroma = {2, 1}};
  const std::vector<std::tuple<Recipe, Settings, const char*>> cases = {
      {video, {.profile = Profile::imf, .tiles = {64, 64}}, "IMF App 2E requires one tile"},
      {video, {.layers = 2, .profile = Profile::imf}, "one layer"},
      {video, {.profile = Profile::imf, .order = Progression::cprl}, "RPCL"},
      {video, {.profile = Profile::imf, .tlm = false}, "TLM"},
      {video, {.profile = Profile::imf, .levels = 6}, "5 levels up to 2K"},
      {video, {.profile = Profile::imf, .blocks = {16, 64}}, "blocks 32 to 128"},
      {video, {.profile = Profile::imf, .precincts = {64, 64}}, "precincts of 256"},
      {{.chroma = {2, 2}}, {.profile = Profile::imf}, "4:2:2"},
      {{.depth = 7}, {.profile = Profile::imf}, "8 to 16 bits"},
      {video, {.profile = Profile::dicom_rpcl, .levels = 0}, "at most 64"},
      {video, {.quality = 90, .profile = Profile::dicom_rpcl}, "lossless"},
      {video, {.blocks = {128, 64}}, "4096 samples"},
      {video, {.blocks = {48, 0}}, "powers of two"},
      {video, {.precincts = {1, 1}}, "powers of two from 2"},
      {{.size = {300, 300}}, {.tiles = {1, 1}}, "tiles; the limit"},
      {video, {.max_bytes = 100}, "too small for the headers"}};
  for (const auto& one : cases)
    EXPECT_THAT(failure_of([&] { encode_ours(std::get<0>(one), std::get<1>(one)); }),
                HasSubstr(std::get<2>(one)));
}

}  // namespace
}  // namespace cudaj2k::test
