// The order of a tile's packets (T.800, B.12).
#pragma once

#include <span>
#include <vector>

#include "cuda/codestream/layout.h"

namespace cudaj2k {

/// Sorts the precincts for each volume, rather than stepping through every position of the canvas.
/// A run leaves out the precincts that earlier volumes have finished with.
void order_packets(std::span<const Precinct> precincts, std::span<const ProgressionVolume> volumes,
                   int layers, std::vector<uint32_t>& sequence, std::vector<PacketRun>& runs);

}  // namespace cudaj2k
