#include "cuda/device/pinned_cache.h"

#include <bit>

#include "cuda/codestream/rect.h"

namespace cudaj2k {

Memory PinnedCache::take(size_t bytes) {
  const auto step = static_cast<int64_t>(std::max<size_t>(std::bit_floor(bytes) / 4, 1));
  const size_t size = round_up(static_cast<int64_t>(bytes), step);
  const auto block = std::make_shared<Memory>(find(size));
  return {block->get(),
          [self = shared_from_this(), size, block](uint8_t*) { self->keep(size, std::move(*block)); }};
}

Memory PinnedCache::take_for_output(size_t bytes) {
  if (device_->is_gpu() && bytes >= kSmallDownload) return take(bytes);
  return {new uint8_t[bytes], [](const uint8_t* owned) { delete[] owned; }};
}

Memory PinnedCache::find(size_t size) {
  std::unique_lock lock(mutex_);
  if (auto spare = spares_.extract(size)) {
    spare_bytes_.release({.host = size});
    return std::move(spare.mapped());
  }
  lock.unlock();
  return device_->allocate_frame(Space::pinned, size);
}

void PinnedCache::keep(size_t size, Memory block) noexcept try {
  constexpr size_t kMostSpareBytes = 256 << 20;
  const std::scoped_lock lock(mutex_);
  if (spare_bytes_.bytes().host + size > std::min(kMostSpareBytes, device_->meter()->budget().host / 8))
    return;
  spare_bytes_.add({.host = size});
  spares_.emplace(size, std::move(block));
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the block is freed instead
}

}  // namespace cudaj2k
