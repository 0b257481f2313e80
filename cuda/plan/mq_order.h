// Shares Part 1 blocks out among warps. Lanes wait for one another at every group, so like blocks go
// together.
#pragma once

#include "cuda/plan/jobs.h"

namespace cudaj2k {

/// Fills mq_order, longest first, and reserves each warp's state.
void order_mq_blocks(JobLists& jobs, int lanes_per_warp);

}  // namespace cudaj2k
