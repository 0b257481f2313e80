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

}  // namespace

void order_mq_blocks(JobLists& jobs, int lanes_per_warp) {
  const std::vector<MqBlockJob>& blocks = jobs.mq_blocks;
  jobs.mq_order.resize(blocks.size());
  jobs.mq_warp_states.clear();
  jobs.mq_lanes = lanes_per_warp;
  if (blocks.empty()) return;

  std::array<uint32_t, kClasses> places{};  // A counting sort.
  for (const MqBlockJob& job : blocks) ++places[class_of(job)];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
  for (uint32_t i = 0; i < blocks.size(); ++i) jobs.mq_order[places[class_of(blocks[i])]++] = i;

  for (size_t first = 0; first < blocks.size(); first += lanes_per_warp) {
    uint32_t most_bytes = 0;
    for (const uint32_t i :
         std::span(jobs.mq_order).subspan(first, std::min<size_t>(lanes_per_warp, blocks.size() - first))) {
      most_bytes = std::max(most_bytes, blocks[i].state_bytes());
    }
    jobs.mq_warp_states.push_back(jobs.reserve_work(uint64_t{most_bytes} * lanes_per_warp));
  }
}

}  // namespace cudaj2k
