// The flat lists of jobs that decode a batch of frames.
#pragma once

#include <compare>
#include <cstddef>
#include <tuple>
#include <vector>

#include "kernels/block_job.h"
#include "kernels/picture_job.h"

namespace cudaj2k {

/// Picture jobs of one stage go in one launch. Stages run in the order that they sort in.
struct Stage {
  enum class Kind : uint8_t { to_plane, to_pixels, store };

  Kind kind;
  int8_t order;  ///< Minus the number of wavelet levels that follow.
  bool reversible;
  bool wide;    ///< The bands hold 32-bit indices.
  bool colour;  ///< Three components, not one.

  auto operator<=>(const Stage&) const = default;
};

struct Launch {
  Stage stage;
  uint32_t first_strip;
  uint32_t strip_count;
};

class JobLists {
 public:
  std::vector<HtBlockJob> ht_blocks;
  std::vector<uint32_t> refined_blocks;
  std::vector<MqBlockJob> mq_blocks;
  std::vector<MqSegment> mq_segments;
  std::vector<uint32_t> mq_order;
  std::vector<uint64_t> mq_warp_states;
  int mq_lanes = 0;
  std::vector<uint8_t> gathered;
  std::vector<uint16_t> cells;
  std::vector<uint16_t> palettes;
  std::vector<SynthesisJob> syntheses;
  std::vector<StoreJob> stores;
  std::vector<Strip> strips;
  std::vector<Launch> launches;
  uint64_t work_bytes = 0;
  uint64_t scratch_bytes = 0;

  /// These return the offset of fresh room in the two memories of BlockMemory.
  uint64_t reserve_work(uint64_t bytes);
  uint64_t reserve_scratch(uint64_t bytes);

  void add(Stage stage, const SynthesisJob& job);
  void add(Stage stage, const StoreJob& job);

  /// A state to return to, so that a frame that fails half way leaves no jobs behind.
  struct Mark {
    std::array<size_t, 10> sizes;
    uint64_t work_bytes, scratch_bytes;
  };
  Mark mark();
  void rewind(const Mark& mark);
  void clear() { rewind({}); }

  /// Fills `strips` and `launches`. Strips are as tall as leaves about `parallel_warps` in a launch.
  void cut_strips(uint32_t parallel_warps, bool urgent);

 private:
  struct Staged {
    Stage stage;
    uint32_t job;
    Area area;
  };

  /// The lists that frames append to.
  auto frame_lists() {
    return std::tie(ht_blocks, refined_blocks, mq_blocks, mq_segments, gathered, cells, palettes, syntheses,
                    stores, staged_);
  }

  std::vector<Staged> staged_;
};

}  // namespace cudaj2k
