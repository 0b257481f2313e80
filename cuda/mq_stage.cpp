#include "cuda/mq_stage.h"

#include "cuda/plan/mq_order.h"
#include "kernels/kernels.h"

namespace cudaj2k {
namespace {

constexpr mq::Tables kTables = mq::make_tables();

}  // namespace

void MqStage::plan(JobLists& jobs, bool urgent) const {
  // Under load, more than a few would only take turns from other batches.
  const uint32_t spare_warps = urgent ? parallel_warps_ * 4 / 3 : parallel_warps_ / 20;
  order_mq_blocks(jobs, on_gpu_ ? kLanes : 1, spare_warps);
}

void MqStage::upload(const JobLists& jobs, Device& device, Queue& queue) {
  jobs_ = &jobs;
  if (jobs.mq_blocks.empty()) return;
  on_device_ = lists_.upload<DeviceJobs>(device, queue, std::span<const mq::Tables>(&kTables, 1),
                                         jobs.mq_blocks, jobs.mq_segments, jobs.mq_order, jobs.mq_warps);
}

void MqStage::decode_passes(const BlockMemory& memory, Queue& queue) const {
  queue.launch(mq::PassKernel{{},
                              on_device_.blocks,
                              on_device_.order,
                              on_device_.warps,
                              on_device_.segments,
                              memory,
                              on_device_.tables},
               jobs_->mq_warps.size());
}

void MqStage::write_samples(const BlockMemory& memory, Queue& queue) const {
  queue.launch(mq::SampleKernel{{}, on_device_.blocks, memory}, jobs_->mq_blocks.size());
}

}  // namespace cudaj2k
