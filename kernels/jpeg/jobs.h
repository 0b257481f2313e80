// What the kernels that decode a sequential JPEG's Huffman codes (T.81, F.2.2) are told.
#pragma once

#include "kernels/intrinsics.h"

namespace cudaj2k::jpeg {

inline constexpr uint32_t kBlockSamples = 64;
inline constexpr uint32_t kBlockBytes = kBlockSamples * sizeof(int16_t);
inline constexpr int kMostComponents = 4;
inline constexpr int kMostMcuBlocks = 10;

/// From BlockOrder::dc_bases to a block's own.
constexpr uintptr_t dc_base_offset(uintptr_t block) { return block / kBlockBytes * sizeof(uint16_t); }

/// An entry of a table that the next kFirstBits bits look up. Longer codes lead on to a page of their own.
/// It also sums up the run of AC symbols whose codes lie in those bits, for a reader that needs no values.
struct Symbol {
  static constexpr uint32_t kFirstBits = 10;
  static constexpr uint32_t kPage = 1 << (16 - kFirstBits);
  static constexpr uint32_t kMostBits = 31;

  /// Any advance but this one that passes a block's end leads to a place with the bit of kBlockSamples set.
  static constexpr uint32_t kEndOfBlock = 2 * kBlockSamples;

  /// From the lowest bit: 5 for bits(), 5 for the code's, 6 for the run's, 8 for its advance, 8 for
  /// advance().
  uint32_t packed;

  static constexpr Symbol of(uint32_t code_bits, uint32_t value_bits, uint32_t advance) {
    const Symbol alone{(code_bits + value_bits) | code_bits << 5 | advance << 24};
    return alone.with_run(alone.bits(), advance);
  }
  static constexpr Symbol link_to(uint32_t page_start) { return {page_start << 8}; }
  static constexpr Symbol invalid() { return of(1, 0, kBlockSamples + 1); }

  constexpr Symbol with_run(uint32_t bits, uint32_t advance) const {
    return {(packed & 0xFF0003FF) | bits << 10 | advance << 16};
  }

  /// Of the code and its value; 0 for a link.
  constexpr uint32_t bits() const { return packed & kMostBits; }
  constexpr uint32_t advance() const { return packed >> 24; }  ///< Along the zigzag.
  constexpr uint32_t page_start() const { return packed >> 8; }

  /// Has only bits() and advance().
  constexpr Symbol run() const { return {(packed >> 10 & kMostBits) | packed >> 16 << 24}; }

  // These two are for shifts, which take only the lowest five bits.
  constexpr uint32_t code_shift() const { return packed >> 5; }
  constexpr uint32_t value_shift() const { return packed - code_shift(); }
};

/// Where a decoder stands between two symbols.
struct Cursor {
  uint32_t bit;      ///< From the start of a chunk.
  uint32_t place;    ///< In the zigzag.
  uint32_t context;  ///< Twice the block's number in its MCU, and one more after its DC.

  constexpr uint32_t packed() const { return bit | place << 8 | context << 16; }
  static constexpr Cursor of(uint32_t packed) { return {packed & 255, packed >> 8 & 255, packed >> 16}; }
};

/// A stretch of a restart interval's bytes, for one lane. A warp's 32 are a group, and all of one scan.
/// Blocks count in the order of their scan.
struct alignas(16) ChunkJob {
  static constexpr uint32_t kAlignment = 16;  ///< Of `start`, once it is unstuffed.
  static constexpr uint32_t kOverlap = 16;    ///< Of the next chunk, for the symbol that starts last.
  static constexpr uint32_t kWindow = 64;     ///< Bytes are read so many at a time, and a word more.

  uint32_t start;
  uint32_t end;
  uint32_t scan;
  uint32_t first_chunk;  ///< From here on, of the interval.
  uint32_t interval_end;
  uint32_t padding_start;  ///< Only zeros follow.
  uint32_t first_block;
  uint32_t end_block;
};

struct ScanJob {
  /// For each coefficient along the zigzag: its step, and its offset in the block.
  struct alignas(4) Place {
    uint16_t step;
    uint16_t offset;
  };

  struct alignas(16) Context {
    uint32_t table;  ///< Where it starts among the symbols.
    uint32_t component;
    uint32_t next;  ///< After the block.
    /// Likewise, but it starts again where the tables repeat: the bits alone cannot tell such blocks apart.
    uint32_t next_alike;
  };

  uint64_t blocks;  ///< Offset of the first. They lie in the order of the scan, each row by row.
  uint32_t first_chunk;
  uint32_t end_chunk;
  uint32_t picture;
  uint32_t mcu_blocks;
  std::array<Context, 2 * kMostMcuBlocks> contexts;
  std::array<std::array<Place, kBlockSamples>, kMostComponents> places;
};

/// What is wrong with a picture's codes. Kernels write it only then.
struct Findings {
  bool bad_code;
  bool too_few_blocks;
  bool spare_bytes;
};

struct BlockSpan {
  uint32_t first;
  uint32_t end;
};

struct ScanMemory {
  uint8_t* bytes;  ///< Unstuffed.
  const Symbol* symbols;
  const ScanJob* scans;
  ChunkJob* chunks;
  uint32_t chunk_count;
  uint8_t* blocks;     ///< They start as zeros, as do
  uint16_t* dc_bases;  ///< what each one's DC counts from.
  uint32_t* entries;   ///< For each chunk: the packed cursor at its first symbol,
  uint32_t* exits;     ///< that at the next chunk's,
  uint32_t* counts;    ///< the blocks that end in it, and later in the scan's chunks before it,
  BlockSpan* starts;   ///< the blocks that start in it,
  uint32_t* dc_sums;   ///< and the sum of its DC differences, then likewise; one component after the other.
  uint32_t* group_exits;  ///< As the first round left them.
  Findings* findings;     ///< For each picture. In pinned memory.
};

}  // namespace cudaj2k::jpeg
