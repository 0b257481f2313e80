// A transcoder: batches of pictures of any sizes, several at a time.
#pragma once

#include <deque>

#include "cuda/codestream/header.h"
#include "cuda/scheduler.h"
#include "cuda/transcode/request.h"

namespace cudaj2k::transcode {

/// By the first bytes.
std::optional<Kind> kind_of(Bytes file);

class Transcoder : Scheduler<Request, Outcome> {
 public:
  Transcoder(const std::shared_ptr<Device>& device, Kind kind);

  /// A picture's share of the memory, in samples, from a look at its header.
  size_t weigh(Bytes input);

  /// If not, receive first.
  bool has_room_for(size_t samples) const;

  /// About how many such pictures can be in flight.
  size_t depth_for(size_t samples) const;

  /// Throws if the picture is past the budget.
  void submit(Request request);
  Outcome receive();
  void discard();
  using Scheduler::ready;
  using Scheduler::wait_until_ready;

 private:
  struct Load {
    size_t samples = 0;
    Footprint held;
  };

  void forget_oldest();
  size_t workers_for(size_t samples) const;
  size_t batch_samples(size_t workers) const;

  /// It may need even the memory that waiting pictures would hold.
  bool goes_alone(size_t samples) const { return samples > budget_; }
  bool needs_other_workers(size_t samples) const;

  Kind kind_;
  size_t budget_;  ///< In samples, for all workers.
  size_t workers_;
  size_t smaller_in_a_row_ = 0;  ///< Pictures that would allow more workers.
  std::deque<Load> in_flight_;
  size_t samples_in_flight_ = 0;
  Share held_;
  Header header_;
};

}  // namespace cudaj2k::transcode
