// Turns a frame into jobs.
#pragma once

#include <string>
#include <vector>

#include "cuda/plan/output_planner.h"

namespace cudaj2k {

/// Keeps its memory, and the layout of each tile, from one frame to the next.
class FramePlanner {
 public:
  /// Appends the frame's jobs. Returns the first damage that it worked around, or nothing.
  std::string plan(const FrameInput& input, const Selection& selection, const FrameOutput& output,
                   JobLists& jobs);

 private:
  Rect tiles_near(const View& view) const;
  Rect needed_tiles(int reduce) const;
  int fewest_levels_in(const Rect& tiles);
  void plan_tile(size_t index, const FrameInput& input, int reduce, int max_layers, JobLists& jobs);
  void note_damage(const char* damage);

  Header header_;
  TileIndex tiles_;
  std::vector<TileLayout> layouts_;
  TileWindows windows_;
  PacketReader packets_;
  PixelPlanner pixels_;
  std::string damage_;
};

}  // namespace cudaj2k
