// Decodes a batch of frames on one queue, from their bytes to their pictures.
#pragma once

#include <mutex>
#include <span>

#include "cuda/device/buffer.h"
#include "cuda/device/list_uploader.h"
#include "cuda/mq_stage.h"
#include "cuda/picture_uploader.h"
#include "cuda/plan/frame_planner.h"
#include "cuda/plan/raw_planner.h"
#include "cuda/request.h"
#include "cuda/task.h"

namespace cudaj2k {

namespace ht {
struct DecodeTables;
}

using DecodeTask = Task<DecodeRequest, DecodeOutcome>;

/// The planes of coefficients are most of a decoder's memory, and are needed only for a batch's last, short
/// kernels. So batches take turns with them, ordered on the device with no wait on the host.
struct SharedScratch {
  std::mutex enqueuing;
  Buffer planes{Space::device};
  Fence last_use;
};

/// Its memory grows to fit the largest batch and is then reused.
class BatchDecoder {
 public:
  BatchDecoder(std::shared_ptr<Device> device, uint32_t parallel_warps,
               std::shared_ptr<SharedScratch> scratch = std::make_shared<SharedScratch>());

  /// Gives every task an outcome; a bad frame fails alone. If `urgent`, it trades efficiency for returning
  /// sooner.
  void decode(std::span<DecodeTask* const> tasks, bool urgent);

 private:
  struct Frame {
    DecodeTask& task;
    size_t picture_offset;  ///< In pictures_, if it is downloaded.
  };

  /// The job lists, where kernels find them.
  struct DeviceJobs {
    const ht::DecodeTables* ht_tables;
    const HtBlockJob* ht_blocks;
    const uint32_t* refined_blocks;
    const uint8_t* gathered;
    const uint16_t* cells;
    const uint16_t* palettes;
    const SynthesisJob* syntheses;
    const StoreJob* stores;
    const UnpackJob* unpackings;
    const ResampleJob* resamplings;
    const ConvertJob* conversions;
    const Strip* strips;
  };

  bool is_downloaded(const DecodeRequest& request) const {
    return device_->is_gpu() && !request.picture_stream;
  }

  void run(std::span<DecodeTask* const> tasks);
  void place_frames(std::span<DecodeTask* const> tasks);
  bool upload_early();
  void plan();
  void plan_frame(size_t index);
  DeviceJobs upload_jobs();
  BlockMemory block_memory(const DeviceJobs& jobs, uint8_t* scratch) const;
  void decode_ht_streams(const DeviceJobs& jobs);
  void decode_mq_streams(const DeviceJobs& jobs);
  void reconstruct(const DeviceJobs& jobs);
  void synthesise(const DeviceJobs& jobs);
  Kernel picture_kernel(const Launch& launch, const DeviceJobs& jobs) const;
  void finish_with_pictures();

  std::shared_ptr<Device> device_;
  uint32_t parallel_warps_;
  FramePlanner planner_;
  RawPlanner raw_planner_;
  JobLists jobs_;
  std::vector<Frame> frames_;
  size_t picture_bytes_ = 0;  ///< Of pictures_.
  bool urgent_ = false;

  Uploader input_;
  PictureUploader raw_;
  ListUploader lists_;
  MqStage mq_;
  Buffer work_{Space::device};
  std::shared_ptr<SharedScratch> scratch_;
  Buffer pictures_{Space::device};
  Buffer small_pictures_{Space::pinned};
  Buffer status_{Space::pinned};  ///< Kernels write it only for a damaged block, so it needs no copy.
  std::unique_ptr<Queue> queue_;
};

}  // namespace cudaj2k
