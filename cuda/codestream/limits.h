// The largest frame that is decoded. docs/formats.md repeats these for users.
#pragma once

#include <cstdint>

#include "cuda/codestream/error.h"

namespace cudaj2k {

struct Limit {
  int64_t most;
  const char* what;

  void check(int64_t amount) const {
    if (amount > most)
      throw Error(Fault::unsupported, "the frame has ", amount, " ", what, "; the limit is ", most);
  }
};

namespace limits {

inline constexpr Limit kBytes{(int64_t{1} << 31) - 1, "bytes"};
inline constexpr Limit kSide{1 << 20, "pixels along a side"};
inline constexpr Limit kSamples{1 << 30, "samples"};
inline constexpr Limit kDepth{16, "bits in a sample"};
inline constexpr Limit kTiles{65535, "tiles"};
inline constexpr Limit kResolutions{1 << 21, "resolutions in all its tiles and components"};
inline constexpr Limit kPrecincts{1 << 22, "precincts"};
inline constexpr Limit kBlocks{1 << 24, "code-blocks"};
inline constexpr Limit kOrderingSteps{1 << 25, "precincts times progression changes"};

}  // namespace limits
}  // namespace cudaj2k
