// Cuts the jobs that work on areas into strips for warps, and groups those into launches.
#pragma once

#include <compare>
#include <map>
#include <span>
#include <vector>

#include "kernels/picture_job.h"

namespace cudaj2k {

/// Picture jobs of one stage go in one launch. Stages run in the order that they sort in.
struct Stage {
  enum class Kind : uint8_t {
    // Decoding
    to_plane,
    to_pixels,
    store,
    unpack,  ///< Also for encoding.
    resample,
    to_converter,
    convert,
    video_to_tensor,
    // Encoding
    from_pixels,
    from_blocks,
    from_plane
  };

  Kind kind;
  int8_t order = 0;  ///< Among the wavelet levels, or the resamplings.
  bool reversible = false;
  bool wide = false;    ///< The input has the larger of its two sizes: 32-bit indices, or 16-bit codes.
  bool colour = false;  ///< Three components, not one.

  auto operator<=>(const Stage&) const = default;
};

struct Launch {
  Stage stage;
  uint32_t first_strip;
  uint32_t strip_count;
};

struct StagedJob {
  Stage stage;
  uint32_t job;  ///< In the list for its kind.
  Area area;
};

struct StripLists {
  std::vector<Strip> strips;
  std::vector<Launch> launches;

  /// Strips are as tall as leaves about `parallel_warps` in a launch.
  void cut(std::span<const StagedJob> staged, uint32_t parallel_warps, bool urgent);

 private:
  /// A frame may have thousands of jobs, but has few stages, so this costs less than sorting.
  std::map<Stage, std::vector<StagedJob>> by_stage_;
};

}  // namespace cudaj2k
