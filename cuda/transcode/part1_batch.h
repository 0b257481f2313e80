// Recodes a batch of Part 1 frames on one queue, with no wavelet.
#pragma once

#include "cuda/codestream/framing.h"
#include "cuda/encode/stream_writer.h"
#include "cuda/mq_stage.h"
#include "cuda/transcode/recoder.h"
#include "cuda/transcode/request.h"
#include "cuda/uploader.h"

namespace cudaj2k::transcode {

/// Larger than cinema's 32×32. A batch lasts as long as its longest block.
bool has_large_blocks(const Header& header);

/// Its memory grows to fit the largest batch and is then reused.
class Part1Batch {
 public:
  Part1Batch(std::shared_ptr<Device> device, uint32_t parallel_warps);

  /// Gives every task an outcome; a bad frame fails alone.
  void transcode(std::span<Task* const> tasks, bool urgent);

 private:
  /// A codestream with its boxes. An interlaced frame may have two.
  struct Piece {
    size_t task = 0;
    std::vector<uint8_t> head;  ///< The boxes, and the main header if it is new.
    size_t box_bytes = 0;
    Bytes kept;  ///< A codestream that is HT already.
    size_t coded_bytes = 0;
    Bytes last_boxes;
    uint8_t* destination = nullptr;

    size_t size() const { return head.size() + kept.size() + coded_bytes + last_boxes.size(); }
  };

  void plan(Task& task, size_t index);
  void allow_for_heap();
  void add_piece(Task& task, size_t index, Bytes bytes);
  void recode(size_t task_count, bool urgent);
  void place_pieces(std::span<Task* const> tasks);
  void deliver();

  std::shared_ptr<Device> device_;
  Header header_;
  Recoder recoder_;
  JobLists reading_;
  encode::StreamJobs writing_;
  std::vector<Piece> pieces_;
  std::vector<encode::Delivery> deliveries_;
  bool has_large_blocks_ = false;

  size_t heap_bytes_ = 0;         ///< Of this batch.
  Share heap_{device_->meter()};  ///< Of the largest so far, which the lists keep.

  Uploader input_;
  ListUploader gathered_;
  MqStage mq_;
  Buffer work_{Space::device};
  Buffer status_{Space::pinned};
  std::unique_ptr<Queue> queue_;
  encode::StreamWriter writer_;
};

}  // namespace cudaj2k::transcode
