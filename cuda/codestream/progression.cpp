#include "cuda/codestream/progression.h"

#include <algorithm>

namespace cudaj2k {
namespace {

std::array<int64_t, 4> sort_key(const Precinct& p, Progression order) {
  switch (order) {
    case Progression::rpcl:
      return {p.resolution, p.y, p.x, p.component};
    case Progression::pcrl:
      return {p.y, p.x, p.component, p.resolution};
    case Progression::cprl:
      return {p.component, p.y, p.x, p.resolution};
    default:
      return {p.resolution, p.component, p.y, p.x};
  }
}

bool contains(const ProgressionVolume& volume, const Precinct& p) {
  return p.resolution >= volume.first_resolution && p.resolution < volume.end_resolution &&
         p.component >= volume.first_component && p.component < volume.end_component;
}

}  // namespace

void order_packets(std::span<const Precinct> precincts, std::span<const ProgressionVolume> volumes,
                   int layers, std::vector<uint32_t>& sequence, std::vector<PacketRun>& runs) {
  sequence.clear();
  runs.clear();
  std::vector<int> layers_done(precincts.size());
  for (const ProgressionVolume& volume : volumes) {
    const int end_layer = std::min(volume.end_layer, layers);
    const auto first = static_cast<uint32_t>(sequence.size());
    for (uint32_t p = 0; p < precincts.size(); ++p) {
      if (contains(volume, precincts[p]) && layers_done[p] < end_layer) sequence.push_back(p);
    }
    std::ranges::sort(std::span(sequence).subspan(first), {},
                      [&](uint32_t p) { return sort_key(precincts[p], volume.order); });

    const bool by_resolution = volume.order == Progression::rlcp;
    for (uint32_t i = first; i < sequence.size(); ++i) {
      const uint32_t p = sequence[i];
      if (i == first || (by_resolution && precincts[p].resolution != precincts[sequence[i - 1]].resolution)) {
        runs.push_back({i, 0, end_layer, end_layer, by_resolution || volume.order == Progression::lrcp});
      }
      ++runs.back().count;
      runs.back().first_layer = std::min(runs.back().first_layer, layers_done[p]);
      layers_done[p] = end_layer;
    }
  }
}

}  // namespace cudaj2k
