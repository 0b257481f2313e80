// Turns a frame into jobs.
#pragma once

#include <string>
#include <vector>

#include "cuda/plan/pixel_planner.h"

namespace cudaj2k {

/// Keeps its memory, and the layout of each tile, from one frame to the next.
class FramePlanner {
 public:
  /// Appends the frame's jobs. Returns the first damage that it worked around, or nothing.
  std::string plan(const FrameInput& input, const FrameOutput& output, JobLists& jobs);

 private:
  void plan_tile(size_t index, const FrameInput& input, int reduce, JobLists& jobs);
  void note_damage(const char* damage);

  Header header_;
  TileIndex tiles_;
  std::vector<TileLayout> layouts_;
  LayoutTotals totals_;
  PacketReader packets_;
  PixelPlanner pixels_;
  std::string damage_;
};

}  // namespace cudaj2k
