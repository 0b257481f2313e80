// Decodes the sequential scans of a batch of pictures on the device, into dequantised blocks.
#pragma once

#include "cuda/device/list_uploader.h"
#include "cuda/encode/planner.h"
#include "cuda/jpeg/intervals.h"
#include "cuda/jpeg/symbol_tables.h"
#include "cuda/uploader.h"

namespace cudaj2k::jpeg {

/// The host only looks for markers.
class ScanDecoder {
 public:
  explicit ScanDecoder(Device& device) : device_(device) {}

  void begin(size_t pictures, bool urgent);

  /// Says where the scan's components will lie, for source(), and returns the input from the marker that
  /// ends it. If it throws, it has added nothing.
  Bytes add(const Scan& scan, const FrameInput& picture, DevicePicture& planes);

  void launch(Queue& queue);

  /// Once it is launched.
  SourcePlane source(const DevicePlane& plane) const;

  /// Once the queue has finished.
  Findings& findings(size_t picture) const { return reinterpret_cast<Findings*>(findings_.data())[picture]; }

 private:
  ScanJob scan_job(const Scan& scan);
  void cut_chunks(const FrameInput& picture);
  ScanMemory prepare_memory(Queue& queue, const uint32_t*& places);

  Device& device_;
  bool urgent_ = false;
  SymbolTables tables_;
  std::vector<ScanJob> scans_;
  std::vector<Interval> intervals_;
  std::vector<InputPiece> pieces_;
  std::vector<ChunkJob> chunks_;
  std::vector<uint32_t> places_;
  int64_t unstuffed_bytes_ = 0;
  uint64_t block_bytes_ = 0;

  Uploader input_;
  ListUploader lists_;
  Buffer bytes_{Space::device};
  Buffer state_{Space::device};
  Buffer blocks_{Space::device};
  Buffer findings_{Space::pinned};
};

}  // namespace cudaj2k::jpeg
