#include "gst/pinned_allocator.h"

#include <bit>
#include <cstring>
#include <map>
#include <mutex>

#include "cuda/codestream/error.h"

namespace cudaj2k {
namespace {

/// Pinning is slow, so freed blocks are kept for the next frame of about that size. The meter counts
/// them while they wait.
class BlockCache {
 public:
  explicit BlockCache(std::shared_ptr<Device> device) : device_(std::move(device)) {}

  static size_t block_size(size_t bytes) {
    const size_t step = std::max<size_t>(std::bit_floor(bytes) / 4, 1);
    return (bytes + step - 1) / step * step;
  }

  Memory take(size_t size) {
    std::unique_lock lock(mutex_);
    auto spare = spares_.extract(size);
    if (!spare.empty()) {
      spare_bytes_.release({.host = size});
      return std::move(spare.mapped());
    }
    lock.unlock();
    return device_->allocate_frame(Space::pinned, size);
  }

  void give_back(size_t size, Memory block) try {
    const std::scoped_lock lock(mutex_);
    if (spare_bytes_.bytes().host + size > std::min<size_t>(256 << 20, device_->meter()->budget().host / 8))
      return;
    spare_bytes_.add({.host = size});
    spares_.emplace(size, std::move(block));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the block is freed instead
  }

 private:
  std::shared_ptr<Device> device_;
  std::mutex mutex_;
  std::multimap<size_t, Memory> spares_;
  Share spare_bytes_{device_->meter()};
};

struct Loan {
  std::shared_ptr<BlockCache> cache;
  size_t size;
  Memory block;
};

struct CudaJ2kPinnedAllocator {
  GstAllocator parent;
  std::shared_ptr<BlockCache> cache;
};

struct CudaJ2kPinnedAllocatorClass {
  GstAllocatorClass parent;
};

G_DEFINE_TYPE(CudaJ2kPinnedAllocator, pinned_allocator, GST_TYPE_ALLOCATOR)

std::shared_ptr<BlockCache>& cache_of(void* allocator) {
  return static_cast<CudaJ2kPinnedAllocator*>(allocator)->cache;
}

GQuark pinned_mark() {
  static const GQuark mark = g_quark_from_static_string("cudaj2k-pinned");
  return mark;
}

void end_loan(gpointer data) {
  const std::unique_ptr<Loan> loan(static_cast<Loan*>(data));
  loan->cache->give_back(loan->size, std::move(loan->block));
}

GstMemory* lend(const std::shared_ptr<BlockCache>& cache, size_t size, const GstAllocationParams& params) {
  const size_t total = params.prefix + size + params.padding;
  const size_t block_size = BlockCache::block_size(total);
  auto* loan = new Loan{cache, block_size, cache->take(block_size)};
  uint8_t* data = loan->block.get();
  std::memset(data, 0, params.prefix);
  std::memset(data + params.prefix + size, 0, params.padding);
  GstMemory* memory = gst_memory_new_wrapped(params.flags, data, total, params.prefix, size, loan, end_loan);
  gst_mini_object_set_qdata(GST_MINI_OBJECT_CAST(memory), pinned_mark(), loan, nullptr);
  return memory;
}

GstMemory* allocate(GstAllocator* allocator, gsize size, GstAllocationParams* params) {
  constexpr size_t kWorthPinning = 32 << 10;
  try {
    if (size >= kWorthPinning && params->align < 256) return lend(cache_of(allocator), size, *params);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): ordinary memory works too, only slower
  }
  return gst_allocator_alloc(nullptr, size, params);
}

void pinned_allocator_init(CudaJ2kPinnedAllocator* self) { std::construct_at(&self->cache); }

void pinned_allocator_class_init(CudaJ2kPinnedAllocatorClass* klass) {
  klass->parent.alloc = allocate;
  G_OBJECT_CLASS(klass)->finalize = [](GObject* object) {
    std::destroy_at(&cache_of(object));
    G_OBJECT_CLASS(pinned_allocator_parent_class)->finalize(object);
  };
}

}  // namespace

Ref<GstAllocator> new_pinned_allocator(std::shared_ptr<Device> device) {
  Ref<GstAllocator> allocator(
      static_cast<GstAllocator*>(gst_object_ref_sink(g_object_new(pinned_allocator_get_type(), nullptr))));
  cache_of(allocator.get()) = std::make_shared<BlockCache>(std::move(device));
  return allocator;
}

bool is_pinned(GstMemory* memory) {
  if (memory == nullptr) return false;
  GstMemory* whole = memory->parent != nullptr ? memory->parent : memory;
  return gst_mini_object_get_qdata(GST_MINI_OBJECT_CAST(whole), pinned_mark()) != nullptr;
}

}  // namespace cudaj2k
