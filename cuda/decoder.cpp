#include "cuda/decoder.h"

namespace cudaj2k {
namespace {

constexpr size_t kMostHtMemory = 3'400'000'000;

/// Workers take turns with a few sets of planes.
Decoder::RunnerMaker batch_decoders(const std::shared_ptr<Device>& device) {
  const Capacity capacity = device->capacity();
  return [=, scratches = std::vector<std::weak_ptr<SharedScratch>>(capacity.streaming_batches)](
             size_t worker) mutable {
    std::shared_ptr<SharedScratch> scratch = scratches[worker % scratches.size()].lock();
    if (!scratch) scratches[worker % scratches.size()] = scratch = std::make_shared<SharedScratch>();
    return [batches = std::make_shared<BatchDecoder>(device, capacity.parallel_warps, scratch)](
               auto tasks, bool urgent) { batches->decode(tasks, urgent); };
  };
}

}  // namespace

Decoder::Decoder(const std::shared_ptr<Device>& device)
    : Scheduler(*device, device->capacity(), batch_decoders(device)) {}

size_t Decoder::prepare(size_t picture_bytes, FrameCost cost, bool on_device, size_t more_pictures) {
  const Capacity& device = capacity();
  const size_t samples = std::max<size_t>(cost.samples, 1);
  size_t workers = device.queues;
  size_t batch = std::clamp(device.batch_samples / samples, device.least_batch, device.largest_batch);
  // A batch of Part 1 frames lasts as long as its longest block, so speed takes many more of them in flight.
  if (cost.serial && on_gpu())
    batch = std::min(std::max(batch, 2 * device.least_batch), device.largest_batch);
  const bool downloads = on_gpu() && !on_device;
  if (downloads) {
    // The bus limits downloads long before the kernels do, and each frame in flight pins host memory.
    if (!cost.serial) workers /= 2;
    batch = std::clamp<size_t>(device.batch_samples / samples, cost.serial ? 2 : 1, batch);
  }
  const Footprint picture = downloads ? Footprint{.host = picture_bytes} : Footprint{.device = picture_bytes};
  return fit({.workers = workers,
              .batch = batch,
              .frame_samples = samples,
              .most_useful = cost.serial ? SIZE_MAX : kMostHtMemory,
              .frame = picture + Footprint{cost.device_input, cost.input + cost.lists},
              .beside_frames = picture * more_pictures,
              .worker = {.host = cost.layouts},
              .work = {cost.work + cost.lists + (downloads ? picture_bytes : 0),
                       on_gpu() ? std::min(cost.input, cost.work) + cost.lists : 0},
              .shared = cost.scratch});
}

}  // namespace cudaj2k
