// Plans the blocks and wavelet levels of a tile-component, or of the three that a colour transform joins.
#pragma once

#include <span>

#include "cuda/plan/block_planner.h"
#include "cuda/plan/cost.h"
#include "cuda/plan/planes.h"
#include "cuda/plan/tile_windows.h"

namespace cudaj2k {

/// A tile whose packets have been read.
struct ParsedTile {
  const Canvas& canvas;
  const TileParameters& parameters;
  const TileLayout& layout;
  const TileWindows& windows;
  const PacketReader& packets;
  int reduce;
  uint16_t frame;

  /// The resolutions to decode.
  std::span<const Resolution> resolutions(size_t component) const {
    const auto all = layout.resolutions(component);
    return all.first(all.size() - reduce);
  }
};

class WaveletPlanner {
 public:
  /// The `count` components from `first` on have the same size, filter and number of levels.
  WaveletPlanner(const ParsedTile& tile, int first, int count, BlockPlanner& blocks, JobLists& jobs);

  /// Decodes to planes of samples.
  Planes plan_planes();

  /// Where the jobs of the last level count from.
  Corner corner() const { return Corner::of(work_area(top_)); }

  /// Plans all but the last level, of which there is at least one. The caller adds where that writes.
  std::pair<Stage, SynthesisJob> plan_last_level();

 private:
  struct Level;

  const Resolution& resolution(int member, int index) const {
    return tile_.resolutions(first_ + member)[index];
  }
  const ComponentParameters& parameters(int member) const {
    return tile_.parameters.components[first_ + member];
  }

  TileWindows::Window window(int index) const { return tile_.windows.of(first_, index); }
  Rect work_area(int index) const;
  Rect with_whole_blocks(const Rect& shape, const Rect& largest) const;
  Planes plan_low_band(int index);
  float step(int member, int index, int band) const;

  Planes plan_up_to(int index, const Rect& shape);
  Level plan_level(int index, const Planes& low);
  void plan_band(int member, int index, int band, const Planes& planes, int plane, Storage storage,
                 const Level* level);
  SynthesisJob synthesis_job(const Level& level, int first_member, int members) const;

  const ParsedTile& tile_;
  int first_;
  int count_;
  BlockPlanner& blocks_;
  JobLists& jobs_;
  int top_;  ///< The index of the last resolution.
  bool reversible_;
};

}  // namespace cudaj2k
