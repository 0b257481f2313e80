#include "cuda/encode/encoder.h"

#include "cuda/codestream/totals.h"

namespace cudaj2k::encode {
namespace {

constexpr size_t kMostMemory = 3'300'000'000;
constexpr size_t kBytesForABlock =
    sizeof(BlockJob) + sizeof(CodedBlock) + sizeof(BlockPlace) + 2 * sizeof(TreeNode);

Encoder::RunnerMaker batch_encoders(const std::shared_ptr<Device>& device) {
  return [device, warps = device->capacity().parallel_warps](size_t /*worker*/) {
    return [batches = std::make_shared<BatchEncoder>(device, warps)](auto tasks, bool urgent) {
      batches->encode(tasks, urgent);
    };
  };
}

}  // namespace

Encoder::Encoder(const std::shared_ptr<Device>& device)
    : Scheduler(*device, device->capacity(), batch_encoders(device)) {}

size_t Encoder::prepare(const Coding& coding, Footprint picture) {
  // Tiny blocks or precincts can take more memory to plan than the budget has.
  LayoutTotals totals;
  totals.add(coding.canvas(), coding.canvas().all_tiles(), coding.parameters());
  reserve({.host = totals.blocks * sizeof(BlockJob) +
                   totals.precincts * (sizeof(Precinct) + sizeof(PrecinctJob))});
  Planner planner;
  Jobs jobs;
  planner.lay_out(coding);
  planner.plan(coding, {}, jobs);
  const size_t samples = std::max<size_t>(coding.samples(), 1);
  const size_t raw = samples * (coding.canvas().components[0].depth > 8 ? 2 : 1);
  const size_t output = coding.settings().is_lossless()    ? raw / 2
                        : coding.settings().max_bytes != 0 ? std::min(coding.settings().max_bytes, raw)
                                                           : raw / 8;
  const size_t lists = jobs.blocks.size() * kBytesForABlock;
  const size_t uploaded = on_gpu() ? picture.host : 0;

  const Capacity& device = capacity();
  const size_t batch = std::clamp<size_t>(2 * device.batch_samples / samples, 1, device.largest_batch);
  // The bus limits lossless frames long before the kernels do.
  const size_t workers = on_gpu() && coding.settings().is_lossless() && batch < device.largest_batch
                             ? device.queues / 2
                             : device.queues;
  return fit({.workers = workers,
              .batch = batch,
              .frame_samples = samples,
              .most_useful = kMostMemory,
              .frame = picture + Footprint{.host = output + lists},
              .beside_frames = {},
              .worker = {},
              .work = {jobs.scratch_bytes + lists + uploaded + output, uploaded + lists}});
}

}  // namespace cudaj2k::encode
