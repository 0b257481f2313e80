// The encoder's second half: codes a batch's blocks, writes the packets, and brings back the codestreams.
#pragma once

#include "cuda/device/list_uploader.h"
#include "cuda/encode/stream_jobs.h"

namespace cudaj2k::encode {

struct EncodeTables;

/// Where a frame goes.
struct Delivery {
  size_t head;           ///< Room before it, which the caller fills in afterward.
  size_t size;           ///< As code() gave it.
  uint8_t* destination;  ///< Of both. Null drops the frame.
};

class StreamWriter {
 public:
  StreamWriter(Device& device, Queue& queue) : device_(device), queue_(queue) {}

  /// Uploads the jobs and makes room for them. They have to last for as long as batches use them.
  void take_jobs(const StreamJobs& jobs);

  /// Starts a batch of those jobs. The caller then has the indices put into memory().scratch.
  void begin(bool urgent);

  const EncodeMemory& memory() const { return memory_; }

  /// Waits for each frame's size. It may be tried with several steps.
  std::span<const uint32_t> code(std::span<const BandStep> steps);

  /// One for each frame. It waits for them.
  void deliver(std::span<const Delivery> deliveries);

 private:
  void code_blocks();

  Device& device_;
  Queue& queue_;
  const StreamJobs* jobs_ = nullptr;
  bool urgent_ = false;
  const EncodeTables* tables_ = nullptr;
  EncodeMemory memory_{};
  size_t cleared_bytes_ = 0;  ///< Of state_, for each batch.
  std::vector<uint64_t> offsets_;
  std::vector<uint8_t*> outputs_;

  ListUploader lists_;
  ListUploader later_lists_;
  Buffer scratch_{Space::device};
  Buffer state_{Space::device};
  Buffer sizes_{Space::pinned};
  Buffer output_{Space::device};
  Buffer small_outputs_{Space::pinned};
};

}  // namespace cudaj2k::encode
