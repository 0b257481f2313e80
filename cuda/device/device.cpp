#include "cuda/device/device.h"

namespace cudaj2k {

Memory Device::allocate(Space space, size_t bytes) {
  const auto share = std::make_shared<Share>(meter_);
  share->add(space == Space::device ? Footprint{.device = bytes} : Footprint{.host = bytes});
  Memory memory = allocate_frame(space, bytes);
  Memory::deleter_type release = [share, free = memory.get_deleter()](uint8_t* owned) {
    free(owned);
    share->clear();
  };
  return {memory.release(), std::move(release)};
}

}  // namespace cudaj2k
