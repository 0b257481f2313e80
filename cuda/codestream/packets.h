// Reads the packets of a tile (T.800, B.9 and B.10).
#pragma once

#include <vector>

#include "cuda/codestream/blocks.h"
#include "cuda/codestream/layout.h"
#include "cuda/codestream/tag_tree.h"
#include "cuda/codestream/tiles.h"

namespace cudaj2k {

/// A block's chunks, for a range-based loop.
struct ChunkList {
  const Chunk* chunks;
  uint32_t index;

  ChunkList begin() const { return *this; }
  ChunkList end() const { return {chunks, 0}; }
  const Chunk& operator*() const { return chunks[index]; }
  void operator++() { index = chunks[index].next; }
  bool operator==(const ChunkList&) const = default;
};

/// The packets that a picture needs.
struct WantedPackets {
  std::span<const Rect> areas;  ///< Of each resolution, by TileLayout::resolution_index().
  int layers;
};

class PacketReader {
 public:
  /// Reads until every wanted packet is in. If it throws,
  /// the blocks hold what the whole packets before the damage gave them.
  void read(const TileLayout& layout, const TileData& tile, Bytes frame, const WantedPackets& wanted);

  const CodeBlock& block(uint32_t index) const { return blocks_[index]; }
  const Chunk& chunk(uint32_t index) const { return chunks_[index]; }
  ChunkList chunks(const CodeBlock& block) const { return {chunks_.data(), block.first_chunk}; }

 private:
  void reset(const TileLayout& layout, const WantedPackets& wanted);
  bool has_spare_bytes() const;
  void read_run(const TileLayout& layout, const PacketRun& run);
  void next_packet(const Precinct& precinct, int layer, bool wanted);
  void read_header(const Precinct& precinct, int layer);
  void read_range(HeaderBits& bits, const BlockRange& range, int layer, uint8_t style);
  void read_body(size_t first_chunk, bool wanted);

  std::vector<CodeBlock> blocks_;
  std::vector<Chunk> chunks_;
  std::vector<TagNode> inclusion_;
  std::vector<TagNode> zero_planes_;
  std::vector<int> next_layers_;    ///< Of each precinct.
  std::vector<int> wanted_layers_;  ///< Likewise.

  const TileData* tile_ = nullptr;
  const uint8_t* frame_ = nullptr;

  int64_t packets_wanted_ = 0;
  bool contradicts_plt_ = false;
  size_t packets_read_ = 0;
  size_t bodies_begun_ = 0;
  ByteReader body_{{}, ""};
  ByteReader packed_headers_{{}, ""};
};

}  // namespace cudaj2k
