// Decodes a batch of frames on one queue, from their bytes to their pictures.
#pragma once

#include <span>

#include "cuda/plan/frame_planner.h"
#include "cuda/request.h"

namespace cudaj2k {

struct DecodeTask {
  DecodeRequest request;
  DecodeOutcome outcome;
};

/// Its memory grows to fit the largest batch and is then reused.
class BatchDecoder {
 public:
  BatchDecoder(std::shared_ptr<Device> device, uint32_t parallel_warps);

  /// Gives every task an outcome; a bad frame fails alone. If `urgent`, it spends a core on returning sooner.
  /// With `times`, it runs the stages one at a time and adds what each took.
  void decode(std::span<DecodeTask* const> tasks, bool urgent, StageTimes* times = nullptr);

 private:
  class Buffer {
   public:
    explicit Buffer(Space space) : space_(space) {}
    uint8_t* data() const { return memory_.get(); }
    /// Loses the content if it grows.
    uint8_t* fit(Device& device, size_t bytes);

   private:
    Space space_;
    Memory memory_;
    size_t size_ = 0;
  };

  struct Frame {
    DecodeTask& task;
    size_t input_offset;
    size_t picture_offset;  ///< In pictures_, if it is downloaded.
  };

  /// The job lists, where kernels find them.
  struct DeviceJobs {
    const ht::DecodeTables* tables;
    const HtBlockJob* ht_blocks;
    const uint32_t* refined_blocks;
    const uint8_t* gathered;
    const uint16_t* cells;
    const SynthesisJob* syntheses;
    const StoreJob* stores;
    const Strip* strips;
  };

  bool is_downloaded(const DecodeRequest& request) const {
    return device_->is_gpu() && !request.picture_stream;
  }

  void run(std::span<DecodeTask* const> tasks, bool urgent);
  void place_frames(std::span<DecodeTask* const> tasks);
  void upload_input();
  void plan();
  DeviceJobs upload_jobs();
  void decode_blocks(const DeviceJobs& jobs);
  void wait_for_pictures();
  void synthesise(const DeviceJobs& jobs);
  Kernel picture_kernel(const Launch& launch, const DeviceJobs& jobs) const;
  void download();
  void lap(double StageTimes::* stage);

  std::shared_ptr<Device> device_;
  uint32_t parallel_warps_;
  FramePlanner planner_;
  JobLists jobs_;
  std::vector<Frame> frames_;
  StageTimes* times_ = nullptr;

  Buffer staged_input_{Space::pinned};
  Buffer input_{Space::device};
  Buffer staged_jobs_{Space::pinned};
  Buffer device_jobs_{Space::device};
  Buffer scratch_{Space::device};
  Buffer pictures_{Space::device};
  Buffer status_{Space::pinned};  ///< Kernels write it only for a damaged block, so it needs no copy.
  std::unique_ptr<Queue> queue_;
};

}  // namespace cudaj2k
