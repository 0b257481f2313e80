#include "cuda/transcode/transcoder.h"

#include "cuda/transcode/jpeg_batch.h"
#include "cuda/transcode/part1_batch.h"

namespace cudaj2k::transcode {
namespace {

constexpr size_t kBytesForASample = 8;

/// For a progressive JPEG's coefficients, in libjpeg, out of it and staged. Other input takes less.
constexpr size_t kHostBytesForASample = 6;

/// A picture in flight holds its input and its result, which is at most about three times as large.
Footprint held_by(const Request& request) { return {.host = 4 * request.input.size()}; }

/// Pictures that wait take none of the device's memory, and keep the batches full.
constexpr size_t kSpareBatches = 3;

/// A batch of Part 1 frames lasts as long as its longest block, so speed takes many more of them in flight.
size_t most_memory(Kind kind) { return kind == Kind::jpeg ? 3'300'000'000 : 5'200'000'000; }

/// What a Part 1 frame takes of the memory. Small blocks are quick, and batches of them that filled it would
/// only wait for the host. So such a frame weighs at least its work, as long as two of them fit a batch.
size_t recoding_weight(const Header& header, size_t input, size_t batch) {
  const size_t samples = header.canvas.samples();
  // Empty blocks take next to nothing, and with under a bit for each sample many are empty.
  const size_t coded_samples = std::min(samples, 8 * input);
  const size_t bytes = samples / 2 + coded_samples * 16 / 5 + 7 * input;
  const size_t work = has_large_blocks(header) ? 0 : (samples + 3 * coded_samples) / 4;
  return std::max(bytes / kBytesForASample + 1, std::min(work, batch / 2));
}

Capacity capacity_of(const Device& device) {
  Capacity capacity = device.capacity();
  if (device.is_gpu())
    capacity.largest_batch *= 3;  // Small pictures wait as long for their codes as large ones.
  return capacity;
}

/// How many samples all the workers may hold together.
size_t samples_for(const Device& device, Kind kind) {
  const Footprint room = plannable(*device.meter());
  const Footprint cost = device.meter()->placed({kBytesForASample, kHostBytesForASample});
  return std::min({std::min(device.capacity().memory, most_memory(kind)) / kBytesForASample,
                   room.device / std::max<size_t>(cost.device, 1), room.host / 2 / cost.host});
}

template <class Batch>
Scheduler<Request, Outcome>::RunnerMaker runners(const std::shared_ptr<Device>& device) {
  return [device, warps = device->capacity().parallel_warps](size_t /*worker*/) {
    return [batch = std::make_shared<Batch>(device, warps)](auto tasks, bool urgent) {
      batch->transcode(tasks, urgent);
    };
  };
}

}  // namespace

std::optional<Kind> kind_of(Bytes file) {
  if (jpeg::starts_picture(file)) return Kind::jpeg;
  return starts_frame(file) ? std::optional(Kind::part1) : std::nullopt;
}

Transcoder::Transcoder(const std::shared_ptr<Device>& device, Kind kind)
    : Scheduler(*device, capacity_of(*device),
                kind == Kind::jpeg ? runners<JpegBatch>(device) : runners<Part1Batch>(device)),
      kind_(kind),
      budget_(samples_for(*device, kind)),
      workers_(capacity().queues),
      held_(device->meter()) {
  limit(workers_, batch_samples(workers_));
}

size_t Transcoder::weigh(Bytes input) {
  try {
    if (kind_ == Kind::jpeg) return jpeg::measure(input).samples + 1;
    header_.read(input);
    return recoding_weight(header_, input.size(), budget_ / capacity().queues);
  } catch (const Error&) {
    return 1;  // The batch will name the cause, in its turn.
  }
}

size_t Transcoder::workers_for(size_t samples) const {
  return std::clamp<size_t>(budget_ / samples, 1, capacity().queues);
}

size_t Transcoder::batch_samples(size_t workers) const {
  return on_gpu() ? budget_ / workers : capacity().batch_samples;
}

size_t Transcoder::depth_for(size_t samples) const {
  if (goes_alone(samples)) return 1;
  const size_t workers = workers_for(samples);
  return depth_of(workers + kSpareBatches,
                  std::clamp<size_t>(batch_samples(workers) / samples, 1, capacity().largest_batch));
}

/// A worker keeps the memory of its largest batch, so large pictures get fewer workers until they are past.
bool Transcoder::needs_other_workers(size_t samples) const {
  constexpr size_t kPatience = 32;
  const size_t workers = workers_for(samples);
  return workers < workers_ || (workers > workers_ && smaller_in_a_row_ >= kPatience);
}

bool Transcoder::has_room_for(size_t samples) const {
  if (in_flight_.empty()) return true;
  if (goes_alone(samples) || goes_alone(in_flight_.back().samples)) return false;
  return !needs_other_workers(samples) && held_.bytes().host < meter().budget().host / 4 &&
         in_flight_.size() < depth_of(workers_, capacity().largest_batch) &&
         samples_in_flight_ + samples <=
             depth_of(workers_ + kSpareBatches, std::max(batch_samples(workers_), samples));
}

void Transcoder::submit(Request request) {
  const size_t samples = request.samples;
  if (needs_other_workers(samples)) {
    workers_ = workers_for(samples);
    limit(0, 0);
    limit(workers_, batch_samples(workers_));
  }
  smaller_in_a_row_ = workers_for(samples) > workers_ ? smaller_in_a_row_ + 1 : 0;
  const Load load{samples, held_by(request)};
  held_.add(load.held);
  try {
    Scheduler::submit(std::move(request));
  } catch (...) {
    held_.release(load.held);
    throw;
  }
  in_flight_.push_back(load);
  samples_in_flight_ += load.samples;
}

void Transcoder::forget_oldest() {
  const Load& load = in_flight_.front();
  held_.release(load.held);
  samples_in_flight_ -= load.samples;
  in_flight_.pop_front();
}

Outcome Transcoder::receive() {
  Outcome outcome = Scheduler::receive();
  forget_oldest();
  return outcome;
}

void Transcoder::discard() {
  Scheduler::discard();
  while (!in_flight_.empty()) forget_oldest();
}

}  // namespace cudaj2k::transcode
