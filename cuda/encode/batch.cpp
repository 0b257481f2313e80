#include "cuda/encode/batch.h"

#include "kernels/kernels.h"

namespace cudaj2k::encode {
namespace {

template <class Filter, class Code>
Kernel first_level_kernel(const Stage& stage, const AnalysisArguments& arguments) {
  if (stage.colour) return AnalysisKernel<Filter, PixelSource<Filter, Code, 3>>{arguments};
  return AnalysisKernel<Filter, PixelSource<Filter, Code, 1>>{arguments};
}

template <class Filter>
Kernel analysis_kernel(const Stage& stage, const AnalysisArguments& arguments) {
  if (stage.kind == Stage::Kind::from_plane) return AnalysisKernel<Filter, PlaneSource<Filter>>{arguments};
  if (stage.kind == Stage::Kind::from_blocks) return jpeg::DctAnalysisKernel<Filter>{arguments};
  return stage.wide ? first_level_kernel<Filter, uint16_t>(stage, arguments)
                    : first_level_kernel<Filter, uint8_t>(stage, arguments);
}

}  // namespace

BatchEncoder::BatchEncoder(std::shared_ptr<Device> device, uint32_t parallel_warps)
    : device_(std::move(device)),
      parallel_warps_(parallel_warps),
      queue_(device_->create_queue()),
      writer_(*device_, *queue_) {}

void BatchEncoder::encode(std::span<EncodeTask* const> tasks, bool urgent) {
  urgent_ = urgent;
  run_guarded(tasks, *queue_, [&] {
    frames_.clear();
    for (EncodeTask* task : tasks) frames_.push_back({task, task->request.coding, {}, 0});
    run();
  });
}

void BatchEncoder::run() {
  queue_->enter(Phase::upload);
  upload_pictures();
  queue_->enter(Phase::parse);
  const bool keeps_plan = plan_is_whole_ && can_keep_plan();
  plan_is_whole_ = false;  // Until this batch has come through.
  keeps_plan ? relink() : plan();
  if (frames_.empty()) {
    queue_->finish(urgent_);
    return;
  }
  writer_.begin(urgent_);
  analyse();
  if (std::ranges::any_of(jobs_.frames, &FrameJob::has_budget)) survey();
  while (std::ranges::any_of(frames_, [](const Frame& frame) { return frame.size == 0; })) attempt();
  deliver();
  plan_is_whole_ = true;
}

void BatchEncoder::upload_pictures() {
  pictures_.clear();
  for (const Frame& frame : frames_) pictures_.add(frame.task->request.picture);
  pictures_.upload(*device_, *queue_);
}

/// Planning thousands of tiles takes the host far longer than coding them takes the GPU.
bool BatchEncoder::can_keep_plan() const {
  if (frames_.size() != planned_.size() || urgent_ != planned_urgent_) return false;
  for (size_t i = 0; i < frames_.size(); ++i) {
    if (frames_[i].coding != planned_[i].coding || !plans_alike(pictures_[i], planned_[i].picture))
      return false;
  }
  return true;
}

void BatchEncoder::relink() {
  for (const PictureLink& link : jobs_.links)
    jobs_.address_at(link) +=
        pictures_[link.frame][link.plane].address - planned_[link.frame].picture[link.plane].address;
  for (size_t i = 0; i < planned_.size(); ++i) planned_[i].picture = pictures_[i];
}

/// Leaves out the frames that cannot be encoded.
void BatchEncoder::plan() {
  jobs_.clear();
  planned_.clear();
  planned_urgent_ = urgent_;
  for (size_t i = 0; i < frames_.size(); ++i) {
    const Coding& coding = *frames_[i].coding;
    try {
      const size_t empty_size = planner_.lay_out(coding);
      check_budget(coding.settings().max_bytes, empty_size);
      planner_.plan(coding, pictures_[i], jobs_);
      planned_.push_back({frames_[i].coding, pictures_[i], empty_size});
    } catch (const Error& error) {
      frames_[i].task->outcome.error = error;
    }
  }
  std::erase_if(frames_, [](const Frame& frame) { return frame.task->outcome.error.has_value(); });
  if (frames_.empty()) return;
  // Under load other batches fill the device, and taller strips read fewer rows twice.
  strips_.cut(jobs_.staged, urgent_ ? parallel_warps_ : parallel_warps_ / 6 + 1, urgent_);
  writer_.take_jobs(jobs_);
  lasting_ = lasting_lists_.upload<LastingJobs>(*device_, *queue_, jobs_.later_levels, strips_.strips);
}

void BatchEncoder::analyse() {
  struct LinkedJobs {
    const UnpackJob* unpackings;
    const AnalysisJob* first_levels;
  };
  queue_->enter(Phase::upload);
  const auto jobs = linked_lists_.upload<LinkedJobs>(*device_, *queue_, jobs_.unpackings, jobs_.first_levels);
  uint8_t* scratch = writer_.memory().scratch;
  queue_->enter(Phase::wavelet);
  for (const auto& [stage, first_strip, strip_count] : strips_.launches) {
    const AnalysisArguments arguments{
        {},
        stage.kind == Stage::Kind::from_plane ? lasting_.later_levels : jobs.first_levels,
        lasting_.strips + first_strip,
        scratch};
    queue_->launch(stage.kind == Stage::Kind::unpack
                       ? UnpackKernel{{}, jobs.unpackings, arguments.strips, scratch}
                   : stage.reversible ? analysis_kernel<ForwardReversible>(stage, arguments)
                                      : analysis_kernel<ForwardIrreversible>(stage, arguments),
                   strip_count);
  }
}

void BatchEncoder::survey() {
  const size_t bytes = frames_.size() * sizeof(SizeCurve);
  uint8_t* curves = curves_.fit(*device_, bytes);
  queue_->enter(Phase::blocks);
  queue_->clear(curves, bytes);
  queue_->launch(SurveyKernel{{}, writer_.memory(), reinterpret_cast<SizeCurve*>(curves)},
                 jobs_.blocks.size());
  queue_->download(host_curves_.fit(*device_, bytes), curves, bytes, bytes, 1);
  queue_->finish(urgent_);
  const auto* curve = reinterpret_cast<const SizeCurve*>(host_curves_.data());
  for (size_t i = 0; i < frames_.size(); ++i) {
    if (frames_[i].coding->settings().max_bytes != 0)
      frames_[i].budget.emplace(*frames_[i].coding, planned_[i].empty_size, curve[i]);
  }
}

/// Codes the frames that have no size yet, as far as to know it.
void BatchEncoder::attempt() {
  steps_.clear();
  for (Frame& frame : frames_) {
    if (frame.budget && frame.size == 0)
      frame.coding = std::make_shared<Coding>(frame.task->request.coding->coarser(frame.budget->octaves()));
    list_steps(*frame.coding, frame.size == 0, steps_);
  }
  const uint32_t* size = writer_.code(steps_).data();
  for (Frame& frame : frames_) {
    if (frame.size == 0 && (!frame.budget || frame.budget->accept(frame.coding->head_size() + *size)))
      frame.size = *size;
    ++size;
  }
}

void BatchEncoder::deliver() {
  deliveries_.clear();
  for (const Frame& frame : frames_) {
    const size_t head = frame.coding->head_size();
    deliveries_.push_back({head, frame.size, frame.task->request.allocate(head + frame.size)});
  }
  writer_.deliver(deliveries_);
  for (size_t i = 0; i < frames_.size(); ++i)
    frames_[i].coding->write_head(deliveries_[i].destination, frames_[i].size);
}

}  // namespace cudaj2k::encode
