#include "cuda/encode/stream_writer.h"

#include "cuda/plan/planes.h"
#include "kernels/kernels.h"

namespace cudaj2k::encode {
namespace {

constexpr EncodeTables kTables = make_encode_tables();

/// The job lists, where kernels find them.
struct DeviceJobs {
  const EncodeTables* tables;
  const BlockJob* blocks;
  const PrecinctJob* precincts;
  const PartJob* parts;
  const FrameJob* frames;
  const uint8_t* markers;
};

}  // namespace

void StreamWriter::take_jobs(const StreamJobs& jobs) {
  jobs_ = &jobs;
  queue_.enter(Phase::upload);
  const auto lists =
      lists_.upload<DeviceJobs>(device_, queue_, std::span<const EncodeTables>(&kTables, 1), jobs.blocks,
                                jobs.precincts, jobs.parts, jobs.frames, jobs.markers);
  tables_ = lists.tables;
  const size_t blocks = jobs.blocks.size();
  const size_t frames = jobs.frames.size();
  uint64_t used = 0;
  const uint64_t coded = reserve(used, blocks * sizeof(CodedBlock));
  const uint64_t slopes = reserve(used, jobs.has_layers() ? frames * sizeof(FrameSlopes) : 0);
  const uint64_t nodes = reserve(used, jobs.node_count * sizeof(TreeNode));
  const uint64_t packets = reserve(used, jobs.packet_count * sizeof(Packet));
  const uint64_t block_places = reserve(used, blocks * sizeof(BlockPlace));
  const uint64_t part_places = reserve(used, jobs.parts.size() * sizeof(PartPlace));
  uint8_t* state = state_.fit(device_, used);
  cleared_bytes_ = nodes;
  memory_ = {.scratch = scratch_.fit(device_, jobs.scratch_bytes + sizeof(uint64_t)),
             .blocks = lists.blocks,
             .steps = nullptr,
             .precincts = lists.precincts,
             .parts = lists.parts,
             .frames = lists.frames,
             .markers = lists.markers,
             .coded = reinterpret_cast<CodedBlock*>(state + coded),
             .slopes = reinterpret_cast<FrameSlopes*>(state + slopes),
             .nodes = reinterpret_cast<TreeNode*>(state + nodes),
             .packets = reinterpret_cast<Packet*>(state + packets),
             .block_places = reinterpret_cast<BlockPlace*>(state + block_places),
             .part_places = reinterpret_cast<PartPlace*>(state + part_places),
             .sizes = reinterpret_cast<uint32_t*>(sizes_.fit(device_, frames * sizeof(uint32_t))),
             .block_count = static_cast<uint32_t>(blocks)};
}

void StreamWriter::begin(bool urgent) {
  urgent_ = urgent;
  queue_.clear(state_.data(), cleared_bytes_);
}

std::span<const uint32_t> StreamWriter::code(std::span<const BandStep> steps) {
  queue_.enter(Phase::blocks);
  memory_.steps = later_lists_.upload<const BandStep*>(device_, queue_, steps);
  code_blocks();
  queue_.enter(Phase::packets);
  queue_.launch(PacketKernel{{}, memory_}, jobs_->precincts.size());
  queue_.launch(PartLayoutKernel{{}, memory_}, jobs_->parts.size());
  queue_.launch(FrameLayoutKernel{{}, memory_}, jobs_->frames.size());
  queue_.finish(urgent_);
  return {memory_.sizes, jobs_->frames.size()};
}

void StreamWriter::code_blocks() {
  const uint32_t blocks = memory_.block_count;
  const uint32_t lane_warps = ceil_div(blocks, kLanes);
  if (jobs_->has_layers() || jobs_->has_given_refinements) {
    queue_.launch(SquareKernel{{}, memory_}, blocks);
    queue_.launch(RefinementKernel{{}, memory_}, lane_warps);
  }
  queue_.launch(CleanupKernel{{}, memory_, tables_}, blocks);
  queue_.launch(MelKernel{{}, memory_}, lane_warps);
  if (jobs_->has_layers()) {
    queue_.launch(SlopeKernel{{}, memory_, false}, lane_warps);
    queue_.launch(ThresholdKernel{{}, memory_}, jobs_->frames.size());
    queue_.launch(SlopeKernel{{}, memory_, true}, lane_warps);
  }
}

/// The room for a frame's head travels with it, as transfers are fastest between aligned addresses.
void StreamWriter::deliver(std::span<const Delivery> deliveries) {
  const auto for_frames = [&](bool small, const auto& body) {
    for (size_t i = 0; i < deliveries.size(); ++i) {
      const Delivery& frame = deliveries[i];
      if (small == (device_.is_gpu() && frame.size < kSmallDownload))
        body(i, frame.head + frame.size, frame.destination);
    }
  };
  offsets_.resize(deliveries.size());
  uint64_t used = 0;
  for_frames(true, [&](size_t i, size_t bytes, uint8_t*) { offsets_[i] = reserve(used, bytes); });
  const uint64_t small_bytes = used;
  for_frames(false, [&](size_t i, size_t bytes, uint8_t*) {
    offsets_[i] = reserve(used = ListUploader::padded(used), bytes);
  });
  uint8_t* output = output_.fit(device_, used);
  outputs_.clear();
  for (size_t i = 0; i < deliveries.size(); ++i)
    outputs_.push_back(output + offsets_[i] + deliveries[i].head);
  queue_.enter(Phase::packets);
  queue_.launch(
      WriteKernel{
          {}, memory_, later_lists_.upload<uint8_t* const*>(device_, queue_, outputs_), jobs_->packet_count},
      memory_.block_count + jobs_->packet_count + jobs_->parts.size());

  queue_.enter(Phase::download);
  if (small_bytes != 0)
    queue_.download(small_outputs_.fit(device_, small_bytes), output, small_bytes, small_bytes, 1);
  for_frames(false, [&](size_t i, size_t bytes, uint8_t* to) {
    if (to != nullptr) queue_.download(to, output + offsets_[i], bytes, bytes, 1);
  });
  queue_.finish(urgent_);
  for_frames(true, [&](size_t i, size_t bytes, uint8_t* to) {
    if (to != nullptr) std::memcpy(to, small_outputs_.data() + offsets_[i], bytes);
  });
}

}  // namespace cudaj2k::encode
