// Turns a frame into jobs.
#pragma once

#include <string>
#include <vector>

#include "cuda/plan/picture.h"
#include "cuda/plan/wavelet_planner.h"

namespace cudaj2k {

struct FrameOutput {
  const PictureLayout& layout;
  uint8_t* address;  ///< Where kernels find the picture.
  int reduce;
};

/// Keeps its memory, and the layout of each tile, from one frame to the next.
class FramePlanner {
 public:
  /// Appends the frame's jobs. Returns the first damage that it worked around, or nothing.
  std::string plan(const FrameInput& input, const FrameOutput& output, JobLists& jobs);

 private:
  void index_channels(const FrameOutput& output);
  void plan_tile(size_t index, const FrameInput& input, const FrameOutput& output, JobLists& jobs);
  void plan_components(const ParsedTile& tile, int first, int count, const FrameOutput& output,
                       BlockPlanner& blocks, JobLists& jobs);
  void note_damage(const char* damage);

  Header header_;
  TileIndex tiles_;
  std::vector<TileLayout> layouts_;
  LayoutTotals totals_;
  PacketReader packets_;
  std::vector<const Channel*> channels_;  ///< Of each component; null for one that is not wanted.
  std::string damage_;
};

}  // namespace cudaj2k
