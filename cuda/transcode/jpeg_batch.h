// Transcodes a batch of JPEG pictures on one queue: their codes become DCT blocks, which the encoder reads.
#pragma once

#include "cuda/encode/batch.h"
#include "cuda/jpeg/scan_decoder.h"
#include "cuda/transcode/request.h"

namespace cudaj2k::transcode {

/// Its memory grows to fit the largest batch and is then reused.
class JpegBatch {
 public:
  JpegBatch(const std::shared_ptr<Device>& device, uint32_t parallel_warps);

  /// Gives every task an outcome; a bad picture fails alone.
  void transcode(std::span<Task* const> tasks, bool urgent);

 private:
  struct Picture {
    DevicePicture decoded{};                ///< From the start of the scan decoder's blocks,
    std::vector<jpeg::BlockPlane> on_host;  ///< or else these.
    std::unique_ptr<jpeg::Reader> unread;   ///< If it is libjpeg's to decode.
    encode::EncodeTask encoding;
  };

  void read(Task& task, size_t index);
  void decode_on_host(std::span<Task* const> tasks);
  void decode_unread(Task& task, size_t index);
  void end_reading(const jpeg::Reader& reader, Bytes rest, Task& task, size_t index);
  void choose_coding(const jpeg::Reader& reader, const Request& request);
  Bytes add_scans(jpeg::Reader& reader, const FrameInput& input);
  void aim(Picture& picture, const Task& task) const;
  void conclude(Task& task, size_t index) const;

  encode::BatchEncoder encoder_;
  std::shared_ptr<const encode::Coding> coding_;  ///< Of the last picture.
  std::vector<Picture> pictures_;
  std::vector<encode::EncodeTask*> encodings_;
  jpeg::ScanDecoder scans_;
  Share coefficients_;  ///< On the host.
};

}  // namespace cudaj2k::transcode
