#include "gst/pinned_allocator.h"

#include <cstring>

#include "cuda/codestream/error.h"
#include "cuda/device/pinned_cache.h"

namespace cudaj2k {
namespace {

struct CudaJ2kPinnedAllocator {
  GstAllocator parent;
  std::shared_ptr<PinnedCache> cache;
};

struct CudaJ2kPinnedAllocatorClass {
  GstAllocatorClass parent;
};

G_DEFINE_TYPE(CudaJ2kPinnedAllocator, pinned_allocator, GST_TYPE_ALLOCATOR)

std::shared_ptr<PinnedCache>& cache_of(void* allocator) {
  return static_cast<CudaJ2kPinnedAllocator*>(allocator)->cache;
}

GQuark pinned_mark() {
  static const GQuark mark = g_quark_from_static_string("cudaj2k-pinned");
  return mark;
}

void free_block(gpointer block) { delete static_cast<Memory*>(block); }

GstMemory* lend(const std::shared_ptr<PinnedCache>& cache, size_t size, const GstAllocationParams& params) {
  const size_t total = params.prefix + size + params.padding;
  auto* block = new Memory(cache->take(total));
  uint8_t* data = block->get();
  std::memset(data, 0, params.prefix);
  std::memset(data + params.prefix + size, 0, params.padding);
  GstMemory* memory =
      gst_memory_new_wrapped(params.flags, data, total, params.prefix, size, block, free_block);
  gst_mini_object_set_qdata(GST_MINI_OBJECT_CAST(memory), pinned_mark(), block, nullptr);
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
  cache_of(allocator.get()) = std::make_shared<PinnedCache>(std::move(device));
  return allocator;
}

bool is_pinned(GstMemory* memory) {
  if (memory == nullptr) return false;
  GstMemory* whole = memory->parent != nullptr ? memory->parent : memory;
  return gst_mini_object_get_qdata(GST_MINI_OBJECT_CAST(whole), pinned_mark()) != nullptr;
}

}  // namespace cudaj2k
