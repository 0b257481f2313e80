// A seeded spread of legal streams.
#pragma once

#include <random>

#include "cuda/plan/selection.h"
#include "tests/support/oracles.h"

namespace cudaj2k::test {

/// How many seeds to run. A sanitized build is several times slower, and takes the first quarter.
template <class Number>
constexpr Number seeds(Number all) {
  return kSanitized ? all / 4 : all;
}

/// Unlike the standard's distributions, it gives the same numbers everywhere.
class Dice {
 public:
  explicit Dice(uint32_t seed) : engine_(seed) {}

  int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  bool one_in(int count) { return between(1, count) == 1; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
  }

 private:
  std::mt19937 engine_;
};

inline Recipe random_recipe(Dice& dice) {
  Recipe recipe;
  const auto side = [&] {
    return dice.pick(
        {dice.between(1, 9), dice.between(10, 90), dice.between(90, 560), 8 * dice.between(1, 70)});
  };
  recipe.size = {side(), side()};
  recipe.components = dice.pick({1, 3, 3});
  recipe.depth = dice.pick({8, 10, 12, 16, dice.between(1, 16)});
  recipe.colour_transform = recipe.components == 3 && dice.one_in(2);
  if (recipe.components == 3 && !recipe.colour_transform)
    recipe.chroma = dice.pick<Pair>({{1, 1}, {2, 1}, {2, 2}});
  recipe.is_signed = recipe.components == 1 && dice.one_in(3);
  recipe.reversible = dice.one_in(2);
  recipe.levels = dice.between(0, 6);
  const int width_log2 = dice.pick({5, 6, dice.between(2, 10)});
  recipe.blocks = {1 << width_log2, 1 << dice.pick({12 - width_log2, dice.between(2, 12 - width_log2)})};
  if (dice.one_in(2)) recipe.precincts = {1 << dice.between(2, 8), 1 << dice.between(2, 8)};
  if (dice.one_in(2)) recipe.offset = {dice.between(0, 70), dice.between(0, 70)};
  if (dice.one_in(2)) {
    recipe.tile_offset = {dice.between(0, recipe.offset.x), dice.between(0, recipe.offset.y)};
    recipe.tiles = {recipe.offset.x - recipe.tile_offset.x + dice.between(16, 260),
                    recipe.offset.y - recipe.tile_offset.y + dice.between(16, 260)};
  }
  recipe.order = dice.pick({"LRCP", "RLCP", "RPCL", "PCRL", "CPRL"});
  recipe.seed = dice.between(0, 1 << 20);
  return recipe;
}

/// Within what opj_compress can make, with layers, styles and markers.
inline Recipe random_part1_recipe(Dice& dice) {
  Recipe recipe = random_recipe(dice);
  if (recipe.chroma.x > 1) {
    recipe.offset = recipe.tile_offset = {};
    recipe.size = {(recipe.size.x + 1) / 2 * 2, (recipe.size.y + 1) / 2 * 2};
  }
  recipe.size = {std::min(recipe.size.x, 300), std::min(recipe.size.y, 300)};
  const Pair room = recipe.tiles.x > 0 ? recipe.tiles : recipe.size;
  while (1 << recipe.levels > std::min(room.x, room.y)) --recipe.levels;
  if (recipe.precincts.x > 0)
    recipe.precincts = {std::max(recipe.precincts.x, 16), std::max(recipe.precincts.y, 16)};
  recipe.options = {"-M", std::to_string(dice.one_in(4) ? 0 : dice.between(0, 63)), "-r",
                    dice.pick({"1", "20,5,1", "40,12", "6"})};
  for (const char* marker : {"-SOP", "-EPH", "-PLT", "-TLM"}) {
    if (dice.one_in(3)) recipe.options.emplace_back(marker);
  }
  return recipe;
}

/// opj_compress gives up on some legal settings, such as 9/7 on a single column. Then the dice roll again.
inline std::pair<Recipe, Stream> random_part1_stream(Dice& dice) {
  for (int tries = 1;; ++tries) {
    try {
      const Recipe recipe = random_part1_recipe(dice);
      return {recipe, encode_with_openjpeg(recipe)};
    } catch (const std::runtime_error&) {
      if (tries == 5) throw;
    }
  }
}

/// Often one pixel wide or high, and often at an edge.
inline Region random_region(Dice& dice, Pair size) {
  const auto start = [&](int side) {
    return dice.pick(
        {0, side - 1, dice.between(0, side - 1), dice.between(0, side / 2), dice.between(0, side / 16) * 8});
  };
  const auto length = [&](int room) {
    return dice.pick({1, room, dice.between(1, room), dice.between(room / 2 + room % 2, room)});
  };
  const int x = start(size.x);
  const int y = start(size.y);
  return {x, y, length(size.x - x), length(size.y - y)};
}

/// With a few bytes from `first` on changed, half of them in the headers, and sometimes cut.
inline Data damaged(Data bytes, Dice& dice, int first) {
  const int last = static_cast<int>(bytes.size()) - 1;
  for (int count = dice.pick({1, 2, 20}); count > 0; --count) {
    const int at = dice.between(first, dice.one_in(2) ? std::min(last, 200) : last);
    bytes[at] = dice.pick({0, 0xFF, bytes[at] ^ 1 << dice.between(0, 7), dice.between(0, 255)});
  }
  if (dice.one_in(5)) bytes.resize(dice.between(0, last));
  return bytes;
}

/// HT or Part 1.
inline Data random_frame(Dice& dice) {
  return (dice.one_in(2) ? encode_with_openjph(random_recipe(dice)) : random_part1_stream(dice).second).bytes;
}

}  // namespace cudaj2k::test
