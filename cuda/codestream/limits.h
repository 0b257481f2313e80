// The largest frame that is taken. docs/limits.md repeats these for users.
#pragma once

#include <atomic>
#include <cstdint>

#include "cuda/codestream/error.h"
#include "cuda/codestream/rect.h"

namespace cudaj2k {

struct Limit {
  int64_t most;
  const char* what;

  void check(int64_t amount) const {
    if (amount > most)
      throw Error(Fault::unsupported, "the frame has ", amount, " ", what, "; the limit is ", most);
  }
};

/// An environment variable moves it. Unlike a property, that also reaches the elements that playbin makes,
/// the command and the C library.
class AdjustableLimit {
 public:
  constexpr AdjustableLimit(const char* variable, Limit usual, int64_t highest = 0) noexcept
      : variable_(variable), usual_(usual), highest_(std::max(highest, usual.most)) {}

  /// Reads the variable once. Throws if it makes no sense.
  int64_t most() const { return chosen_ != 0 ? chosen_.load() : chosen_ = read_variable(); }

  void check(int64_t amount) const {
    if (amount > most()) refuse(amount);
  }

 private:
  int64_t read_variable() const;
  [[noreturn]] void refuse(int64_t amount) const;

  const char* variable_;
  Limit usual_;
  int64_t highest_;
  mutable std::atomic<int64_t> chosen_ = 0;
};

namespace limits {

inline constexpr Limit kSide{1 << 20, "pixels along a side"};
inline constexpr Limit kDepth{16, "bits in a sample"};
inline constexpr Limit kResolutions{1 << 21, "resolutions in all its tiles and components"};
inline constexpr Limit kOrderingSteps{1 << 25, "precincts times progression changes"};

inline constinit const AdjustableLimit kBytes{"CUDAJ2K_MAX_BYTES", {(int64_t{1} << 31) - 1, "bytes"}};
inline constinit const AdjustableLimit kPixels{"CUDAJ2K_MAX_PIXELS", {int64_t{1} << 40, "pixels"}};
inline constinit const AdjustableLimit kSamples{"CUDAJ2K_MAX_SAMPLES", {1 << 30, "samples"}};
inline constinit const AdjustableLimit kComponents{"CUDAJ2K_MAX_COMPONENTS", {16384, "components"}};
inline constinit const AdjustableLimit kTiles{"CUDAJ2K_MAX_TILES", {65535, "tiles"}};
inline constinit const AdjustableLimit kLayers{"CUDAJ2K_MAX_LAYERS", {65535, "layers"}};
// The counting of these stops at the limit.
inline constinit const AdjustableLimit kPrecincts{
    "CUDAJ2K_MAX_PRECINCTS", {1 << 22, "or more precincts"}, 1 << 24};
inline constinit const AdjustableLimit kBlocks{
    "CUDAJ2K_MAX_BLOCKS", {1 << 24, "or more code-blocks"}, 1 << 26};

inline void check_size(Size picture) {
  kSide.check(std::max(picture.width, picture.height));
  kPixels.check(picture.width * picture.height);
}

}  // namespace limits
}  // namespace cudaj2k
