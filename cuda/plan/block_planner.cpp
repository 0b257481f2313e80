#include "cuda/plan/block_planner.h"

#include "cuda/codestream/limits.h"

namespace cudaj2k {
namespace {

constexpr Limit kMagnitudeBits{kMaxMagnitudeBits, "bit-planes in a code-block"};
constexpr uint32_t kLongestSegment = 65535;

int last_pass(const Chunk& chunk) { return chunk.first_pass + chunk.passes - 1; }

}  // namespace

bool BlockPlanner::add(const CodeBlock& block, const BandCoding& coding, const BlockTarget& target) {
  const bool mixed = (coding.style & block_style::kMixed) != 0;
  if (block.coder == Coder::part1 || (mixed && !could_be_ht(block))) return add_part1(block, coding, target);
  return add_ht(block, coding, target);
}

/// In a mixed stream a Part 1 block's packet header may look like an HT block's. Its bytes then tell.
bool BlockPlanner::could_be_ht(const CodeBlock& block) const {
  for (const Chunk& chunk : packets_.chunks(block)) {
    if (chunk.size == 0) continue;
    const uint8_t* end = &input_.bytes[chunk.offset] + chunk.size;
    return is_ht_suffix_size(ht_suffix_size(end), static_cast<int>(chunk.size));
  }
  return true;
}

bool BlockPlanner::add_part1(const CodeBlock& block, const BandCoding& coding, const BlockTarget& target) {
  const int planes = coding.magnitude_bits - block.zero_planes;
  if (planes <= 0) return leave_out("a block lacks more bit-planes than its band has");
  kMagnitudeBits.check(planes);
  MqBlockJob& job = jobs_.mq_blocks.emplace_back();
  job.target = target;
  job.orientation = coding.orientation;
  job.causal = (coding.style & block_style::kCausal) != 0;
  job.resets_contexts = (coding.style & block_style::kResetContexts) != 0;
  job.has_segmentation_symbols = (coding.style & block_style::kSegmentationSymbols) != 0;
  add_segments(block, coding.style, job);
  job.passes = std::min<int>(job.passes, 3 * planes - 2);
  job.plane = planes - job.plane_count();
  job.planes = jobs_.reserve_work(job.plane_bytes());
  return true;
}

/// Joins the chunks into codeword segments, and their bytes too if they lie apart.
void BlockPlanner::add_segments(const CodeBlock& block, uint8_t style, MqBlockJob& job) {
  job.first_segment = static_cast<uint32_t>(jobs_.mq_segments.size());
  const uint32_t start = packets_.chunk(block.first_chunk).offset;
  int segment_end = 0;
  for (const Chunk& chunk : packets_.chunks(block)) {
    if (chunk.first_pass >= segment_end) {
      segment_end = chunk.first_pass + part1_segment_passes(style, chunk.first_pass);
      jobs_.mq_segments.push_back({0, 0, part1_is_raw(style, chunk.first_pass)});
    }
    jobs_.mq_segments.back().size += chunk.size;
    jobs_.mq_segments.back().passes += chunk.passes;
    if (chunk.offset != start + job.size) job.gathered = 1;
    job.size += chunk.size;
    job.passes += chunk.passes;
  }
  job.data = job.gathered ? static_cast<uint32_t>(jobs_.gathered.size()) : bring(start, job.size);
  if (!job.gathered) return;
  for (const Chunk& chunk : packets_.chunks(block)) gather(chunk);
}

void BlockPlanner::add_zeros(const BlockTarget& target) { jobs_.ht_blocks.emplace_back().target = target; }

bool BlockPlanner::leave_out(const char* damage) {
  damage_ = damage;
  return false;
}

/// Each HT set stands alone, and the last one that has a cleanup segment is the finest.
bool BlockPlanner::add_ht(const CodeBlock& block, const BandCoding& coding, const BlockTarget& target) {
  const Chunk* cleanup = nullptr;
  for (const Chunk& chunk : packets_.chunks(block)) {
    if (chunk.size > 0 && last_pass(chunk) % 3 == 0) cleanup = &chunk;
  }
  if (cleanup == nullptr) return false;
  kMagnitudeBits.check(coding.magnitude_bits);
  const int magnitude_bits = block.zero_planes + last_pass(*cleanup) / 3 + 1;
  if (magnitude_bits > coding.magnitude_bits) return leave_out("a block has more bit-planes than its band");
  if (cleanup->size > kLongestSegment) return leave_out("an HT cleanup segment is too long");

  HtBlockJob& job = jobs_.ht_blocks.emplace_back();
  job.target = target;
  job.cleanup = bring(cleanup->offset, cleanup->size);
  job.cleanup_size = static_cast<uint16_t>(cleanup->size);
  job.magnitude_bits = static_cast<uint8_t>(magnitude_bits);
  job.plane = static_cast<uint8_t>(coding.magnitude_bits - magnitude_bits);
  job.passes = 1;
  job.causal = (coding.style & block_style::kCausal) != 0;
  if (cleanup->next != 0 && job.plane > 0) add_refinement(*cleanup, job);
  job.work = jobs_.reserve_work(job.work_bytes());
  return true;
}

void BlockPlanner::add_refinement(const Chunk& cleanup, HtBlockJob& job) {
  const Chunk& first = packets_.chunk(cleanup.next);
  const Chunk& second = packets_.chunk(first.passes == 1 ? first.next : 0);  // MagRef, in a later packet.
  const uint64_t size = uint64_t{first.size} + second.size;
  if (size == 0) return;
  if (size > kLongestSegment) {
    leave_out("an HT refinement segment is too long");
    return;
  }
  job.passes = 1 + first.passes + second.passes;
  job.refinement_size = static_cast<uint16_t>(size);
  job.gathered = second.size > 0;
  job.refinement = job.gathered ? gather(first) : bring(first.offset, first.size);
  if (job.gathered) gather(second);
  jobs_.refined_blocks.push_back(static_cast<uint32_t>(jobs_.ht_blocks.size() - 1));
}

uint32_t BlockPlanner::bring(uint32_t offset, uint32_t size) {
  return cudaj2k::bring(jobs_.input, input_, input_.bytes.subspan(offset, size));
}

uint32_t BlockPlanner::gather(const Chunk& chunk) {
  const auto offset = static_cast<uint32_t>(jobs_.gathered.size());
  const Bytes bytes = input_.bytes.subspan(chunk.offset, chunk.size);
  jobs_.gathered.append_range(bytes);
  return offset;
}

}  // namespace cudaj2k
