// Encodes a batch of frames on one queue, from their pictures to their bytes.
#pragma once

#include "cuda/encode/budget.h"
#include "cuda/encode/planner.h"
#include "cuda/encode/stream_writer.h"
#include "cuda/picture_uploader.h"
#include "cuda/task.h"

namespace cudaj2k::encode {

using EncodeTask = Task<Request, Outcome>;

/// Its memory grows to fit the largest batch and is then reused.
class BatchEncoder {
 public:
  BatchEncoder(std::shared_ptr<Device> device, uint32_t parallel_warps);

  /// Gives every task an outcome. If `urgent`, it trades efficiency for returning sooner.
  void encode(std::span<EncodeTask* const> tasks, bool urgent);

  /// For work that makes the next batch's pictures.
  Queue& queue() { return *queue_; }

 private:
  struct Frame {
    EncodeTask* task;
    std::shared_ptr<const Coding> coding;  ///< Of the last attempt.
    std::optional<BudgetSearch> budget;
    size_t size = 0;  ///< Of its output on the device; 0 until an attempt will do.
  };

  /// What a frame's jobs were made for.
  struct Planned {
    std::shared_ptr<const Coding> coding;
    DevicePicture picture;
    size_t empty_size;
  };

  /// The lists that do not depend on where the pictures are.
  struct LastingJobs {
    const AnalysisJob* later_levels;
    const Strip* strips;
  };

  void run();
  void upload_pictures();
  bool can_keep_plan() const;
  void relink();
  void plan();
  void analyse();
  void survey();
  void attempt();
  void deliver();

  std::shared_ptr<Device> device_;
  uint32_t parallel_warps_;
  bool urgent_ = false;
  std::vector<Frame> frames_;
  Planner planner_;
  std::vector<Planned> planned_;
  bool plan_is_whole_ = false;
  bool planned_urgent_ = false;
  Jobs jobs_;
  LastingJobs lasting_{};
  StripLists strips_;
  std::vector<BandStep> steps_;
  std::vector<Delivery> deliveries_;

  PictureUploader pictures_;
  ListUploader lasting_lists_;
  ListUploader linked_lists_;
  Buffer curves_{Space::device};
  Buffer host_curves_{Space::pinned};
  std::unique_ptr<Queue> queue_;
  StreamWriter writer_;
};

}  // namespace cudaj2k::encode
