// CUDA's calls, checked and inside the right context. Nothing calls cudaSetDevice, which would leave a
// neighbour's context for the primary one.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include "cuda/codestream/error.h"
#include "cuda/device/device.h"

namespace cudaj2k::gpu {

inline void check(cudaError_t result, const char* action) {
  if (result == cudaSuccess) return;
  cudaGetLastError();  // Or it would surface again, in another library's call.
  throw Error(result == cudaErrorMemoryAllocation ? Fault::memory : Fault::device, "CUDA could not ", action,
              ": ", cudaGetErrorString(result));
}

/// The runtime's error codes extend the driver's.
inline void check(CUresult result, const char* action) { check(static_cast<cudaError_t>(result), action); }

/// The few driver calls that the runtime lacks. Linking them would stop the plugin loading without a driver.
struct Driver {
  template <class Function>
  static Function* find(const char* name) {
    void* address = nullptr;
    check(cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault), "find a driver");
    if (address == nullptr) throw Error(Fault::device, "the CUDA driver lacks ", name);
    return reinterpret_cast<Function*>(address);
  }

  static const Driver& get() {
    static const Driver driver;
    return driver;
  }

  decltype(&cuDeviceGet) get_device = find<decltype(cuDeviceGet)>("cuDeviceGet");
  decltype(&cuDevicePrimaryCtxRetain) retain_primary =
      find<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain");
  decltype(&cuPointerGetAttributes) describe_pointer =
      find<decltype(cuPointerGetAttributes)>("cuPointerGetAttributes");
  decltype(&cuCtxPushCurrent) push = find<decltype(cuCtxPushCurrent)>("cuCtxPushCurrent");
  decltype(&cuCtxPopCurrent) pop = find<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent");
};

/// Makes a context current for a scope. If that fails, so do the calls within, with their own messages.
class Current {
 public:
  explicit Current(ForeignHandle context)
      : pushed_(driver_.push(static_cast<CUcontext>(context)) == CUDA_SUCCESS) {}
  explicit Current(const Device& device) : Current(device.context()) {}
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;

  ~Current() {
    CUcontext popped = nullptr;
    if (pushed_) driver_.pop(&popped);
  }

 private:
  const Driver& driver_ = Driver::get();
  bool pushed_;
};

/// A stream or an event, destroyed inside its context.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

template <class Handle>
Owned<Handle> create(ForeignHandle context, cudaError_t (*make)(Handle*, unsigned), unsigned flags,
                     cudaError_t (*destroy)(Handle)) {
  const Current current(context);
  Handle handle = nullptr;
  check(make(&handle, flags), "create a stream or an event");
  return {handle, [context, destroy](Handle owned) {
            const Current again(context);
            destroy(owned);
          }};
}

inline Owned<cudaEvent_t> create_event(ForeignHandle context, unsigned flags) {
  return create(context, cudaEventCreateWithFlags, flags, cudaEventDestroy);
}

inline void order(ForeignStream earlier, ForeignStream later, cudaEvent_t event) {
  const Current recording(earlier.context);
  check(cudaEventRecord(event, static_cast<cudaStream_t>(earlier.handle)), "record an event");
  const Current waiting(later.context);
  check(cudaStreamWaitEvent(static_cast<cudaStream_t>(later.handle), event, 0), "wait for another stream");
}

std::unique_ptr<Queue> create_queue(std::shared_ptr<Device> device);

}  // namespace cudaj2k::gpu
