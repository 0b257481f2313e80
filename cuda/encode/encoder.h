// The encoder: batches of frames, several at a time.
#pragma once

#include "cuda/encode/batch.h"
#include "cuda/scheduler.h"

namespace cudaj2k::encode {

class Encoder : public Scheduler<Request, Outcome> {
 public:
  explicit Encoder(const std::shared_ptr<Device>& device);

  /// Fits the workers to frames like this within the device's memory, and returns how many frames in flight
  /// keep them busy. Call it with none in flight. `picture` is what each input holds. Throws if the frames
  /// are past a limit or the budget.
  size_t prepare(const Coding& coding, Footprint picture);
};

}  // namespace cudaj2k::encode
