// Where and how the decoder writes a picture.
#pragma once

#include <cstdint>
#include <vector>

#include "cuda/codestream/boxes.h"

namespace cudaj2k {

/// How a sample fills a container of more bits. Either way, shifting right gives the sample back.
enum class Widening : uint8_t {
  shift,      ///< Keeps video levels and the middle of the range, as YCbCr needs.
  replicate,  ///< Keeps black and white: the top bits repeat below.
};

/// One grid of samples in the picture. Signed samples are offset by half their range.
struct Channel {
  static constexpr int kNeutral = -1;  ///< In place of a component: the middle of the range.
  static constexpr int kOpaque = -2;   ///< Likewise, the top.

  ChannelSource source;
  size_t offset;  ///< Of the first sample, in bytes.
  uint32_t pitch;
  uint32_t step;  ///< Bytes from one sample to the next.
  /// At least the component's size. Its last column and row repeat to fill the rest.
  uint32_t width, height;
  int depth;  ///< At least the source's.
  Widening widening;
};

/// A block of rows that the channels fill.
struct PicturePlane {
  size_t offset;
  uint32_t pitch;
  uint32_t row_bytes;
  uint32_t rows;
};

struct PictureLayout {
  int sample_bytes = 1;  ///< 1 or 2, in the machine's byte order.
  std::vector<Channel> channels;
  std::vector<PicturePlane> planes;
  size_t size = 0;
};

}  // namespace cudaj2k
