// A machine that runs kernels: a CUDA GPU, or the host's own cores.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "cuda/device/meter.h"

namespace cudaj2k {

struct Kernel;  // In kernels/kernels.h, which few files need.

enum class Space : uint8_t {
  device,  ///< For kernels alone.
  pinned,  ///< Host memory that copies quickly and that kernels can write.
};

/// Aligned to 256 bytes. It keeps its device alive.
using Memory = std::unique_ptr<uint8_t, std::function<void(uint8_t*)>>;

/// Below this size, a result comes back with its neighbours, which costs less than a transfer of its own.
inline constexpr size_t kSmallDownload = 128 << 10;

/// A CUstream or CUcontext of someone else's.
using ForeignHandle = void*;

/// A point in one queue's work that others can wait for.
using Fence = std::shared_ptr<void>;

/// Does what it is given in order, and perhaps later. One thread uses it at a time.
class Queue {
 public:
  Queue() = default;
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  virtual ~Queue() = default;

  virtual void upload(uint8_t* to, const uint8_t* from, size_t bytes) = 0;
  virtual void download(uint8_t* to, const uint8_t* from, size_t pitch, size_t row_bytes, size_t rows) = 0;
  virtual void copy(uint8_t* to, const uint8_t* from, size_t bytes) = 0;  ///< Within the device.
  virtual void clear(uint8_t* start, size_t bytes) = 0;
  virtual void launch(const Kernel& kernel, uint32_t warps) = 0;  ///< There may be no warps.

  /// What follows waits for the work that another stream holds now. Null is CUDA's default stream.
  virtual void wait_for_stream(ForeignHandle stream) = 0;

  /// Likewise for the stream that each item may have. Neighbours mostly share one, and then it takes one
  /// wait.
  template <class Items, class StreamOf>
  void wait_for_streams(const Items& items, const StreamOf& stream_of) {
    std::optional<ForeignHandle> last;
    for (const auto& item : items) {
      const std::optional<ForeignHandle> stream = std::invoke(stream_of, item);
      if (!stream || stream == last) continue;
      wait_for_stream(*stream);
      last = stream;
    }
  }

  /// Moves the fence, which may be empty, to behind the work so far.
  virtual void signal(Fence& fence) = 0;

  /// What follows waits for where the fence stands now.
  virtual void wait_for(const Fence& fence) = 0;

  /// Names the work from here to the next call or to finish(), for the meter and for profilers.
  virtual void enter(Phase phase) = 0;

  /// Waits for everything. If `urgent`, it spends a core on waking sooner.
  virtual void finish(bool urgent) = 0;
};

/// How much work suits a device.
struct Capacity {
  size_t queues;  ///< Batches in progress at once.
  size_t
      streaming_batches;  ///< Of those, how many it takes to fill it with kernels that stream whole planes.
  size_t batch_samples;   ///< More in a batch gains nothing, provided that it has least_batch frames.
  size_t least_batch;
  size_t largest_batch;
  size_t memory;            ///< Of the device's bytes, the most that one scheduler should plan for.
  uint32_t parallel_warps;  ///< A launch of this many fills it.
};

class Device : public std::enable_shared_from_this<Device> {
 public:
  explicit Device(bool gpu) : gpu_(gpu) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  bool is_gpu() const { return gpu_; }
  const std::shared_ptr<Meter>& meter() const { return meter_; }

  virtual std::string name() const = 0;
  virtual Capacity capacity() const = 0;
  virtual std::unique_ptr<Queue> create_queue() = 0;

  /// Memory to work in, which the meter counts. Throws Fault::memory if there is none.
  Memory allocate(Space space, size_t bytes);

  /// Likewise for a frame. The meter does not count it, as neighbours may keep any number: the scheduler
  /// reserves room for those in flight.
  virtual Memory allocate_frame(Space space, size_t bytes) = 0;

  /// Throws unless kernels here can write the bytes, as far as that can be known.
  virtual void check_writable(const uint8_t* /*start*/, size_t /*bytes*/) const {}

  /// The CUDA context; null for the CPU.
  virtual ForeignHandle context() const { return nullptr; }

 private:
  bool gpu_;
  std::shared_ptr<Meter> meter_ = std::make_shared<Meter>(gpu_);
};

std::shared_ptr<Device> open_cpu_device();

/// Uses the GPU's primary context. Throws with the cause if there is no GPU that can run the kernels.
std::shared_ptr<Device> open_cuda_device(int ordinal);

/// Works in someone else's context, and holds `owner` for as long as it does.
std::shared_ptr<Device> adopt_cuda_context(ForeignHandle context, std::shared_ptr<void> owner);

ForeignHandle primary_context(int ordinal);

struct ForeignStream {
  ForeignHandle context;
  ForeignHandle handle;
};

/// Has what is put on `later` wait for the work that `earlier` holds now.
void order_streams(ForeignStream earlier, ForeignStream later);

}  // namespace cudaj2k
