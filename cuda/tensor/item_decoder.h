// A decoder for a dataset, where each picture may cost something else.
#pragma once

#include "cuda/decoder.h"

namespace cudaj2k::tensor {

/// What the decoder is fitted to.
struct Load {
  FrameCost cost;
  size_t item_bytes = 0;
  bool on_device = false;
  size_t batch_items = 0;  ///< Of a tensor that the caller allocates whole.

  size_t bytes() const {
    return cost.input + cost.device_input + cost.lists + cost.layouts + cost.work + cost.scratch + item_bytes;
  }
};

/// Fitting the workers takes an empty decoder, so it is done for about the largest recent load, and seldom.
class ItemDecoder : public Decoder {
 public:
  using Decoder::Decoder;

  /// If not, receive first. There is always room in an empty decoder.
  bool has_room_for(const Load& load) const {
    return in_flight() == 0 || (!needs_fitting(load) && in_flight() < depth_);
  }

  /// Before the requests of an item for which there is room. Throws if it is past the budget.
  void admit(const Load& load) {
    if (needs_fitting(load)) {
      fitted_ = {};
      depth_ = prepare(load.item_bytes, load.cost, load.on_device, load.batch_items);
      fitted_ = load;
    }
    smaller_in_a_row_ = 4 * load.bytes() < fitted_.bytes() ? smaller_in_a_row_ + 1 : 0;
  }

  size_t best_depth() const { return depth_; }

 private:
  bool needs_fitting(const Load& load) const {
    constexpr size_t kPatience = 256;
    return 2 * load.bytes() > 3 * fitted_.bytes() || (load.cost.serial && !fitted_.cost.serial) ||
           load.on_device != fitted_.on_device || load.batch_items != fitted_.batch_items ||
           smaller_in_a_row_ >= kPatience;
  }

  Load fitted_;
  size_t depth_ = 1;
  size_t smaller_in_a_row_ = 0;
};

}  // namespace cudaj2k::tensor
