// The decoder: batches of frames, several at a time.
#pragma once

#include "cuda/batch.h"
#include "cuda/scheduler.h"

namespace cudaj2k {

class Decoder : public Scheduler<DecodeRequest, DecodeOutcome> {
 public:
  explicit Decoder(const std::shared_ptr<Device>& device);

  /// Fits the workers to frames like this within the device's memory, and returns how many frames in flight
  /// keep them busy. Call it with none in flight. The caller fills `more_pictures` beside theirs. Throws if
  /// the budget is too small.
  size_t prepare(size_t picture_bytes, FrameCost cost, bool on_device, size_t more_pictures = 0);
};

}  // namespace cudaj2k
