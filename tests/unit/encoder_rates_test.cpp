// Sizes and qualities: budgets, layers, and how they compare with OpenJPH's.
#include <gmock/gmock.h>

#include <cmath>

#include "cuda/codestream/packets.h"
#include "tests/support/decode.h"
#include "tests/support/encode.h"
#include "tests/support/recipes.h"

namespace cudaj2k::test {
namespace {

using encode::Settings;

/// Shapes at every scale, and grain.
Recipe scene(Pair size, int depth) {
  Recipe recipe{.size = size, .depth = depth, .colour_transform = true};
  Dice dice(depth);
  for (int c = 0; c < 3; ++c) {
    Plane& plane = recipe.source.emplace_back(Plane{size.x, size.y, depth, {}});
    for (int i = 0; i < size.x * size.y; ++i) {
      const int row = i / size.x;
      const double waves = std::sin(std::pow(i % size.x, 1.5) / 40 + c) * std::cos(std::pow(row, 1.4) / 30);
      plane.samples.push_back(static_cast<int>(
          (0.5 + 0.3 * waves + dice.between(-1000, 1000) * 1e-4 * row / size.y) * ((1 << depth) - 1)));
    }
  }
  return recipe;
}

TEST(Budgets, AreFilledAndNeverExceeded) {
  for (uint32_t seed = 0; seed < 60; ++seed) {
    Dice dice(seed);
    const Recipe recipe = seed % 2 == 0
                              ? scene({dice.between(40, 300), dice.between(40, 200)}, dice.pick({8, 12, 16}))
                              : Recipe{.size = {dice.between(64, 300), 100},
                                       .depth = dice.pick({8, 10}),
                                       .chroma = {2, 1},
                                       .seed = 5 * seed};
    Settings settings{
        .layers = dice.pick({1, 1, 4}), .tiles = {dice.pick({0, 0, 128}), 0}, .plt = dice.one_in(2)};
    settings.max_bytes = 1500 + encode_ours(recipe).bytes.size() / dice.pick({2, 5, 20, 100});
    const Stream stream = encode_ours(recipe, settings, dice.pick({Wrapping::none, Wrapping::jph}));
    EXPECT_THAT(stream.bytes.size(),
                testing::AllOf(testing::Le(settings.max_bytes), testing::Ge(settings.max_bytes * 97 / 100)))
        << seed;
    EXPECT_EQ(decode(stream.bytes).damage, "");
  }
}

TEST(Budgets, AreFilledByPatternsWhoseCoefficientsAreAlike) {
  Recipe recipe = scene({320, 240}, 8);
  for (Plane& plane : recipe.source) {
    for (int i = 0; i < 320 * 240; ++i) plane.samples[i] = (i % 320 / 8 + i / 320 / 8) % 2 * 255;
  }
  for (const size_t budget : {1500, 2500, 6000, 9000, 20000})
    EXPECT_THAT(encode_ours(recipe, {.max_bytes = budget}).bytes.size(),
                testing::AllOf(testing::Le(budget), testing::Ge(budget * 97 / 100)));
}

TEST(Budgets, HoldDownToTheHeadersAlone) {
  const Recipe recipe = scene({100, 100}, 8);
  size_t fitted = 0;
  for (size_t budget = 150; budget < 420; budget += 3) {
    try {
      const Stream stream = encode_ours(recipe, {.max_bytes = budget, .tlm = true, .plt = true});
      ASSERT_LE(stream.bytes.size(), budget);
      EXPECT_TRUE(agree(decode_with_openjpeg(stream.bytes, stream.source), decode_whole(stream.bytes), 2));
      ++fitted;
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr("too small for the headers"));
      EXPECT_EQ(fitted, 0);
    }
  }
  EXPECT_GT(fitted, 3);
}

TEST(Budgets, ThatAreAmpleGiveNearlyTheSourceOrTheQualityAskedFor) {
  const Recipe recipe = scene({200, 150}, 10);
  EXPECT_TRUE(agree(decode_whole(encode_ours(recipe, {.max_bytes = 1 << 20}).bytes), recipe.source, 1));
  const Data by_quality = encode_ours(recipe, {.quality = 80}).bytes;
  EXPECT_TRUE(encode_ours(recipe, {.quality = 80, .max_bytes = 2 * by_quality.size()}).bytes == by_quality);
  EXPECT_LE(encode_ours(recipe, {.quality = 80, .max_bytes = by_quality.size() / 2}).bytes.size(),
            by_quality.size() / 2);
}

/// The blocks that are first included after the first layer, and those whose passes span layers.
std::pair<int, int> count_layered_blocks(const Data& frame) {
  Header header;
  header.read(frame);
  TileIndex tiles;
  tiles.scan(header, {0, 0, 1, 1});
  TileLayout layout;
  layout.update(header.canvas, 0, header.defaults);
  const std::vector<Rect> everything(layout.resolution_count(), header.canvas.image);
  std::array<PacketReader, 2> readers;
  readers[0].read(layout, tiles.open(header, 0), frame, {everything, header.defaults.layers - 1});
  readers[1].read(layout, tiles.open(header, 0), frame, {everything, header.defaults.layers});
  std::pair counts(0, 0);
  for (uint32_t i = 0; i < layout.block_count; ++i) {
    const CodeBlock& before = readers[0].block(i);
    if (before.first_chunk == 0 && readers[1].block(i).first_chunk != 0) ++counts.first;
    if (before.first_chunk != 0 && readers[0].chunk(before.last_chunk).first_pass == 0 &&
        readers[1].block(i).passes == 3)
      ++counts.second;
  }
  return counts;
}

TEST(Layers, EachImproveThePicture) {
  const Recipe recipe = scene({500, 300}, 8);
  for (const Settings& settings :
       {Settings{.layers = 4}, Settings{.quality = 98, .layers = 6}, Settings{.quality = 50, .layers = 16},
        Settings{.max_bytes = 90000, .layers = 12, .blocks = {32, 32}}}) {
    const Stream stream = encode_ours(recipe, settings);
    double before = 0;
    for (int layers = 1; layers <= settings.layers; ++layers) {
      const double now = psnr(decode(stream.bytes, Selection{.max_layers = layers}).image, stream.source);
      EXPECT_GT(now, std::exchange(before, now)) << "layer " << layers << " of " << settings.layers;
    }
    const auto [late, spanning] = count_layered_blocks(stream.bytes);
    EXPECT_GT(late, 0);
    EXPECT_GT(spanning, 0);
  }
}

class Photographs : public WithData {
 protected:
  static std::vector<Recipe> photographs() {
    const std::string script = R"(
import sys, PIL.Image as Image
picture = Image.open(sys.argv[1]).convert('RGB')
picture.thumbnail((700, 700))
for c, band in enumerate(picture.split()):
    with open(sys.argv[2] % c, 'wb') as file:
        file.write(b'PG ML +8 %d %d\n' % band.size + band.tobytes())
)";
    std::vector<Image> images = {
        decode_whole(read_file(data_folder() / "samples/imf/meridian_ht_lossless_480x270.j2c"))};
    for (const char* name :
         {"pictures/park_4080x3072.jpg", "jpeg/444_partly_interleaved.jpg", "jpeg/420_orient6_icc.jpg"}) {
      run_checked({"python3", "-c", script, data_folder() / "samples" / name, temporary("photo%d.pgx")});
      images.push_back({read_pgx(temporary("photo0.pgx")), read_pgx(temporary("photo1.pgx")),
                        read_pgx(temporary("photo2.pgx"))});
    }
    std::vector<Recipe> recipes;
    recipes.reserve(images.size());
    for (const Image& image : images)
      recipes.push_back({.size = {image[0].width, image[0].height},
                         .depth = image[0].depth,
                         .colour_transform = true,
                         .levels = 5,
                         .source = image});
    return recipes;
  }

