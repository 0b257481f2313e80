#include "cuda/device/device.h"

namespace cudaj2k {

Memory Device::allocate(Space space, size_t bytes) {
  const Footprint share = space == Space::device ? Footprint{.device = bytes} : Footprint{.host = bytes};
  meter_->take(share);
  try {
    Memory memory = allocate_frame(space, bytes);
    auto release = [meter = meter_, share, free = memory.get_deleter()](uint8_t* owned) {
      free(owned);
      meter->give_back(share);
    };
    return {memory.release(), std::move(release)};
  } catch (...) {
    meter_->give_back(share);
    throw;
  }
}

}  // namespace cudaj2k
