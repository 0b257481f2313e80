#include "cuda/device/meter.h"

#include <algorithm>

#include "cuda/codestream/error.h"

namespace cudaj2k {

void Meter::take(Footprint bytes) {
  const std::scoped_lock lock(mutex_);
  const Footprint total = statistics_.memory + placed(bytes);
  if (!total.fits_in(budget_)) {
    const bool gpu = total.device > budget_.device;
    throw Error(Fault::memory, "it needs at least ", ((gpu ? total.device : total.host) - 1) / kMegabyte + 1,
                gpu ? " MB, but max-gpu-memory is " : " MB, but max-host-memory is ",
                (gpu ? budget_.device : budget_.host) / kMegabyte);
  }
  statistics_.memory = total;
  Footprint& peak = statistics_.peak_memory;
  peak = {std::max(peak.device, total.device), std::max(peak.host, total.host)};
}

void Meter::give_back(Footprint bytes) {
  const std::scoped_lock lock(mutex_);
  statistics_.memory = statistics_.memory - placed(bytes);
}

void Meter::count_batch(size_t frames) {
  const std::scoped_lock lock(mutex_);
  ++statistics_.batches;
  statistics_.batched_frames += frames;
  statistics_.largest_batch = std::max<uint64_t>(statistics_.largest_batch, frames);
}

void Meter::add_time(Phase phase, double seconds) {
  const std::scoped_lock lock(mutex_);
  statistics_.seconds.at(static_cast<size_t>(phase)) += seconds;
}

Statistics Meter::statistics() const {
  const std::scoped_lock lock(mutex_);
  Statistics now = statistics_;
  now.frames = frames_;
  now.errors = errors_;
  return now;
}

void Share::add(Footprint more) {
  meter_->take(more);
  bytes_ = bytes_ + more;
}

void Share::release(Footprint some) noexcept {
  meter_->give_back(some);
  bytes_ = bytes_ - some;
}

void PhaseClock::enter(Phase phase) {
  if (!meter_.times_phases()) phase = Phase::none;
  if (phase == phase_) return;
  const auto now = std::chrono::steady_clock::now();
  if (phase_ != Phase::none) meter_.add_time(phase_, std::chrono::duration<double>(now - start_).count());
  phase_ = phase;
  start_ = now;
}

}  // namespace cudaj2k
