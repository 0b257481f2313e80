// Counts what tiles divide into, without dividing them, so that a frame past a limit costs next to nothing.
#pragma once

#include "cuda/codestream/parameters.h"

namespace cudaj2k {

struct LayoutTotals {
  int64_t resolutions = 0;
  int64_t precincts = 0;
  int64_t blocks = 0;
  int64_t ordering_steps = 0;

  /// Adds columns and rows of tiles that share their parameters. Throws once a total is past its limit.
  void add(const Canvas& canvas, const Rect& tiles, const TileParameters& parameters);
};

}  // namespace cudaj2k
