#include "cuda/plan/block_planner.h"

namespace cudaj2k {
namespace {

constexpr uint32_t kLongestSegment = 65535;

int last_pass(const Chunk& chunk) { return chunk.first_pass + chunk.passes - 1; }

}  // namespace

bool BlockPlanner::add(const CodeBlock& block, const BandCoding& coding, const BlockTarget& target) {
  if (block.coder == Coder::part1)
    throw Error(Fault::unsupported, "the stream has JPEG 2000 Part 1 code-blocks, not HT");
  return add_ht(block, coding, target);
}

void BlockPlanner::add_zeros(const BlockTarget& target) { jobs_.ht_blocks.emplace_back().target = target; }

bool BlockPlanner::leave_out(const char* damage) {
  damage_ = damage;
  return false;
}

/// Each HT set stands alone, and the last one that has a cleanup segment is the finest.
bool BlockPlanner::add_ht(const CodeBlock& block, const BandCoding& coding, const BlockTarget& target) {
  const Chunk* cleanup = nullptr;
  for (uint32_t index = block.first_chunk; index != 0; index = packets_.chunk(index).next) {
    const Chunk& chunk = packets_.chunk(index);
    if (chunk.size > 0 && last_pass(chunk) % 3 == 0) cleanup = &chunk;
  }
  if (cleanup == nullptr) return false;
  const int magnitude_bits = block.zero_planes + last_pass(*cleanup) / 3 + 1;
  if (magnitude_bits > coding.magnitude_bits) return leave_out("a block has more bit-planes than its band");
  if (cleanup->size > kLongestSegment) return leave_out("an HT cleanup segment is too long");

  HtBlockJob& job = jobs_.ht_blocks.emplace_back();
  job.target = target;
  job.cleanup = input_.offset + cleanup->offset;
  job.cleanup_size = static_cast<uint16_t>(cleanup->size);
  job.magnitude_bits = static_cast<uint8_t>(magnitude_bits);
  job.plane = static_cast<uint8_t>(coding.magnitude_bits - magnitude_bits);
  job.passes = 1;
  job.causal = (coding.style & block_style::kCausal) != 0 ? 1 : 0;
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
  job.refinement = input_.offset + first.offset;
  if (second.size > 0) {
    job.gathered = 1;
    job.refinement = gather(first);
    gather(second);
  }
  jobs_.refined_blocks.push_back(static_cast<uint32_t>(jobs_.ht_blocks.size() - 1));
}

uint32_t BlockPlanner::gather(const Chunk& chunk) {
  const auto offset = static_cast<uint32_t>(jobs_.gathered.size());
  const Bytes bytes = input_.bytes.subspan(chunk.offset, chunk.size);
  jobs_.gathered.insert(jobs_.gathered.end(), bytes.begin(), bytes.end());
  return offset;
}

}  // namespace cudaj2k