  static Data by_openjph(Recipe recipe, const char* option, double value) {
    recipe.reversible = false;
    recipe.options = {option, value >= 1 ? std::to_string(static_cast<int>(value)) : std::to_string(value)};
    return encode_with_openjph(recipe).bytes;
  }

  static double quality_of(const Data& frame, const Recipe& recipe) {
    return psnr(decode_with_openjph(frame, recipe.source), recipe.source);
  }
};

TEST_F(Photographs, CodeAsWellAsWithOpenJph) {
  if (kSanitized) GTEST_SKIP() << kTooSlowSanitized;
  for (const Recipe& photo : photographs()) {
    EXPECT_LE(encode_ours(photo).bytes.size(), encode_with_openjph(photo).bytes.size() * 1001 / 1000);
    for (const int quality : {30, 75, 95}) {
      const Data ours = encode_ours(photo, {.quality = quality}).bytes;
      const Data theirs = by_openjph(photo, "-qfactor", quality);
      EXPECT_LE(ours.size(), theirs.size() * 1001 / 1000);
      EXPECT_GT(quality_of(ours, photo), quality_of(theirs, photo) - 0.05);
    }
    // The budget is OpenJPH's size, so the part of it that stays empty counts against us.
    for (const double step : {0.06, 0.02, 0.008}) {
      const Data theirs = by_openjph(photo, "-qstep", step);
      EXPECT_GT(quality_of(encode_ours(photo, {.max_bytes = theirs.size()}).bytes, photo),
                quality_of(theirs, photo) - 0.3)
          << step;
    }
  }
}

}  // namespace
}  // namespace cudaj2k::test
