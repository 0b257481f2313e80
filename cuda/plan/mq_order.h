// Shares Part 1 blocks out among warps. Lanes wait for one another at every group, so like blocks go
// together.
#pragma once

#include "cuda/plan/jobs.h"

namespace cudaj2k {

/// Fills mq_order, longest first, and mq_warps. About `spare_warps` more than the fewest go to spreading out
/// the longest blocks.
void order_mq_blocks(JobLists& jobs, uint32_t most_lanes, uint32_t spare_warps);

}  // namespace cudaj2k
