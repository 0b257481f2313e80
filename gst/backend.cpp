#include "gst/backend.h"

#include <utility>

#include "cuda/codestream/error.h"
#include "gst/pinned_allocator.h"
#include "gst/plugin.h"
#include "gst/stats.h"
#include "gst/video_formats.h"

namespace cudaj2k {

GType Backend::choice_type() {
  static constexpr std::array<GEnumValue, 4> kValues = {
      {{kAuto, "The GPU if there is one, or else the CPU with a warning", "auto"},
       {kCuda, "The GPU", "cuda"},
       {kCpu, "The CPU", "cpu"},
       {}}};
  static const GType type = g_enum_register_static("CudaJ2kBackend", kValues.data());
  return type;
}

void Backend::install_properties(GObjectClass* klass) {
  const auto before_start = static_cast<GParamFlags>(G_PARAM_READWRITE | GST_PARAM_MUTABLE_READY);
  g_object_class_install_property(
      klass, kBackend,
      g_param_spec_enum("backend", "Backend", "Where the kernels run: on the GPU or on the CPU",
                        choice_type(), kAuto, before_start));
  g_object_class_install_property(
      klass, kCudaDeviceId,
      g_param_spec_int("cuda-device-id", "CUDA device",
                       "The GPU to use; -1 takes the neighbours' or else the first", -1, G_MAXINT, -1,
                       before_start));
  g_object_class_install_property(klass, kActiveBackend,
                                  g_param_spec_enum("active-backend", "Active backend",
                                                    "Where the element runs; auto until it has started",
                                                    choice_type(), kAuto, G_PARAM_READABLE));
  install_metering(klass);
}

void Backend::install_metering(GObjectClass* klass) {
  const auto budget = [&](Property id, const char* name, const char* nick, const char* blurb) {
    g_object_class_install_property(
        klass, id,
        g_param_spec_uint(name, nick, blurb, 1, G_MAXUINT, kUsualMegabytes,
                          static_cast<GParamFlags>(G_PARAM_READWRITE | GST_PARAM_MUTABLE_READY)));
  };
  budget(kMaxGpuMemory, "max-gpu-memory", "Maximum GPU memory",
         "In MB, for work and for the frames in flight. It takes only as much as adds speed");
  budget(kMaxHostMemory, "max-host-memory", "Maximum host memory",
         "In MB, pinned memory included, for work and for the frames in flight");
  g_object_class_install_property(
      klass, kTimeStages,
      g_param_spec_boolean("time-stages", "Time stages",
                           "Measure the seconds of each stage for stats, which costs a little speed", FALSE,
                           static_cast<GParamFlags>(G_PARAM_READWRITE | GST_PARAM_MUTABLE_PLAYING)));
  install_stats(
      klass, kStats,
      "Frames, errors, batches, memory and, with time-stages, the seconds of each stage, since the start");
}

void Backend::set_property(guint id, const GValue* value) {
  if (id == kBackend) wanted_ = g_value_get_enum(value);
  if (id == kCudaDeviceId) device_id_ = g_value_get_int(value);
  if (id == kMaxGpuMemory) gpu_megabytes_ = g_value_get_uint(value);
  if (id == kMaxHostMemory) host_megabytes_ = g_value_get_uint(value);
  const std::scoped_lock lock(meter_mutex_);
  if (id == kTimeStages) meter_->time_phases(g_value_get_boolean(value));
}

void Backend::get_property(guint id, GValue* value) const {
  if (id == kBackend) g_value_set_enum(value, wanted_);
  if (id == kCudaDeviceId) g_value_set_int(value, device_id_);
  if (id == kActiveBackend) g_value_set_enum(value, active_);
  if (id == kMaxGpuMemory) g_value_set_uint(value, gpu_megabytes_);
  if (id == kMaxHostMemory) g_value_set_uint(value, host_megabytes_);
  const std::scoped_lock lock(meter_mutex_);
  if (id == kTimeStages) g_value_set_boolean(value, meter_->times_phases());
  if (id == kStats) g_value_take_boxed(value, backend_stats(meter_->statistics()));
}

std::shared_ptr<Device> Backend::open_device(GstElement* element) {
  try {
    if (wanted_ != kCpu) return cuda_.open(element, device_id_);
  } catch (const Error& error) {
    if (wanted_ == kCuda) throw;
    if (!std::exchange(warned_, true)) {
      GST_ELEMENT_WARNING(element, RESOURCE, NOT_FOUND, ("Running on the CPU: %s", error.what()), (nullptr));
    }
  }
  return open_cpu_device();
}

void Backend::start_metering() {
  const std::scoped_lock lock(meter_mutex_);
  device_->meter()->time_phases(meter_->times_phases());
  meter_ = device_->meter();
  meter_->set_budget({gpu_megabytes_ * kMegabyte, host_megabytes_ * kMegabyte});
}

void Backend::open(GstElement* element) {
  device_ = open_device(element);
  start_metering();
  if (device_->is_gpu()) pinned_allocator_ = new_pinned_allocator(device_);
  active_ = device_->is_gpu() ? kCuda : kCpu;
  GST_INFO_OBJECT(element, "running on %s", device_->name().c_str());
  g_object_notify(G_OBJECT(element), "active-backend");
}

Ref<GstBufferPool> Backend::make_pool(GstCaps* caps, size_t size, guint least,
                                      Ref<GstBufferPool> offered) const {
  // In system memory our own pool serves best: it is pinned, and has no limit for the frames in flight to
  // hit.
  const bool cuda_memory = is_cuda_memory(caps);
  Ref<GstBufferPool> pool =
      cuda_memory ? cuda_.pool(std::move(offered)) : Ref<GstBufferPool>(gst_video_buffer_pool_new());
  GstStructure* config = gst_buffer_pool_get_config(pool.get());
  gst_buffer_pool_config_set_params(config, caps, size, least, 0);
  gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (cuda_memory) {
    CudaInterop::configure(config);
  } else {
    set_pinned(config);
  }
  return gst_buffer_pool_set_config(pool.get(), config) ? std::move(pool) : nullptr;
}

Ref<GstBufferPool> Backend::make_byte_pool(GstCaps* caps, size_t size, uint32_t row_bytes) const {
  Ref<GstBufferPool> pool = is_cuda_memory(caps) ? cuda_.byte_pool(device_, size, row_bytes)
                                                 : Ref<GstBufferPool>(gst_buffer_pool_new());
  GstStructure* config = gst_buffer_pool_get_config(pool.get());
  gst_buffer_pool_config_set_params(config, caps, size, 0, 0);
  set_pinned(config);
  if (!gst_buffer_pool_set_config(pool.get(), config) || !gst_buffer_pool_set_active(pool.get(), TRUE))
    throw Error(Fault::device, "a pool of buffers cannot be started");
  return pool;
}

void Backend::set_pinned(GstStructure* pool_config) const {
  GstAllocationParams params{};
  params.align = 63;
  gst_buffer_pool_config_set_allocator(pool_config, pinned_allocator(), &params);
}

void Backend::offer_allocator(GstQuery* query) const {
  if (pinned_allocator_) gst_query_add_allocation_param(query, pinned_allocator(), nullptr);
}

bool Backend::offer_pool(GstQuery* query) const {
  GstCaps* caps = nullptr;
  GstVideoInfo info;
  gst_query_parse_allocation(query, &caps, nullptr);
  if (caps == nullptr || !gst_video_info_from_caps(&info, caps) ||
      (is_cuda_memory(caps) && !has_cuda_memory()))
    return false;
  if (const Ref<GstBufferPool> pool = make_pool(caps, info.size, 0))
    gst_query_add_allocation_pool(query, pool.get(), info.size, 0, 0);
  if (!is_cuda_memory(caps)) offer_allocator(query);
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  return true;
}

void Backend::close() {
  pinned_allocator_.reset();
  device_.reset();
  cuda_.close();
}

}  // namespace cudaj2k
