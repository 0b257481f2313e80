// A change of format can cost gigabytes or end a recording, so one damaged header must not cause it.
#pragma once

#include <optional>
#include <utility>

#include "cuda/codestream/tile_reader.h"

namespace cudaj2k {

template <class Format>
class FormatGuard {
 public:
  /// For a frame that claims a new format. Returns why it is not believed, or nothing. Its packets have to
  /// bear the claim out, unless the frame before made it too.
  std::string objection(const Format& claimed, uint64_t frame_number, Header& header, Bytes frame) {
    const bool seconded =
        std::exchange(last_claim_, {frame_number + 1, claimed}) == Claim(frame_number, claimed);
    if (seconded) return {};
    const std::string damage = tiles_.find_damage(header, frame);
    return damage.empty() && tiles_.met_spare_bytes() ? "it has coded bytes that no packet uses" : damage;
  }

 private:
  using Claim = std::pair<uint64_t, std::optional<Format>>;

  Claim last_claim_;  ///< With the number of the frame after it.
  TileReader tiles_;
};

}  // namespace cudaj2k
