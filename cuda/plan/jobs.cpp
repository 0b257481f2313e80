#include "cuda/plan/jobs.h"

#include <algorithm>
#include <span>
#include <utility>

#include "cuda/codestream/rect.h"

namespace cudaj2k {
namespace {

// A wavelet strip spends eight rows on warming up, so tall ones are cheaper and short ones finish sooner.
constexpr int64_t kShortestUrgentStrip = 2;
constexpr int64_t kShortestStrip = 16;
constexpr int64_t kTallestStrip = 128;

int first_column(const Area& area) { return area.x0 / kPlaneAlignment * kPlaneAlignment; }

uint64_t reserve(uint64_t& used, uint64_t bytes) {
  constexpr uint64_t kSector = 32;
  return std::exchange(used, used + (bytes + kSector - 1) / kSector * kSector);
}

}  // namespace

uint64_t JobLists::reserve_work(uint64_t bytes) { return reserve(work_bytes, bytes); }
uint64_t JobLists::reserve_scratch(uint64_t bytes) { return reserve(scratch_bytes, bytes); }

void JobLists::add(Stage stage, const SynthesisJob& job) {
  staged_.push_back({stage, static_cast<uint32_t>(syntheses.size()), job.area});
  syntheses.push_back(job);
}

void JobLists::add(Stage stage, const StoreJob& job) {
  staged_.push_back({stage, static_cast<uint32_t>(stores.size()), job.area});
  stores.push_back(job);
}

JobLists::Mark JobLists::mark() {
  return {std::apply([](const auto&... lists) { return std::array{lists.size()...}; }, frame_lists()),
          work_bytes, scratch_bytes};
}

void JobLists::rewind(const Mark& mark) {
  std::apply([size = mark.sizes.begin()](auto&... lists) mutable { (lists.resize(*size++), ...); },
             frame_lists());
  work_bytes = mark.work_bytes;
  scratch_bytes = mark.scratch_bytes;
}

void JobLists::cut_strips(uint32_t parallel_warps, bool urgent) {
  strips.clear();
  launches.clear();
  std::ranges::sort(staged_, {}, [](const Staged& s) { return std::pair(s.stage, s.job); });
  for (auto first = staged_.begin(); first != staged_.end();) {
    const Stage stage = first->stage;
    const std::span jobs(
        first, std::find_if(first, staged_.end(), [&](const Staged& s) { return s.stage != stage; }));
    const int width = stage.kind == Stage::Kind::store ? kStoreStripColumns : kSynthesisStripColumns;
    int64_t rows = 0;
    for (const Staged& s : jobs) rows += ceil_div(s.area.x1 - first_column(s.area), width) * s.area.y1;
    const int64_t tallest = std::clamp(ceil_div(rows, parallel_warps),
                                       urgent ? kShortestUrgentStrip : kShortestStrip, kTallestStrip);

    const auto first_strip = static_cast<uint32_t>(strips.size());
    for (const Staged& s : jobs) {
      const auto height = static_cast<int>(round_up(ceil_div(s.area.y1, ceil_div(s.area.y1, tallest)), 2));
      for (int y = 0; y < s.area.y1; y += height) {
        for (int x = first_column(s.area); x < s.area.x1; x += width) {
          strips.push_back({s.job, x, y, std::min(y + height, s.area.y1)});
        }
      }
    }
    launches.push_back({stage, first_strip, static_cast<uint32_t>(strips.size()) - first_strip});
    first += std::ssize(jobs);
  }
}

}  // namespace cudaj2k
