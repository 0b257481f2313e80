// A queue that is a CUDA stream.
#include <nvtx3/nvToolsExt.h>

#include <utility>
#include <vector>

#include "cuda/device/cuda_calls.h"
#include "cuda/device/cuda_launch.h"

namespace cudaj2k::gpu {
namespace {

/// Marks phases for profilers and, if the meter asks, times them by events, so that nothing has to wait.
class StreamClock {
 public:
  StreamClock(const Device& device, cudaStream_t stream) : device_(device), stream_(stream) {}

  void enter(Phase phase) {
    if (phase == phase_) return;
    if (phase_ != Phase::none) nvtxRangePop();
    if (phase != Phase::none) nvtxRangePushA(kPhaseNames[static_cast<size_t>(phase)]);
    phase_ = phase;
    const bool on_host = phase == Phase::parse;
    host_.enter(on_host ? phase : Phase::none);
    if (device_.meter()->times_phases() || !marks_.empty()) mark(on_host ? Phase::none : phase);
  }

  /// Once the stream has finished.
  void read() {
    const std::vector<Phase> marks = std::exchange(marks_, {});
    for (size_t i = 0; i + 1 < marks.size(); ++i) {
      if (marks[i] == Phase::none) continue;
      const Current current(device_);
      float milliseconds = 0;
      check(cudaEventElapsedTime(&milliseconds, events_[i].get(), events_[i + 1].get()), "read a timer");
      device_.meter()->add_time(marks[i], milliseconds / 1e3);
    }
  }

 private:
  void mark(Phase phase) {
    if (marks_.size() == events_.size()) events_.push_back(create_event(device_.context(), cudaEventDefault));
    const Current current(device_);
    check(cudaEventRecord(events_[marks_.size()].get(), stream_), "record an event");
    marks_.push_back(phase);
  }

  const Device& device_;
  cudaStream_t stream_;
  Phase phase_ = Phase::none;
  PhaseClock host_{*device_.meter()};
  std::vector<Phase> marks_;  ///< What starts at each event.
  std::vector<Owned<cudaEvent_t>> events_;
};

class CudaQueue : public Queue {
 public:
  explicit CudaQueue(std::shared_ptr<Device> device) : device_(std::move(device)) {}

  void upload(uint8_t* to, const uint8_t* from, size_t bytes) override {
    const Current current(*device_);
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream_.get()), "upload");
  }

  void download(uint8_t* to, const uint8_t* from, size_t pitch, size_t row_bytes, size_t rows) override {
    const Current current(*device_);
    check(pitch == row_bytes ? cudaMemcpyAsync(to, from, pitch * rows, cudaMemcpyDeviceToHost, stream_.get())
                             : cudaMemcpy2DAsync(to, pitch, from, pitch, row_bytes, rows,
                                                 cudaMemcpyDeviceToHost, stream_.get()),
          "download");
  }

  void copy(uint8_t* to, const uint8_t* from, size_t bytes) override {
    const Current current(*device_);
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream_.get()), "copy");
  }

  void clear(uint8_t* start, size_t bytes) override {
    const Current current(*device_);
    check(cudaMemsetAsync(start, 0, bytes, stream_.get()), "clear memory");
  }

  void launch(const Kernel& kernel, uint32_t warps) override {
    const Current current(*device_);
    check(launch_kernel(kernel, warps, stream_.get()), "launch a kernel");
  }

  void wait_for_stream(ForeignHandle stream) override {
    order({device_->context(), stream}, {device_->context(), stream_.get()}, fence_.get());
  }

  void signal(Fence& fence) override {
    if (!fence) fence = event(cudaEventDisableTiming);
    const Current current(*device_);
    check(cudaEventRecord(static_cast<cudaEvent_t>(fence.get()), stream_.get()), "record an event");
  }

  void wait_for(const Fence& fence) override {
    const Current current(*device_);
    if (fence)
      check(cudaStreamWaitEvent(stream_.get(), static_cast<cudaEvent_t>(fence.get()), 0),
            "wait for another batch");
  }

  void enter(Phase phase) override { clock_.enter(phase); }

  void finish(bool urgent) override {
    enter(Phase::none);
    cudaEvent_t end = urgent ? fence_.get() : sleeper_.get();
    const Current current(*device_);
    check(cudaEventRecord(end, stream_.get()), "record an event");
    check(cudaEventSynchronize(end), "finish a batch");
    clock_.read();
  }

 private:
  Owned<cudaEvent_t> event(unsigned flags) const { return create_event(device_->context(), flags); }

  std::shared_ptr<Device> device_;
  Owned<cudaStream_t> stream_ =
      create(device_->context(), cudaStreamCreateWithFlags, cudaStreamNonBlocking, cudaStreamDestroy);
  Owned<cudaEvent_t> fence_ = event(cudaEventDisableTiming);
  Owned<cudaEvent_t> sleeper_ = event(cudaEventDisableTiming | cudaEventBlockingSync);
  StreamClock clock_{*device_, stream_.get()};
};

}  // namespace

std::unique_ptr<Queue> create_queue(std::shared_ptr<Device> device) {
  return std::make_unique<CudaQueue>(std::move(device));
}

}  // namespace cudaj2k::gpu
