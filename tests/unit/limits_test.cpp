// The limits on a frame: how they are counted, moved and enforced.
#include <gmock/gmock.h>

#include "cuda/codestream/layout.h"
#include "cuda/codestream/totals.h"
#include "tests/support/edits.h"
#include "tests/support/recipes.h"

namespace cudaj2k::test {
namespace {

// The sanitizers reserve more address space than any cap allows.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr const char* kMemoryCap = "--data=unlimited";
#else
constexpr const char* kMemoryCap = "--data=300000000";
#endif

Finished decode_capped(const Data& frame, const std::string& variable = "NONE=") {
  write_file(temporary("limited.j2c"), frame);
  return run({"prlimit", kMemoryCap, "env", variable, environment("CUDAJ2K_COMMAND"), "decode", "--backend",
              "cpu", temporary("limited.j2c"), temporary("limited.pgx")});
}

TEST(Limits, TotalsEqualThoseOfTheDividedTiles) {
  for (uint32_t seed = 0; seed < seeds(40U); ++seed) {
    Dice dice(seed);
    const Data frame = encode_with_openjph(random_recipe(dice)).bytes;
    Header header;
    header.read(frame);
    Rect tiles = header.canvas.all_tiles();
    tiles.x0 = dice.between(0, static_cast<int>(tiles.x1) - 1);
    LayoutTotals counted;
    counted.add(header.canvas, tiles, header.defaults);
    header.canvas.for_tiles(tiles, [&](size_t tile) {
      TileLayout layout;
      layout.update(header.canvas, tile, header.defaults);
      counted.precincts -= std::ssize(layout.precincts);
      counted.blocks -= layout.block_count;
    });
    EXPECT_EQ(counted.precincts, 0) << seed;
    EXPECT_EQ(counted.blocks, 0) << seed;
  }
}

TEST(Limits, VariablesMoveThem) {
  const Data frame =
      encode_with_openjpeg({.size = {96, 64}, .levels = 1, .tiles = {48, 64}, .options = {"-r", "9,1"}})
          .bytes;
  for (const auto& [name, amount] :
       std::initializer_list<std::pair<std::string, size_t>>{{"BYTES", frame.size()},
                                                             {"PIXELS", 96 * 64},
                                                             {"SAMPLES", 96 * 64 * 3},
                                                             {"COMPONENTS", 3},
                                                             {"TILES", 2},
                                                             {"LAYERS", 2},
                                                             {"PRECINCTS", 12},
                                                             {"BLOCKS", 24}}) {
    const std::string variable = "CUDAJ2K_MAX_" + name;
    EXPECT_EQ(decode_capped(frame, variable + '=' + std::to_string(amount)).status, 0) << variable;
    EXPECT_THAT(decode_capped(frame, variable + '=' + std::to_string(amount - 1)).output,
                testing::HasSubstr("the limit is " + std::to_string(amount - 1) + " (" + variable + ")"));
  }
  EXPECT_THAT(decode_capped(frame, "CUDAJ2K_MAX_TILES=5k").output,
              testing::HasSubstr("CUDAJ2K_MAX_TILES must be a number from 1 to 65535"));
}

/// Dividing its first tiles, or allocating its picture, would pass the cap.
TEST(Limits, AFrameOfTooManyPiecesIsRefusedUnderAMemoryCap) {
  const auto huge = [](const Recipe& recipe) {
    return overwritten(resized(encode_with_openjph(recipe).bytes, 18000, 18000), kXtsiz,
                       {0, 0, 1, 0, 0, 0, 1, 0});
  };
  EXPECT_THAT(decode_capped(huge({.precincts = {8, 8}})).output, testing::HasSubstr("precincts; the limit"));
  EXPECT_THAT(decode_capped(huge({.blocks = {4, 4}})).output, testing::HasSubstr("code-blocks; the limit"));
}

}  // namespace
}  // namespace cudaj2k::test
