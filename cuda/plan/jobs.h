// The flat lists of jobs that decode a batch of frames.
#pragma once

#include <cstddef>
#include <tuple>
#include <vector>

#include "cuda/plan/input.h"
#include "cuda/plan/planes.h"
#include "cuda/plan/stages.h"
#include "kernels/block_job.h"
#include "kernels/convert_job.h"

namespace cudaj2k {

class JobLists : public StripLists {
 public:
  std::vector<InputPiece> input;
  std::vector<HtBlockJob> ht_blocks;
  std::vector<uint32_t> refined_blocks;
  std::vector<MqBlockJob> mq_blocks;
  std::vector<MqSegment> mq_segments;
  std::vector<uint32_t> mq_order;
  std::vector<MqWarpJob> mq_warps;
  std::vector<uint8_t> gathered;
  std::vector<uint16_t> cells;
  std::vector<uint16_t> palettes;
  std::vector<SynthesisJob> syntheses;
  std::vector<StoreJob> stores;
  std::vector<UnpackJob> unpackings;
  std::vector<ResampleJob> resamplings;
  std::vector<ConvertJob> conversions;

  uint64_t work_bytes = 0;
  uint64_t scratch_bytes = 0;

  /// Returns the offset of fresh room in BlockMemory::work.
  uint64_t reserve_work(uint64_t bytes) { return reserve(work_bytes, bytes); }

  void add(Stage stage, const SynthesisJob& job);
  void add(Stage stage, const StoreJob& job);
  void add(Stage stage, const ResampleJob& job);
  void add(const UnpackJob& job);

  /// Has a kernel of its own go through an area of a job in `conversions`.
  void run_conversion(Stage::Kind kind, uint32_t job, const Area& area) {
    staged_.push_back({{kind}, job, area});
  }

  /// A state to return to, so that a frame that fails half way leaves no jobs behind.
  struct Mark {
    std::array<size_t, 14> sizes;
    uint64_t work_bytes, scratch_bytes;
  };
  Mark mark();
  void rewind(const Mark& mark);
  void clear() { rewind({}); }

  void cut_strips(uint32_t parallel_warps, bool urgent) { cut(staged_, parallel_warps, urgent); }

 private:
  /// The lists that frames append to.
  auto frame_lists() {
    return std::tie(input, ht_blocks, refined_blocks, mq_blocks, mq_segments, gathered, cells, palettes,
                    syntheses, stores, unpackings, resamplings, conversions, staged_);
  }

  std::vector<StagedJob> staged_;
};

}  // namespace cudaj2k
