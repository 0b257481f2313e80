// Decodes a batch's Part 1 blocks, for the decoder and for the transcoder.
#pragma once

#include "cuda/device/list_uploader.h"
#include "cuda/plan/jobs.h"

namespace cudaj2k {

namespace mq {
struct Tables;
}

class MqStage {
 public:
  MqStage(const Device& device, uint32_t parallel_warps)
      : on_gpu_(device.is_gpu()), parallel_warps_(parallel_warps) {}

  /// Shares the blocks out among warps, which takes work memory. With the GPU to itself, an `urgent` batch
  /// finishes sooner spread thinly.
  void plan(JobLists& jobs, bool urgent) const;

  /// The jobs have to last until the samples are written.
  void upload(const JobLists& jobs, Device& device, Queue& queue);

  /// From the input to bit-planes in the work memory.
  void decode_passes(const BlockMemory& memory, Queue& queue) const;

  /// From there to coefficients in scratch.
  void write_samples(const BlockMemory& memory, Queue& queue) const;

 private:
  struct DeviceJobs {
    const mq::Tables* tables;
    const MqBlockJob* blocks;
    const MqSegment* segments;
    const uint32_t* order;
    const MqWarpJob* warps;
  };

  bool on_gpu_;
  uint32_t parallel_warps_;
  const JobLists* jobs_ = nullptr;
  ListUploader lists_;
  DeviceJobs on_device_{};
};

}  // namespace cudaj2k
