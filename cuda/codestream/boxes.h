// The JP2 and JPH file formats (T.800, Annex I), and the lone box that some containers put around a frame.
#pragma once

#include <array>
#include <cstdint>

#include "cuda/codestream/bytes.h"

namespace cudaj2k {

enum class Wrapping : uint8_t { none, codestream_box, jp2, jph };
enum class ColourSpace : uint8_t { unknown, grey, rgb, ycbcr, other };

/// What the boxes say about the picture.
struct BoxInfo {
  Wrapping wrapping = Wrapping::none;
  ColourSpace colour_space = ColourSpace::unknown;
  /// The component that holds each colour, in the colour space's order, or -1 where none is named.
  std::array<int, 3> colours = {-1, -1, -1};
  int alpha = -1;
  bool has_palette = false;

  bool operator==(const BoxInfo&) const = default;
};

bool starts_with_codestream(Bytes data);
bool starts_with_signature_box(Bytes data);

/// Finds the codestream in a frame of any wrapping. The bytes decide, whatever the frame was labelled.
Bytes unwrap(Bytes frame, BoxInfo& info);

}  // namespace cudaj2k
