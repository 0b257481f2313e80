#include "cuda/device/pinned_cache.h"

#include <algorithm>
#include <bit>

#include "cuda/codestream/rect.h"

namespace cudaj2k {

Memory PinnedCache::take(size_t bytes) {
  const auto step = static_cast<int64_t>(std::max<size_t>(std::bit_floor(bytes) / 4, 1));
  const size_t size = round_up(static_cast<int64_t>(bytes), step);
  const auto block = std::make_shared<Memory>(find(size));
  {
    const std::scoped_lock lock(mutex_);
    most_lent_ = std::max(most_lent_, lent_ += size);
  }
  return {block->get(),
          [self = shared_from_this(), size, block](uint8_t*) { self->keep(size, std::move(*block)); }};
}

Memory PinnedCache::take_for_frame(size_t bytes) {
  if (pins(bytes)) return take(bytes);
  return {new uint8_t[bytes], [](const uint8_t* owned) { delete[] owned; }};
}

Memory PinnedCache::find(size_t size) {
  std::unique_lock lock(mutex_);
  if (const auto spare = std::ranges::find(spares_, size, &Spare::size); spare != spares_.end()) {
    Memory block = std::move(spare->block);
    spares_.erase(spare);
    spare_bytes_.release({.host = size});
    return block;
  }
  lock.unlock();
  return device_->allocate_frame(Space::pinned, size);
}

/// All the frames in flight may come back at once, and freeing a block stalls the whole GPU.
size_t PinnedCache::room_for_spares() const {
  constexpr size_t kLeastRoom = 256 << 20;
  return std::min(std::max(kLeastRoom, most_lent_), device_->meter()->budget().host / 8);
}

/// The oldest make room, as theirs may be a size that no frame has any more.
void PinnedCache::keep(size_t size, Memory block) noexcept try {
  const std::scoped_lock lock(mutex_);
  lent_ -= size;
  const size_t room = room_for_spares();
  if (size > room) return;
  for (; spare_bytes_.bytes().host + size > room; spares_.pop_back())
    spare_bytes_.release({.host = spares_.back().size});
  spare_bytes_.add({.host = size});
  spares_.push_front({size, std::move(block)});
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the block is freed instead
}

}  // namespace cudaj2k
