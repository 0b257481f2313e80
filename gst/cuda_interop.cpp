#include "gst/cuda_interop.h"

#include <gst/cuda/gstcuda.h>

#include "cuda/codestream/error.h"

namespace cudaj2k {
namespace {

GstCudaContext* as_cuda(const std::shared_ptr<GstObject>& context) {
  return GST_CUDA_CONTEXT_CAST(context.get());
}

/// The steps of GStreamer's protocol, short of making a context. Offers arrive through set_context.
void ask_neighbours(GstElement* element) {
  const Ref<GstQuery> query(gst_query_new_context(GST_CUDA_CONTEXT_TYPE));
  const auto ask_until_answered = [](GstElement*, GstPad* pad, gpointer asked) -> gboolean {
    return !gst_pad_peer_query(pad, static_cast<GstQuery*>(asked));
  };
  GstContext* offer = nullptr;
  for (const auto for_each_pad : {gst_element_foreach_src_pad, gst_element_foreach_sink_pad}) {
    for_each_pad(element, ask_until_answered, query.get());
    gst_query_parse_context(query.get(), &offer);
    if (offer == nullptr) continue;
    gst_element_set_context(element, offer);
    return;
  }
}

struct ByteSource {
  std::shared_ptr<Device> device;
  std::shared_ptr<GstObject> context;
  GstVideoInfo info;
};

struct CudaJ2kBytePool {
  GstBufferPool parent;
  ByteSource* source;
};

using CudaJ2kBytePoolClass = GstBufferPoolClass;
G_DEFINE_TYPE(CudaJ2kBytePool, byte_pool, GST_TYPE_BUFFER_POOL)

template <class T>
void destroy(gpointer object) {
  delete static_cast<T*>(object);
}

GstFlowReturn allocate_bytes(GstBufferPool* pool, GstBuffer** buffer,
                             GstBufferPoolAcquireParams* /*params*/) noexcept try {
  const ByteSource& source = *reinterpret_cast<CudaJ2kBytePool*>(pool)->source;
  auto* bytes = new Memory(source.device->allocate_frame(Space::device, source.info.size));
  GstCudaStream* stream = gst_cuda_stream_new(as_cuda(source.context));
  GstMemory* memory =
      gst_cuda_allocator_alloc_wrapped(nullptr, as_cuda(source.context), stream, &source.info,
                                       reinterpret_cast<CUdeviceptr>(bytes->get()), bytes, destroy<Memory>);
  gst_clear_cuda_stream(&stream);
  *buffer = gst_buffer_new();
  gst_buffer_append_memory(*buffer, memory);
  return GST_FLOW_OK;
} catch (const std::exception&) {
  return GST_FLOW_ERROR;
}

void byte_pool_class_init(CudaJ2kBytePoolClass* klass) { klass->alloc_buffer = allocate_bytes; }
void byte_pool_init(CudaJ2kBytePool* /*self*/) {}

}  // namespace

const bool CudaInterop::kBuilt = true;

std::shared_ptr<Device> CudaInterop::open(GstElement* element, int device_id) {
  // Without a driver, GStreamer's CUDA calls may crash, and ours names the cause.
  if (!gst_cuda_load_library()) return open_cuda_device(std::max(device_id, 0));
  gst_cuda_memory_init_once();
  if (!active()) ask_neighbours(element);
  if (!active())
    gst_element_post_message(element,
                             gst_message_new_need_context(GST_OBJECT(element), GST_CUDA_CONTEXT_TYPE));

  std::unique_lock lock(mutex_);
  in_use_ = true;
  if (context_) return adopt_cuda_context(gst_cuda_context_get_handle(as_cuda(context_)), context_);

  const int ordinal = std::max(device_id, 0);
  std::shared_ptr<Device> device = open_cuda_device(ordinal);
  CUdevice gpu = 0;
  if (CuInit(0) != CUDA_SUCCESS || CuDeviceGet(&gpu, ordinal) != CUDA_SUCCESS)
    throw Error(Fault::device, "GStreamer cannot open GPU ", ordinal);
  GstCudaContext* wrapped = gst_cuda_context_new_wrapped(static_cast<CUcontext>(device->context()), gpu);
  if (wrapped == nullptr) throw Error(Fault::device, "GStreamer cannot use the context of GPU ", ordinal);
  context_.reset(GST_OBJECT(wrapped), gst_object_unref);
  lock.unlock();
  gst_element_post_message(
      element, gst_message_new_have_context(GST_OBJECT(element), gst_context_new_cuda_context(wrapped)));
  return device;
}

void CudaInterop::close() {
  const std::scoped_lock lock(mutex_);
  context_.reset();
  in_use_ = false;
}

void CudaInterop::set_context(GstElement* element, GstContext* offer, int device_id) {
  if (!gst_context_has_context_type(offer, GST_CUDA_CONTEXT_TYPE) || !gst_cuda_load_library()) return;
  const std::scoped_lock lock(mutex_);
  GstCudaContext* offered = nullptr;
  if (in_use_ || !gst_cuda_handle_set_context(element, offer, device_id, &offered) || offered == nullptr)
    return;
  context_.reset(GST_OBJECT(offered), gst_object_unref);
}

bool CudaInterop::answer_context_query(GstElement* element, GstQuery* query) const {
  const std::shared_ptr<GstObject> own = context();
  return own && gst_cuda_handle_context_query(element, query, as_cuda(own));
}

Ref<GstBufferPool> CudaInterop::pool(Ref<GstBufferPool> offered) const {
  GstCudaContext* own = as_cuda(context());
  const bool fits = offered && GST_IS_CUDA_BUFFER_POOL(offered.get()) &&
                    GST_CUDA_BUFFER_POOL(offered.get())->context == own;
  if (fits && !gst_buffer_pool_is_active(offered.get())) return offered;
  return Ref<GstBufferPool>(gst_cuda_buffer_pool_new(own));
}

Ref<GstBufferPool> CudaInterop::byte_pool(std::shared_ptr<Device> device, size_t size,
                                          uint32_t row_bytes) const {
  auto* pool =
      static_cast<CudaJ2kBytePool*>(gst_object_ref_sink(g_object_new(byte_pool_get_type(), nullptr)));
  pool->source = new ByteSource{std::move(device), context(), {}};
  g_object_set_data_full(G_OBJECT(pool), "source", pool->source, destroy<ByteSource>);
  // GStreamer's CUDA memory is always a picture, so the bytes pass for one whose rows have no padding.
  GstVideoInfo& info = pool->source->info;
  gst_video_info_set_format(&info, GST_VIDEO_FORMAT_GRAY8, 1, 1);
  info.width = info.stride[0] = static_cast<int>(row_bytes);
  info.height = static_cast<int>(size / row_bytes);
  info.size = size;
  return Ref<GstBufferPool>(&pool->parent);
}

void CudaInterop::configure([[maybe_unused]] GstStructure* pool_config) {
#if GST_CHECK_VERSION(1, 26, 0)
  // Such memory is only valid in its own stream's order, and we write from other streams.
  gst_buffer_pool_config_set_cuda_stream_ordered_alloc(pool_config, FALSE);
#endif
}

GstMapFlags CudaInterop::write_flags() { return static_cast<GstMapFlags>(GST_MAP_WRITE | GST_MAP_CUDA); }

GstMapFlags CudaInterop::read_flags() { return static_cast<GstMapFlags>(GST_MAP_READ | GST_MAP_CUDA); }

std::optional<CudaInterop::Owner> CudaInterop::owner_of(GstBuffer* buffer) {
  GstMemory* memory = gst_buffer_n_memory(buffer) == 1 ? gst_buffer_peek_memory(buffer, 0) : nullptr;
  if (memory == nullptr || !gst_is_cuda_memory(memory)) return std::nullopt;
  GstCudaContext* context = GST_CUDA_MEMORY_CAST(memory)->context;
  guint device = 0;
  g_object_get(context, "cuda-device-id", &device, nullptr);
  return Owner{static_cast<int>(device), {gst_cuda_context_get_handle(context), stream_of(memory)}};
}

const GstVideoInfo& CudaInterop::info_of(GstMemory* memory) { return GST_CUDA_MEMORY_CAST(memory)->info; }

ForeignHandle CudaInterop::stream_of(GstMemory* memory) {
  return gst_cuda_stream_get_handle(gst_cuda_memory_get_stream(GST_CUDA_MEMORY_CAST(memory)));
}

void CudaInterop::mark_complete(GstMemory* memory) {
  GST_MEMORY_FLAG_UNSET(memory, GST_CUDA_MEMORY_TRANSFER_NEED_SYNC);
}

}  // namespace cudaj2k
