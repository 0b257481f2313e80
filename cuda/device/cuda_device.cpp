// The CUDA backend.
#include <algorithm>
#include <utility>

#include "cuda/device/cuda_calls.h"
#include "cuda/device/cuda_launch.h"

namespace cudaj2k {
namespace {

using gpu::check;
using gpu::Current;
using gpu::Driver;

class CudaDevice : public Device {
 public:
  CudaDevice(ForeignHandle context, std::shared_ptr<void> owner)
      : Device(true), context_(context), owner_(std::move(owner)) {
    const Current current(*this);
    check(cudaGetDevice(&ordinal_), "find the context's GPU");
    check(cudaGetDeviceProperties(&properties_, ordinal_), "describe the GPU");
    check(prepare_kernels(), "load the kernels on this GPU");
  }

  std::string name() const override { return properties_.name; }
  ForeignHandle context() const final { return context_; }

  Capacity capacity() const override {
    constexpr size_t kMostMemory = 6'800'000'000;
    const Current current(*this);
    size_t free = 0;
    size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "measure free memory");
    return {.queues = 8,
            .streaming_batches = 2,
            .batch_samples = 25'000'000,
            .least_batch = 4,
            .largest_batch = 32,
            .memory = std::min(kMostMemory, free / 2),
            .parallel_warps = static_cast<uint32_t>(24 * properties_.multiProcessorCount)};
  }

  Memory allocate_frame(Space space, size_t bytes) override {
    const Current current(*this);
    void* memory = nullptr;
    check(space == Space::device ? cudaMalloc(&memory, bytes)
                                 : cudaHostAlloc(&memory, bytes, cudaHostAllocPortable),
          space == Space::device ? "allocate GPU memory" : "pin host memory");
    return {static_cast<uint8_t*>(memory), [self = shared_from_this(), space](uint8_t* owned) {
              const Current again(*self);
              (space == Space::device ? cudaFree : cudaFreeHost)(owned);
            }};
  }

  /// Memory from pools and from the virtual memory calls belongs to a GPU, but to no context.
  void check_writable(const uint8_t* start, size_t bytes) const override {
    std::array asked = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_CONTEXT,
                        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                        CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    unsigned type = 0;
    ForeignHandle context = nullptr;
    int ordinal = -1;
    CUdeviceptr first = 0;
    size_t size = 0;
    std::array<void*, asked.size()> answers = {&type, static_cast<void*>(&context), &ordinal, &first, &size};
    const auto address = reinterpret_cast<CUdeviceptr>(start);
    const Current current(*this);
    check(Driver::get().describe_pointer(asked.size(), asked.data(), answers.data(), address),
          "examine a pointer");
    require(type == CU_MEMORYTYPE_DEVICE, "the pointer is not to device memory");
    require(ordinal == ordinal_ && (context == nullptr || context == context_),
            "the pointer belongs to another CUDA context");
    require(bytes <= first + size - address, "the pointer's allocation ends before the last element");
  }

  std::unique_ptr<Queue> create_queue() override { return gpu::create_queue(shared_from_this()); }

 private:
  ForeignHandle context_;
  std::shared_ptr<void> owner_;
  int ordinal_ = 0;
  cudaDeviceProp properties_{};
};

}  // namespace

ForeignHandle primary_context(int ordinal) {
  int count = 0;
  check(cudaGetDeviceCount(&count), "find a GPU");
  if (ordinal < 0 || ordinal >= count)
    throw Error(Fault::device, "there is no GPU ", ordinal, " among the ", count, " found");
  CUdevice device = 0;
  CUcontext context = nullptr;
  check(Driver::get().get_device(&device, ordinal), "open the GPU");
  // Never released, as in the runtime: neighbours that were handed the context may outlive us.
  check(Driver::get().retain_primary(&context, device), "create a context");
  return context;
}

std::shared_ptr<Device> open_cuda_device(int ordinal) {
  return adopt_cuda_context(primary_context(ordinal), nullptr);
}

std::shared_ptr<Device> adopt_cuda_context(ForeignHandle context, std::shared_ptr<void> owner) {
  return std::make_shared<CudaDevice>(context, std::move(owner));
}

void order_streams(ForeignStream earlier, ForeignStream later) {
  gpu::order(earlier, later, gpu::create_event(earlier.context, cudaEventDisableTiming).get());
}

}  // namespace cudaj2k
