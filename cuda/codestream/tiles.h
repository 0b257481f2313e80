// Finds the tile-parts of a codestream and gathers each tile's parameters and packet data.
#pragma once

#include <string>
#include <vector>

#include "cuda/codestream/header.h"

namespace cudaj2k {

/// The length of a last tile-part's packets when Psot is zero. They cannot hold EOC, so the first one ends
/// them, as does a marker that the data cuts in two.
size_t packet_bytes(Bytes data);

/// Where a tile's packets are.
struct TileData {
  const TileParameters* parameters = nullptr;
  std::vector<Bytes> bodies;             ///< One for each tile-part.
  bool has_packed_headers = false;       ///< The packet headers are apart from the bodies.
  std::vector<uint8_t> packed_headers;   ///< From PPM or PPT.
  std::vector<uint32_t> packet_lengths;  ///< From PLT, if they add up to the bodies.
};

class TileIndex {
 public:
  /// Finds at least the tiles in some columns and rows of the grid. It takes what it can of a damaged stream,
  /// and returns the first damage, or nothing.
  std::string scan(Header& header, const Rect& wanted);

  /// Whether a tile that was found has a COD or COC of its own.
  bool has_own_parameters() const { return has_own_parameters_; }

  /// Throws if some of the tiles that were scanned are, together, past a limit.
  void check_limits(const Header& header, const Rect& tiles);

  /// Valid until the next call. A tile that the stream lacks has no bodies.
  const TileData& open(const Header& header, size_t tile);

  size_t part_count() const { return parts_.size(); }

 private:
  struct Part {
    uint16_t tile;
    Bytes header;
    Bytes body;
    Bytes packed_headers;
  };

  bool jump_by_lengths(const Header& header, const Rect& wanted);
  std::string walk(const Header& header);
  size_t read_part(const Header& header, Bytes rest);
  void read_part_header(const Header& header, const Part& part);
  void read_packet_lengths();

  std::vector<Part> parts_;
  bool has_own_parameters_ = false;
  bool has_own_volumes_ = false;
  std::vector<uint8_t> main_packed_headers_;
  TileData tile_;
  TileParameters own_parameters_;
  SegmentSeries ppt_;
  SegmentSeries plt_;
  std::vector<uint8_t> coded_lengths_;
};

}  // namespace cudaj2k
