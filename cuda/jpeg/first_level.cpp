#include "cuda/jpeg/first_level.h"

#include "cuda/codestream/limits.h"
#include "cuda/plan/bands.h"
#include "kernels/kernels.h"

namespace cudaj2k::jpeg {

FirstLevel::FirstLevel(std::shared_ptr<Device> device)
    : device_(std::move(device)),
      parallel_warps_(device_->capacity().parallel_warps),
      queue_(device_->create_queue()) {}

void FirstLevel::upload(std::span<const BlockPicture> pictures) {
  blocks_.clear();
  size_t samples = 0;
  for (const BlockPicture& picture : pictures) {
    samples += picture.blocks.host_bytes() / sizeof(int16_t);
    blocks_.add(picture.blocks);
  }
  limits::kSamples.check(static_cast<int64_t>(samples));
  blocks_.upload(*device_, *queue_);
}

void FirstLevel::plan(const SourceFormat& format, size_t component, const DevicePlane& blocks,
                      std::vector<BandPlace>& places) {
  const ComponentInfo& info = format.components[component].info;
  const Rect area = Rect{0, 0, format.size.width, format.size.height}.subsampled(info.dx, info.dy);
  const Planes low = Planes::reserve(jobs_.scratch_bytes, Planes::for_bands_of(area), 4);
  const Planes high = Planes::reserve(jobs_.scratch_bytes, low.area, 4, 3);
  places.push_back({low.offset, low.pitch(), area.reduced(1).size()});
  for (int band = 0; band < 3; ++band)
    places.push_back({high.at(band, 0, 0), high.pitch(), band_area(area, band).size()});

  encode::AnalysisJob job = encode::analysis_job(area, false, 0, low, high);
  job.last = true;
  job.peak = (1U << info.depth) - 1;
  std::ranges::transform(filter_gains(area), job.gains[0].begin(), [](float gain) { return 1 / gain; });
  encode::read_blocks(job, area, blocks);
  jobs_.staged.push_back(
      {{Stage::Kind::from_blocks}, static_cast<uint32_t>(jobs_.first_levels.size()), job.area});
  jobs_.first_levels.push_back(job);
}

Memory FirstLevel::analyse(std::span<const BlockPicture> pictures, bool reversible, bool on_device,
                           std::vector<BandPlace>& places) {
  if (pictures.empty()) return {};
  upload(pictures);
  jobs_.clear();
  for (size_t i = 0; i < pictures.size(); ++i) {
    const SourceFormat& format = pictures[i].format;
    for (size_t c = 0; c < format.components.size(); ++c) plan(format, c, blocks_[i][c], places);
  }
  strips_.cut(jobs_.staged, parallel_warps_, false);
  const size_t bytes = jobs_.scratch_bytes;
  Memory bands = device_->allocate(Space::device, bytes);
  Memory copy = on_device || !device_->is_gpu() ? Memory() : device_->allocate(Space::pinned, bytes);

  const auto [jobs, strips] = lists_.upload<std::pair<const encode::AnalysisJob*, const Strip*>>(
      *device_, *queue_, jobs_.first_levels, strips_.strips);
  const encode::AnalysisArguments arguments{{}, jobs, strips, bands.get()};
  queue_->clear(bands.get(), bytes);
  queue_->launch(reversible ? Kernel(DctAnalysisKernel<encode::ForwardReversible>{arguments})
                            : Kernel(DctAnalysisKernel<encode::ForwardUnquantised>{arguments}),
                 strips_.strips.size());
  if (copy) queue_->download(copy.get(), bands.get(), bytes, bytes, 1);
  queue_->finish(true);
  return copy ? std::move(copy) : std::move(bands);
}

}  // namespace cudaj2k::jpeg
