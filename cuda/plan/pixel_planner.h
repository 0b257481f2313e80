// Plans the way from a tile's components into the channels of the picture.
#pragma once

#include <span>
#include <vector>

#include "cuda/plan/picture.h"
#include "cuda/plan/wavelet_planner.h"

namespace cudaj2k {

struct FrameOutput {
  const PictureLayout* layout;
  uint8_t* address;  ///< Where kernels find the picture.
  int reduce;
};

class PixelPlanner {
 public:
  /// Checks that the picture fits the frame, and plans the channels that no tile writes.
  void begin_frame(const Header& header, const FrameOutput& output, JobLists& jobs);

  void plan_tile(const ParsedTile& tile, BlockPlanner& blocks, JobLists& jobs) const;

 private:
  /// A channel that a component feeds.
  struct Use {
    const Channel* channel;
    int sample_depth;
    int code_depth;  ///< After the palette.
    uint32_t palette;
    uint32_t palette_size;
  };

  /// A tile's part of a component.
  struct Part {
    Rect area;
    Rect component;
  };

  void add_use(const Header& header, const Channel& channel, JobLists& jobs);
  void plan_constant(const Channel& channel, JobLists& jobs) const;
  std::span<const Use> uses_of(int first_component, int count) const;
  void plan_components(const ParsedTile& tile, int first, int count, BlockPlanner& blocks,
                       JobLists& jobs) const;
  PixelTargets targets(std::span<const Use> uses, const Part& part) const;
  StoreJob store_job(std::span<const Use> uses, const Part& part, std::span<const Planes> planes) const;

  FrameOutput output_{};
  std::vector<Use> uses_;  ///< By component.
};

}  // namespace cudaj2k
