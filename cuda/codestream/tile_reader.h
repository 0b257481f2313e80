// Reads every packet of whole tiles, for those who do not decode them.
#pragma once

#include "cuda/codestream/packets.h"

namespace cudaj2k {

/// It keeps the layout of each tile from one frame to the next. Damage is thrown.
class TileReader {
 public:
  /// Finds a frame's tiles. Throws if they are past a limit.
  void begin(Header& header);

  /// Valid until the next call, like packets().
  const TileData& read(const Header& header, size_t tile, Bytes frame);

  const TileLayout& layout(size_t tile) const { return layouts_[tile]; }
  const PacketReader& packets() const { return packets_; }

  /// Returns the first damage in a frame's headers, or nothing. A frame past a limit cannot be judged.
  std::string find_damage(Header& header, Bytes frame);

 private:
  TileIndex index_;
  PacketReader packets_;
  std::vector<TileLayout> layouts_;
  std::vector<Rect> everything_;
};

}  // namespace cudaj2k
