#include "cuda/plan/stages.h"

#include <algorithm>

#include "cuda/codestream/rect.h"

namespace cudaj2k {
namespace {

// A wavelet strip spends eight rows on warming up, so tall ones are cheaper and short ones finish sooner.
constexpr int64_t kShortestUrgentStrip = 2;
constexpr int64_t kShortestStrip = 16;
constexpr int64_t kTallestStrip = 128;

int first_column(const Area& area) { return area.x0 / kPlaneAlignment * kPlaneAlignment; }

int strip_columns(Stage::Kind kind) {
  if (kind == Stage::Kind::resample) return ResampleJob::kStripColumns;
  return kind == Stage::Kind::store || kind == Stage::Kind::unpack ? kStoreStripColumns : kMarginStripColumns;
}

/// Strips meet at even rows.
void cut_area(uint32_t job, const Area& area, int width, int64_t tallest, std::vector<Strip>& strips) {
  const int top = area.y0 & ~1;
  const auto height =
      static_cast<int>(round_up(ceil_div(area.y1 - top, ceil_div(area.y1 - top, tallest)), 2));
  for (int y = top; y < area.y1; y += height) {
    for (int x = first_column(area); x < area.x1; x += width)
      strips.push_back({job, x, std::max(y, area.y0), std::min(y + height, area.y1)});
  }
}

}  // namespace

void StripLists::cut(std::span<const StagedJob> staged, uint32_t parallel_warps, bool urgent) {
  strips.clear();
  launches.clear();
  for (auto& [stage, jobs] : by_stage_) jobs.clear();
  for (const StagedJob& job : staged) by_stage_[job.stage].push_back(job);
  for (const auto& [stage, jobs] : by_stage_) {
    if (jobs.empty()) continue;
    const int width = strip_columns(stage.kind);
    int64_t rows = 0;
    for (const StagedJob& s : jobs)
      rows += ceil_div(s.area.x1 - first_column(s.area), width) * (s.area.y1 - s.area.y0);
    const int64_t tallest = std::clamp(ceil_div(rows, parallel_warps),
                                       urgent ? kShortestUrgentStrip : kShortestStrip, kTallestStrip);

    const auto first_strip = static_cast<uint32_t>(strips.size());
    for (const StagedJob& s : jobs) cut_area(s.job, s.area, width, tallest, strips);
    launches.push_back({stage, first_strip, static_cast<uint32_t>(strips.size()) - first_strip});
  }
}

}  // namespace cudaj2k
