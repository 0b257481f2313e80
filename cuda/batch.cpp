#include "cuda/batch.h"

#include <cstring>
#include <utility>

#include "cuda/device/staging.h"
#include "kernels/kernels.h"

namespace cudaj2k {
namespace {

constexpr ht::DecodeTables kHtTables = ht::make_decode_tables();

template <class Filter, class Index>
Kernel synthesis_kernel(const Stage& stage, const SynthesisArguments& arguments) {
  if (stage.kind == Stage::Kind::to_plane) return SynthesisKernel<Filter, Index, Result::plane>{arguments};
  if (stage.kind == Stage::Kind::to_pixels) {
    if (stage.colour) return SynthesisKernel<Filter, Index, Result::colour>{arguments};
    return SynthesisKernel<Filter, Index, Result::pixels>{arguments};
  }
  if (stage.colour) return SynthesisKernel<Filter, Index, Result::converted_colour>{arguments};
  return SynthesisKernel<Filter, Index, Result::converted>{arguments};
}

/// Calls `body` with the first type if `condition` holds, and with the second if not.
template <class First, class Second, class Body>
Kernel with_type(bool condition, const Body& body) {
  return condition ? body(First{}) : body(Second{});
}

/// How many blocks share a warp in the kernel that gives each a thread. With the GPU to itself, an `urgent`
/// batch finishes sooner spread thinly over about `warps`.
int busy_lanes(const Device& device, bool urgent, size_t blocks, size_t warps) {
  if (!device.is_gpu()) return 1;
  return urgent ? static_cast<int>(std::min<size_t>(blocks / warps + 1, kLanes)) : kLanes;
}

}  // namespace

BatchDecoder::BatchDecoder(std::shared_ptr<Device> device, uint32_t parallel_warps,
                           std::shared_ptr<SharedScratch> scratch)
    : device_(std::move(device)),
      parallel_warps_(parallel_warps),
      mq_(*device_, parallel_warps),
      scratch_(std::move(scratch)),
      queue_(device_->create_queue()) {}

void BatchDecoder::decode(std::span<DecodeTask* const> tasks, bool urgent) {
  urgent_ = urgent;
  run_guarded(tasks, *queue_, [&] { run(tasks); });
}

void BatchDecoder::run(std::span<DecodeTask* const> tasks) {
  place_frames(tasks);
  queue_->enter(Phase::upload);
  raw_.upload(*device_, *queue_);
  const bool uploaded = upload_early();
  queue_->enter(Phase::parse);
  plan();
  queue_->enter(Phase::upload);
  const DeviceJobs jobs = upload_jobs();
  if (!uploaded) input_.upload(jobs_.input, *device_, *queue_);
  queue_->enter(Phase::blocks);
  decode_ht_streams(jobs);
  decode_mq_streams(jobs);
  reconstruct(jobs);
  finish_with_pictures();
  for (size_t i = 0; i < frames_.size(); ++i) {
    std::string& damage = frames_[i].task.outcome.damage;
    if (reinterpret_cast<const uint32_t*>(status_.data())[i] != 0 && damage.empty())
      damage = "a code-block is damaged";
  }
}

void BatchDecoder::place_frames(std::span<DecodeTask* const> tasks) {
  frames_.clear();
  raw_.clear();
  picture_bytes_ = 0;
  for (DecodeTask* task : tasks) {
    task->outcome = {};
    frames_.push_back({*task, picture_bytes_});
    raw_.add(task->request.raw);
    if (is_downloaded(task->request)) picture_bytes_ += ListUploader::padded(task->request.layout->bytes);
  }
  pictures_.fit(*device_, picture_bytes_);
  std::memset(status_.fit(*device_, tasks.size() * sizeof(uint32_t)), 0, tasks.size() * sizeof(uint32_t));
}

/// An urgent frame that is needed whole travels while its headers are parsed. Under load the jobs go first
/// instead, or they would queue on the bus behind every other batch's frames.
bool BatchDecoder::upload_early() {
  const DecodeRequest& request = frames_[0].task.request;
  if (!urgent_ || frames_.size() > 1 || request.raw_format || !request.selection.is_everything() ||
      request.layout->shrinks)
    return false;
  jobs_.clear();
  bring(jobs_.input, {request.input, 0, request.input_pinned}, request.input);
  input_.upload(jobs_.input, *device_, *queue_);
  return true;
}

void BatchDecoder::plan() {
  jobs_.clear();
  for (size_t i = 0; i < frames_.size(); ++i) {
    const JobLists::Mark mark = jobs_.mark();
    try {
      plan_frame(i);
    } catch (const Error& error) {
      jobs_.rewind(mark);
      frames_[i].task.outcome.error = error;
    }
  }
  mq_.plan(jobs_, urgent_);
  jobs_.cut_strips(parallel_warps_, urgent_);
  work_.fit(*device_, jobs_.work_bytes);
}

void BatchDecoder::plan_frame(size_t index) {
  const Frame& frame = frames_[index];
  const DecodeRequest& request = frame.task.request;
  const FrameOutput output{request.layout.get(), is_downloaded(request)
                                                     ? pictures_.data() + frame.picture_offset
                                                     : request.picture};
  if (request.raw_format) {
    raw_planner_.plan(*request.raw_format, raw_[index], request.selection.region, output, jobs_);
  } else {
    frame.task.outcome.damage =
        planner_.plan({request.input, static_cast<uint16_t>(index), request.input_pinned}, request.selection,
                      output, jobs_);
  }
}

BatchDecoder::DeviceJobs BatchDecoder::upload_jobs() {
  mq_.upload(jobs_, *device_, *queue_);
  return lists_.upload<DeviceJobs>(
      *device_, *queue_, std::span<const ht::DecodeTables>(&kHtTables, jobs_.ht_blocks.empty() ? 0 : 1),
      jobs_.ht_blocks, jobs_.refined_blocks, jobs_.gathered, jobs_.cells, jobs_.palettes, jobs_.syntheses,
      jobs_.stores, jobs_.unpackings, jobs_.resamplings, jobs_.conversions, jobs_.strips);
}

BlockMemory BatchDecoder::block_memory(const DeviceJobs& jobs, uint8_t* scratch) const {
  return {input_.data(), jobs.gathered, work_.data(), scratch, reinterpret_cast<uint32_t*>(status_.data())};
}

void BatchDecoder::decode_ht_streams(const DeviceJobs& jobs) {
  const BlockMemory memory = block_memory(jobs, nullptr);
  const auto blocks = static_cast<uint32_t>(jobs_.ht_blocks.size());
  const auto refined = static_cast<uint32_t>(jobs_.refined_blocks.size());
  if (blocks == 0) return;
  const int lanes = busy_lanes(*device_, urgent_, blocks, parallel_warps_ / 3 + 1);
  queue_->launch(ht::QuadKernel{{}, jobs.ht_blocks, blocks, lanes, memory, jobs.ht_tables},
                 ceil_div(blocks, lanes));
  if (refined > 0) {
    queue_->launch(ht::RefinementKernel{{}, jobs.ht_blocks, jobs.refined_blocks, refined, memory},
                   ceil_div(refined, kLanes));
  }
}

void BatchDecoder::decode_mq_streams(const DeviceJobs& jobs) {
  if (jobs_.mq_blocks.empty()) return;
  mq_.decode_passes(block_memory(jobs, nullptr), *queue_);
  // Batches differ much in how long this takes, and a slow one must not hold its turn with the shared
  // scratch.
  if (!urgent_) queue_->finish(false);
}

void BatchDecoder::reconstruct(const DeviceJobs& jobs) {
  queue_->enter(Phase::none);
  const std::scoped_lock lock(scratch_->enqueuing);
  queue_->wait_for(scratch_->last_use);
  if (jobs_.scratch_bytes > scratch_->planes.size())
    queue_->finish(urgent_);  // Growing frees what others were using.
  const BlockMemory memory = block_memory(jobs, scratch_->planes.fit(*device_, jobs_.scratch_bytes));
  queue_->enter(Phase::blocks);
  if (!jobs_.ht_blocks.empty())
    queue_->launch(ht::SampleKernel{{}, jobs.ht_blocks, memory}, jobs_.ht_blocks.size());
  if (!jobs_.mq_blocks.empty()) mq_.write_samples(memory, *queue_);
  queue_->enter(Phase::wavelet);
  synthesise(jobs);
  queue_->signal(scratch_->last_use);
}

void BatchDecoder::synthesise(const DeviceJobs& jobs) {
  const auto launch = [&](const Launch& next) {
    queue_->launch(picture_kernel(next, jobs), next.strip_count);
  };
  const auto first_to_picture = std::ranges::partition_point(
      jobs_.launches, [](const Launch& next) { return next.stage.kind == Stage::Kind::to_plane; });
  std::for_each(jobs_.launches.begin(), first_to_picture, launch);
  // A pool hands a picture out again while its last reader may still be queued on the memory's stream.
  queue_->wait_for_streams(frames_, [](const Frame& frame) { return frame.task.request.picture_stream; });
  std::for_each(first_to_picture, jobs_.launches.end(), launch);
}

Kernel BatchDecoder::picture_kernel(const Launch& launch, const DeviceJobs& jobs) const {
  const Stage& stage = launch.stage;
  const Strip* strips = jobs.strips + launch.first_strip;
  uint8_t* scratch = scratch_->planes.data();
  if (stage.kind == Stage::Kind::unpack) return UnpackKernel{{}, jobs.unpackings, strips, scratch};
  if (stage.kind == Stage::Kind::video_to_tensor) return VideoTensorKernel{{}, jobs.conversions, strips};
  if (stage.kind == Stage::Kind::resample) return ResampleKernel{{}, jobs.resamplings, strips, scratch};
  if (stage.kind == Stage::Kind::convert) return ConvertKernel{{}, jobs.conversions, strips, scratch};
  return with_type<Reversible, Irreversible>(stage.reversible, [&]<class Filter>(Filter) -> Kernel {
    if (stage.kind == Stage::Kind::store) {
      if (stage.colour) return StoreKernel<Filter, 3>{{}, jobs.stores, strips, jobs.palettes, scratch};
      return StoreKernel<Filter, 1>{{}, jobs.stores, strips, jobs.palettes, scratch};
    }
    return with_type<int32_t, int16_t>(stage.wide, [&]<class Index>(Index) -> Kernel {
      return synthesis_kernel<Filter, Index>(
          stage, {{}, jobs.syntheses, jobs.conversions, strips, jobs.cells, scratch});
    });
  });
}

void BatchDecoder::finish_with_pictures() {
  const auto for_planes = [&](const uint8_t* from, const auto& copy) {
    for (const Frame& frame : frames_) {
      const DecodeRequest& request = frame.task.request;
      if (!is_downloaded(request) || frame.task.outcome.error) continue;
      for (const PicturePlane& plane : request.layout->planes)
        copy(request.picture + plane.offset, from + frame.picture_offset + plane.offset, plane.pitch,
             plane.row_bytes, plane.rows);
    }
  };
  if (picture_bytes_ != 0) queue_->enter(Phase::download);
  if (picture_bytes_ == 0 || picture_bytes_ > kSmallDownload * frames_.size()) {
    for_planes(pictures_.data(), std::bind_front(&Queue::download, queue_.get()));
    queue_->finish(urgent_);
    return;
  }
  queue_->download(small_pictures_.fit(*device_, picture_bytes_), pictures_.data(), picture_bytes_,
                   picture_bytes_, 1);
  queue_->finish(urgent_);
  for_planes(small_pictures_.data(), copy_rows);
}

}  // namespace cudaj2k
