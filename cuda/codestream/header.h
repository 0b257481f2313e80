// Everything in a frame that comes before its first tile.
#pragma once

#include <vector>

#include "cuda/codestream/boxes.h"
#include "cuda/codestream/markers.h"
#include "cuda/codestream/parameters.h"

namespace cudaj2k {

/// One grid of samples of the picture that a file means.
struct ChannelInfo {
  ChannelSource source;
  int depth = 0;
  bool is_signed = false;

  bool operator==(const ChannelInfo&) const = default;
};

/// Reading frame after frame into the same object reuses its memory.
struct Header {
  BoxInfo boxes;
  Canvas canvas;
  TileParameters defaults;
  int ht_magnitude_bound = 0;               ///< From CAP; 0 if the stream does not declare HT.
  std::vector<uint32_t> tile_part_lengths;  ///< From TLM.
  SegmentSeries packed_headers;             ///< PPM
  Bytes tile_parts;                         ///< From the first SOT to the end of the frame.

  /// The components, through the palette if there is one. Colours come first, in their colour space's order.
  std::vector<ChannelInfo> channels;

  /// The spans kept point into `frame`.
  void read(Bytes frame);

  /// Throws unless the picture, with `reduce` levels dropped, is within the decoder's limits.
  void check_decodable(int reduce) const;
};

}  // namespace cudaj2k
