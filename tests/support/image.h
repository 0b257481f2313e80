// Pictures as plain numbers.
#pragma once

#include "tests/support/system.h"

namespace cudaj2k::test {

struct Plane {
  int width = 0;
  int height = 0;
  int depth = 0;
  std::vector<int> samples;
};

using Image = std::vector<Plane>;

/// Patches of noise, gradient, flat black and white, and sparse dots: dense, sparse and empty code-blocks.
Plane make_plane(int width, int height, int depth, uint32_t seed);

Plane read_pgx(const fs::path& path);

/// Holds if the shapes are equal and no sample differs by more than `tolerance`.
testing::AssertionResult agree(const Plane& actual, const Plane& expected, int tolerance);
testing::AssertionResult agree(const Image& actual, const Image& expected, int tolerance);

/// How far decoders may differ on the irreversible path.
inline int lossy_tolerance(int depth) { return depth > 14 ? 8 : 2; }

}  // namespace cudaj2k::test
