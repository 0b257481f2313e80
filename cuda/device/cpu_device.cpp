// The CPU backend: the GPU's kernels, compiled for the host and run on a thread pool.
#include <cstdlib>
#include <cstring>
#include <utility>

#include "cuda/codestream/error.h"
#include "cuda/device/cpu_launch.h"
#include "cuda/device/device.h"
#include "cuda/device/staging.h"
#include "cuda/device/thread_pool.h"
#include "kernels/kernels.h"

namespace cudaj2k {

extern template void run_on_cpu(const DecodeKernel&, uint32_t, uint32_t);
extern template void run_on_cpu(const encode::AnyKernel&, uint32_t, uint32_t);
extern template void run_on_cpu(const jpeg::AnyKernel&, uint32_t, uint32_t);

namespace {

class CpuQueue : public Queue {
 public:
  CpuQueue(std::shared_ptr<ThreadPool> pool, std::shared_ptr<Meter> meter)
      : pool_(std::move(pool)), meter_(std::move(meter)) {}

  void upload(uint8_t* to, const uint8_t* from, size_t bytes) override { std::memcpy(to, from, bytes); }

  void download(uint8_t* to, const uint8_t* from, size_t pitch, size_t row_bytes, size_t rows) override {
    copy_rows(to, from, pitch, row_bytes, rows);
  }

  void copy(uint8_t* to, const uint8_t* from, size_t bytes) override { upload(to, from, bytes); }
  void clear(uint8_t* start, size_t bytes) override { std::memset(start, 0, bytes); }

  void launch(const Kernel& kernel, uint32_t warps) override {
    pool_->run(warps, [&](uint32_t first, uint32_t end) {
      std::visit([&](const auto& family) { run_on_cpu(family, first, end); }, kernel.choice);
    });
  }

  void wait_for_stream(ForeignHandle /*stream*/) override {}
  void signal(Fence& /*fence*/) override {}
  void wait_for(const Fence& /*fence*/) override {}
  void enter(Phase phase) override { clock_.enter(phase); }
  void finish(bool /*urgent*/) override { enter(Phase::none); }

 private:
  std::shared_ptr<ThreadPool> pool_;
  std::shared_ptr<Meter> meter_;
  PhaseClock clock_{*meter_};
};

class CpuDevice : public Device {
 public:
  CpuDevice() : Device(false) {}

  std::string name() const override { return std::to_string(cores_) + " CPU cores"; }

  Capacity capacity() const override {
    const size_t queues = std::min<size_t>(cores_, 8);
    return {.queues = queues,
            .streaming_batches = queues,
            .batch_samples = 1 << 20,
            .least_batch = 1,
            .largest_batch = 8,
            .memory = size_t{1} << 30,
            .parallel_warps = static_cast<uint32_t>(2 * cores_)};
  }

  Memory allocate_frame(Space /*space*/, size_t bytes) override {
    constexpr std::align_val_t kAlignment{256};
    void* memory = operator new(bytes, kAlignment, std::nothrow);
    if (memory == nullptr) throw Error(Fault::memory, "out of memory for ", bytes, " bytes");
    return {static_cast<uint8_t*>(memory), [](uint8_t* owned) { operator delete(owned, kAlignment); }};
  }

  std::unique_ptr<Queue> create_queue() override { return std::make_unique<CpuQueue>(pool_, meter()); }

 private:
  size_t cores_ = usable_cores();
  std::shared_ptr<ThreadPool> pool_ = std::make_shared<ThreadPool>(cores_);
};

}  // namespace

std::shared_ptr<Device> open_cpu_device() { return std::make_shared<CpuDevice>(); }

}  // namespace cudaj2k
