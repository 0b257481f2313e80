// What the block decoders are told about one code-block.
#pragma once

#include <cstdint>

namespace cudaj2k {

/// Magnitudes, with a bit for the midpoint and one for the sign, have to fit a 32-bit word.
inline constexpr int kMaxMagnitudeBits = 30;

/// How decoded coefficients are kept. An index counts steps on the reversible path and half steps
/// on the irreversible one, so that it can hold the midpoint of its interval.
enum class Storage : uint8_t {
  index16,
  index32,
  real,  ///< A float: the index times BlockTarget::step.
};

constexpr uint32_t bytes_of(Storage storage) { return storage == Storage::index16 ? 2 : 4; }

/// Where a block's coefficients go, and in what form.
struct BlockTarget {
  uint64_t offset;  ///< Of the first coefficient, in scratch.
  uint32_t pitch;   ///< In bytes.
  float step;
  uint16_t width;
  uint16_t height;
  uint16_t frame;  ///< Selects the status word.
  Storage storage;
  uint8_t roi_shift : 7;
  uint8_t reversible : 1;
};

/// An HT cleanup segment's last 12 bits give the size of its MEL and VLC part (T.814, 7.1.1).
constexpr int ht_suffix_size(const uint8_t* end) { return end[-1] << 4 | (end[-2] & 15); }
constexpr bool is_ht_suffix_size(int suffix, int segment) {
  return suffix >= 2 && suffix <= segment && suffix <= 4079;
}

/// The bytes and the state of an HT block. A block with no cleanup segment is filled with zeros.
struct alignas(16) HtBlockJob {
  BlockTarget target;
  uint64_t work;        ///< Offset of the quad records, then the refinement words. 16-byte aligned.
  uint32_t cleanup;     ///< Offset in the input.
  uint32_t refinement;  ///< Offset in the input, or in the gathered bytes.
  uint16_t cleanup_size;
  uint16_t refinement_size;
  uint8_t magnitude_bits;  ///< Bit-planes that the cleanup pass codes.
  uint8_t plane;           ///< Bit-planes below those.
  uint8_t passes;          ///< 1: cleanup; 2: and SigProp; 3: and MagRef.
  uint8_t causal : 1;
  uint8_t gathered : 1;

  /// Quads are decoded and recorded in groups of this many.
  static constexpr uint32_t kGroup = 8;
  static constexpr uint32_t kMostQuadColumns = 1024 / 2;

  constexpr uint32_t quad_columns() const { return (target.width + 1U) / 2; }
  constexpr uint32_t quad_rows() const { return (target.height + 1U) / 2; }
  constexpr uint32_t record_pitch() const { return (quad_columns() + kGroup - 1) / kGroup * kGroup * 2; }
  constexpr uint32_t record_bytes() const { return record_pitch() * quad_rows(); }

  /// The refinement passes work on squares of 4 by 4 samples and leave a word for each.
  constexpr uint32_t square_columns() const { return (target.width + 3U) / 4; }
  constexpr uint32_t square_rows() const { return (target.height + 3U) / 4; }
  constexpr uint32_t work_bytes() const {
    return record_bytes() + (passes > 1 ? square_columns() * square_rows() * 4 : 0);
  }
};

/// A codeword segment of a Part 1 block. A block's segments lie one after the other.
struct alignas(8) MqSegment {
  uint32_t size;
  uint8_t passes;
  bool raw;  ///< It bypasses the arithmetic coder.
};

struct alignas(16) MqBlockJob {
  BlockTarget target;
  uint64_t planes;  ///< Offset of its bit-planes and then its signs, a 64-bit mask for each group.
  uint32_t data;    ///< Offset in the input, or in the gathered bytes.
  uint32_t size;
  uint32_t first_segment;
  uint8_t passes;
  uint8_t plane;        ///< Bit-planes below the last one coded.
  uint8_t orientation;  ///< 0 for LL and LH, 1 for HL, 2 for HH.
  uint8_t causal : 1;
  uint8_t resets_contexts : 1;
  uint8_t has_segmentation_symbols : 1;
  uint8_t gathered : 1;

  /// A group is 8 columns of a stripe, and has two slots of state.
  static constexpr uint32_t kStateSlotBytes = 16;

  constexpr uint32_t group_columns() const { return (target.width + 7U) / 8; }
  constexpr uint32_t stripes() const { return (target.height + 3U) / 4; }
  constexpr uint32_t group_count() const { return group_columns() * stripes(); }
  constexpr uint32_t plane_count() const { return (passes + 4U) / 3; }  ///< The first has only one pass.
  constexpr uint32_t plane_bytes() const { return (plane_count() + 1) * group_count() * 8; }
  constexpr uint32_t state_bytes() const { return group_count() * 2 * kStateSlotBytes; }
};

/// Part 1 blocks that share a warp: a run of the order that they were sorted into.
struct alignas(16) MqWarpJob {
  uint64_t states;  ///< Offset in the work memory of their groups' state.
  uint32_t first;
  uint32_t count;
};

/// The memory that a batch's block jobs refer to.
struct BlockMemory {
  const uint8_t* input;     ///< The codestreams, readable in whole aligned words.
  const uint8_t* gathered;  ///< Segments that were split over several packets, joined. Likewise.
  uint8_t* work;            ///< What one block kernel leaves for the next.
  uint8_t* scratch;         ///< The planes of coefficients.
  uint32_t* status;         ///< A word for each frame, set to 1 by a block that breaks the syntax.
};

}  // namespace cudaj2k
