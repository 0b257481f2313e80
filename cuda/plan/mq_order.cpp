#include "cuda/plan/mq_order.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

namespace cudaj2k {
namespace {

constexpr uint32_t kStepsPerOctave = 8;
constexpr uint32_t kOctaves = 14;
constexpr uint32_t kSizeClasses = kStepsPerOctave * kOctaves;
constexpr uint32_t kClasses = 3 * kMaxMagnitudeBits * kSizeClasses;

/// By passes, then by size.
uint32_t class_of(const MqBlockJob& job) {
  const auto size = static_cast<float>(std::clamp(job.size, 1U, (1U << kOctaves) - 1));
  const uint32_t size_class =
      (std::bit_cast<uint32_t>(size) - std::bit_cast<uint32_t>(1.0F)) / ((1 << 23) / kStepsPerOctave);
  return kClasses - 1 - (job.passes * kSizeClasses + size_class);
}

void sort_blocks(std::span<const MqBlockJob> blocks, std::vector<uint32_t>& order) {
  std::array<uint32_t, kClasses> places{};  // A counting sort.
  for (const MqBlockJob& job : blocks) ++places[class_of(job)];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
  order.resize(blocks.size());
  for (uint32_t i = 0; i < blocks.size(); ++i) order[places[class_of(blocks[i])]++] = i;
}

/// A batch lasts as long as its slowest warp, and a warp's time grows about as the square root of its busy
/// lanes. So warps end together if each block takes a share of one that goes with the square of its length.
float claim_of(const MqBlockJob& job) {
  constexpr uint32_t kGroupsForAByte = 8;  // Going through so many takes as long as decoding one.
  const uint32_t length = job.size + job.passes * job.group_count() / kGroupsForAByte;
  return static_cast<float>(length) * static_cast<float>(length);
}

}  // namespace

void order_mq_blocks(JobLists& jobs, uint32_t most_lanes, uint32_t spare_warps) {
  const std::vector<MqBlockJob>& blocks = jobs.mq_blocks;
  jobs.mq_warps.clear();
  if (blocks.empty()) return;
  sort_blocks(blocks, jobs.mq_order);
  const float room = std::transform_reduce(blocks.begin(), blocks.end(), 0.0F, std::plus(), claim_of) /
                     static_cast<float>(spare_warps + 1);
  for (uint32_t next = 0; next < blocks.size();) {
    const uint32_t first = next;
    uint32_t most_bytes = 0;
    for (float claims = 0; next < std::min<size_t>(first + most_lanes, blocks.size()); ++next) {
      const MqBlockJob& job = blocks[jobs.mq_order[next]];
      claims += claim_of(job);
      if (claims > room && next > first) break;
      most_bytes = std::max(most_bytes, job.state_bytes());
    }
    jobs.mq_warps.push_back({jobs.reserve_work(uint64_t{most_bytes} * (next - first)), first, next - first});
  }
}

}  // namespace cudaj2k
