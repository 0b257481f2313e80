#include "cuda/jpeg/scan_decoder.h"

#include "cuda/codestream/limits.h"
#include "kernels/kernels.h"

namespace cudaj2k::jpeg {
namespace {

constexpr Limit kUnstuffedBytes{UINT32_MAX - 1024, "bytes in its restart intervals, with their padding"};

/// Figure A.6: the index of each coefficient, by diagonals that run up and down in turn.
constexpr auto kZigzag = [] {
  std::array<uint8_t, kBlockSamples> indices{};
  for (int sum = 0, place = 0; sum < 15; ++sum) {
    for (int i = std::max(sum - 7, 0); i <= std::min(sum, 7); ++i)
      indices[place++] = sum % 2 == 0 ? 8 * (sum - i) + i : 8 * i + sum - i;
  }
  return indices;
}();

void link_contexts(ScanJob& job) {
  const std::span contexts(job.contexts.begin(), 2 * job.mcu_blocks);
  const auto repeats_after = [&](uint32_t count) {
    const auto table = &ScanJob::Context::table;
    return contexts.size() % count == 0 &&
           std::ranges::equal(contexts.subspan(count), contexts.first(contexts.size() - count), {}, table,
                              table);
  };
  uint32_t period = 2;
  while (!repeats_after(period)) period += 2;
  for (uint32_t i = 0; i < contexts.size(); ++i) {
    contexts[i].next = ((i | 1) + 1) % contexts.size();
    contexts[i].next_alike = contexts[i].next % period;
  }
}

}  // namespace

void ScanDecoder::begin(size_t pictures, bool urgent) {
  urgent_ = urgent;
  tables_.trim();
  scans_.clear();
  chunks_.clear();
  pieces_.clear();
  places_.clear();
  block_bytes_ = unstuffed_bytes_ = 0;
  std::memset(findings_.fit(device_, pictures * sizeof(Findings)), 0, pictures * sizeof(Findings));
}

Bytes ScanDecoder::add(const Scan& scan, const FrameInput& picture, DevicePicture& planes) {
  ScanJob job = scan_job(scan);
  job.picture = picture.index;
  const Bytes rest = find_intervals(scan, job.mcu_blocks, intervals_);
  // No chunk but an interval's last is shorter than four times its overlap and padding.
  const auto bytes = static_cast<int64_t>(scan.data.size() - rest.size());
  kUnstuffedBytes.check(unstuffed_bytes_ + bytes * 5 / 4 + std::ssize(intervals_) * 2 * ChunkJob::kAlignment);
  job.first_chunk = chunks_.size();
  cut_chunks(picture);
  job.end_chunk = chunks_.size();
  const auto pitch = static_cast<uint32_t>(scan.mcus.width * job.mcu_blocks * kBlockBytes);
  job.blocks = reserve(block_bytes_, pitch * scan.mcus.height);
  for (uint64_t offset = job.blocks; const Scan::Component& component : scan.components) {
    planes[component.index] = {offset,
                               pitch,
                               {static_cast<uint8_t>(component.across), static_cast<uint8_t>(component.down),
                                static_cast<uint8_t>(job.mcu_blocks), 0}};
    offset += component.across * component.down * kBlockBytes;
  }
  scans_.push_back(job);
  return rest;
}

ScanJob ScanDecoder::scan_job(const Scan& scan) {
  ScanJob job{};
  for (size_t c = 0; c < scan.components.size(); ++c) {
    const Scan::Component& component = scan.components[c];
    const std::array tables = {tables_.find(component.dc, true), tables_.find(component.ac, false)};
    for (int i = 0; i < component.across * component.down; ++i, ++job.mcu_blocks) {
      expect(job.mcu_blocks < kMostMcuBlocks, "an MCU has more than 10 blocks");
      for (const int ac : {0, 1})
        job.contexts[2 * job.mcu_blocks + ac] = {tables[ac], static_cast<uint32_t>(c), 0, 0};
    }
    std::ranges::transform(kZigzag, job.places[c].begin(), [&](uint8_t index) {
      return ScanJob::Place{component.steps[index], static_cast<uint16_t>(index * sizeof(int16_t))};
    });
  }
  link_contexts(job);
  return job;
}

/// A decoder takes some hundred bytes to fall into step. Longer chunks waste less on that, and shorter ones
/// finish sooner.
void ScanDecoder::cut_chunks(const FrameInput& picture) {
  constexpr int64_t kShortest = 128;
  const int64_t longest = urgent_ ? 256 : 512;
  const Bytes whole(intervals_.front().bytes.data() - 1, std::to_address(intervals_.back().bytes.end()));
  const uint32_t offset = bring(pieces_, picture, whole);
  const int64_t bytes = std::ssize(whole);
  const int64_t lanes = kLanes * ceil_div(bytes, kLanes * longest);
  const auto size =
      static_cast<uint32_t>(round_up(std::max(ceil_div(bytes, lanes), kShortest), ChunkJob::kAlignment));

  const auto scan = static_cast<uint32_t>(scans_.size());
  const auto add_chunk = [&](const ChunkJob& chunk) {
    chunks_.push_back(chunk);
    places_.push_back(unstuffed_bytes_);
    unstuffed_bytes_ += round_up(std::min(chunk.end + ChunkJob::kOverlap, chunk.interval_end) - chunk.start,
                                 ChunkJob::kAlignment);
  };
  for (const Interval& interval : intervals_) {
    const auto start = static_cast<uint32_t>(offset + (interval.bytes.data() - whole.data()));
    const auto end = static_cast<uint32_t>(start + interval.bytes.size());
    ChunkJob chunk{start,
                   0,
                   scan,
                   static_cast<uint32_t>(chunks_.size()),
                   end,
                   static_cast<uint32_t>(start + interval.before_padding),
                   interval.first_block,
                   interval.end_block};
    for (; chunk.start < end; chunk.start = chunk.end) {
      chunk.end =
          end - chunk.start <= size + 1 ? end : chunk.start + size;  // A lone byte might be only stuffing.
      add_chunk(chunk);
    }
  }
  while (chunks_.size() % kLanes != 0)
    add_chunk({0, 0, scan, static_cast<uint32_t>(chunks_.size()), 0, 0, 0, 0});
}

ScanMemory ScanDecoder::prepare_memory(Queue& queue, const uint32_t*& places) {
  struct DeviceJobs {
    const Symbol* symbols;
    const ScanJob* scans;
    const ChunkJob* chunks;
    const uint32_t* places;
  };
  const auto jobs = lists_.upload<DeviceJobs>(device_, queue, tables_.symbols(), scans_, chunks_, places_);
  places = jobs.places;
  input_.upload(pieces_, device_, queue);
  const uint64_t with_bases = block_bytes_ + dc_base_offset(block_bytes_);
  queue.clear(blocks_.fit(device_, with_bases), with_bases);

  const auto count = static_cast<uint32_t>(chunks_.size());
  constexpr uint32_t kWordsForAChunk = 3 + 2 + kMostComponents + 1;
  auto* next =
      reinterpret_cast<uint32_t*>(state_.fit(device_, size_t{count} * kWordsForAChunk * sizeof(uint32_t)));
  const auto take = [&](size_t words) { return std::exchange(next, next + words * count); };
  return {.bytes = bytes_.fit(device_, unstuffed_bytes_ + 2 * ChunkJob::kWindow),
          .symbols = jobs.symbols,
          .scans = jobs.scans,
          .chunks = const_cast<ChunkJob*>(jobs.chunks),
          .chunk_count = count,
          .blocks = blocks_.data(),
          .dc_bases = reinterpret_cast<uint16_t*>(blocks_.data() + block_bytes_),
          .entries = take(1),
          .exits = take(1),
          .counts = take(1),
          .starts = reinterpret_cast<BlockSpan*>(take(2)),
          .dc_sums = take(kMostComponents),
          .group_exits = take(1),
          .findings = &findings(0)};
}

SourcePlane ScanDecoder::source(const DevicePlane& plane) const {
  const auto start = reinterpret_cast<uintptr_t>(blocks_.data());
  BlockOrder order = plane.blocks;
  order.dc_bases = start + block_bytes_ - dc_base_offset(start);
  return {{blocks_.data() + plane.address, plane.pitch}, plane.pitch, false, true, order};
}

void ScanDecoder::launch(Queue& queue) {
  if (scans_.empty()) return;
  const uint32_t* places = nullptr;
  queue.enter(Phase::upload);
  const ScanMemory memory = prepare_memory(queue, places);
  queue.enter(Phase::blocks);
  const uint32_t groups = memory.chunk_count / kLanes;
  queue.launch(UnstuffKernel{{}, memory, input_.data(), places}, memory.chunk_count);
  queue.launch(StartKernel{{}, memory, true}, groups);
  if (groups > scans_.size()) queue.launch(StartKernel{{}, memory, false}, groups);
  queue.launch(MendKernel{{}, memory}, scans_.size());
  queue.launch(CoefficientKernel{{}, memory}, groups);
  queue.launch(DcSumKernel{{}, memory}, scans_.size() * kMostComponents);
  queue.launch(DcKernel{{}, memory}, memory.chunk_count);
}

}  // namespace cudaj2k::jpeg
