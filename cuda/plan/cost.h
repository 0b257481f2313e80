// Estimates the memory that a frame takes, from its main header.
#pragma once

#include "cuda/plan/selection.h"

namespace cudaj2k {

/// About how many bytes decoding a frame takes, beside its picture.
struct FrameCost {
  size_t samples = 0;       ///< Decoded.
  size_t input = 0;         ///< On the host.
  size_t device_input = 0;  ///< A raw picture that is there already.
  size_t lists = 0;         ///< Of jobs, which the host makes and the device gets a copy of.
  size_t layouts =
      0;  ///< On the host, for each worker. Its tiles are divided whole, whatever is decoded of them.
  size_t work = 0;      ///< With the input; held from upload to the end.
  size_t scratch = 0;   ///< Held from the last block kernel on.
  bool serial = false;  ///< It has Part 1 blocks, which take milliseconds each.

  void add_resampling(Size picture) { scratch += 2 * (samples + 3 * picture.width * picture.height); }
};

FrameCost estimate_cost(const Header& header, const View& view);

/// Of decoding all of it.
FrameCost estimate_cost(const Header& header);

}  // namespace cudaj2k
