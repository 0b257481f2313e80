// The device that an element runs on: its choice, its budgets and its statistics.
#pragma once

#include <atomic>

#include "gst/cuda_interop.h"

namespace cudaj2k {

class Backend {
 public:
  enum Property : uint8_t {
    kBackend = 1,
    kCudaDeviceId,
    kActiveBackend,
    kMaxGpuMemory,
    kMaxHostMemory,
    kTimeStages,
    kStats,
    kFirstFreeProperty
  };

  static void install_properties(GObjectClass* klass);
  void set_property(guint id, const GValue* value);
  void get_property(guint id, GValue* value) const;

  /// Throws if the GPU is demanded and cannot be had. Falling back to the CPU posts a warning.
  void open(GstElement* element);
  void close();

  void set_context(GstElement* element, GstContext* context) {
    cuda_.set_context(element, context, device_id_);
  }

  bool answer_context_query(void* element, GstQuery* query) const {
    return GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT &&
           cuda_.answer_context_query(GST_ELEMENT(element), query);
  }

  bool runs_on_cpu() const { return active_ == kCpu; }
  bool has_cuda_memory() const { return active_ == kCuda && cuda_.active(); }

  /// A pool of pictures: in CUDA memory, where downstream's may serve, or else in pinned memory.
  Ref<GstBufferPool> make_pool(GstCaps* caps, size_t size, guint least,
                               Ref<GstBufferPool> offered = nullptr) const;

  /// An active pool of buffers that are not pictures, in the memory that the caps name. Throws if it cannot
  /// be.
  Ref<GstBufferPool> make_byte_pool(GstCaps* caps, size_t size, uint32_t row_bytes) const;

  /// These answer an allocation query: for coded frames, and for raw video.
  void offer_allocator(GstQuery* query) const;
  bool offer_pool(GstQuery* query) const;

  /// These are for use while open.
  const std::shared_ptr<Device>& device() const { return device_; }
  GstAllocator* pinned_allocator() const { return pinned_allocator_.get(); }  ///< Null on the CPU.

 private:
  enum Choice : uint8_t { kAuto, kCuda, kCpu };

  static constexpr guint kUsualMegabytes = 16'000;

  static GType choice_type();
  static void install_metering(GObjectClass* klass);
  void start_metering();
  void set_pinned(GstStructure* pool_config) const;
  std::shared_ptr<Device> open_device(GstElement* element);

  std::atomic<int> wanted_ = kAuto;
  std::atomic<int> active_ = kAuto;
  std::atomic<int> device_id_ = -1;
  std::atomic<guint> gpu_megabytes_ = kUsualMegabytes;
  std::atomic<guint> host_megabytes_ = kUsualMegabytes;
  mutable std::mutex meter_mutex_;
  std::shared_ptr<Meter> meter_ = std::make_shared<Meter>();  ///< Of the last run, which it outlives.
  bool warned_ = false;
  CudaInterop cuda_;
  std::shared_ptr<Device> device_;
  Ref<GstAllocator> pinned_allocator_;
};

}  // namespace cudaj2k
