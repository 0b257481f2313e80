// How many workers, and batches of what size, fit the memory.
#pragma once

#include "cuda/device/device.h"

namespace cudaj2k {

/// One batch gathers while the others run.
constexpr size_t depth_of(size_t workers, size_t batch) { return (workers + 1) * batch; }

/// Sizes are estimated, and buffers grow in steps, so plans leave some of a budget free.
inline Footprint plannable(const Meter& meter) {
  return {meter.budget().device / 4 * 3, meter.budget().host / 4 * 3};
}

struct Demand {
  size_t workers = 1;  ///< These two are what speed asks for.
  size_t batch = 1;
  size_t frame_samples = 1;
  size_t most_useful = SIZE_MAX;  ///< More of the device's memory would gain little.

  Footprint frame;  ///< For each frame in flight: its input and its output.
  Footprint beside_frames;
  Footprint worker;   ///< On the heap.
  Footprint work;     ///< For each frame in a batch.
  size_t shared = 0;  ///< Likewise, in the device's memory that batches take turns with.
};

struct Fitting {
  size_t workers;
  size_t batch;
  size_t depth;
  Footprint reserved;  ///< What the meter does not see allocated.
};

inline Fitting fit_demand(const Demand& demand, const Capacity& capacity, const Meter& meter) {
  const auto with = [&](size_t workers, size_t batch, size_t depth) {
    return Fitting{workers, batch, depth,
                   demand.frame * depth + demand.beside_frames + demand.worker * workers};
  };
  size_t workers = demand.workers;
  size_t batch = demand.batch;
  while (workers > 0) {
    const Fitting fitting = with(workers, batch, depth_of(workers, batch));
    const Footprint shared{.device = demand.shared * std::min(workers, capacity.streaming_batches)};
    const Footprint all = fitting.reserved + (demand.work * workers + shared) * batch;
    if (all.device - demand.beside_frames.device <= std::min(demand.most_useful, capacity.memory) &&
        meter.placed(all).fits_in(plannable(meter)))
      return fitting;
    // Workers overlap the host's work with the device's, so batches shrink first. But batches of two are
    // worth a quarter of the workers.
    if (batch > 2 || (batch == 2 && 4 * (workers - 1) < 3 * demand.workers)) {
      --batch;
      workers = demand.workers;
    } else {
      --workers;
    }
  }
  return with(1, 1, 1);
}

}  // namespace cudaj2k
