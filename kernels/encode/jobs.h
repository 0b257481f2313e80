// What the encoder's kernels are told, and what each leaves for the next.
#pragma once

#include <algorithm>

#include "kernels/picture_job.h"

namespace cudaj2k::encode {

/// One level of the forward wavelet transform, for one component or for the three of the colour transform.
struct AnalysisJob {
  Area area;
  std::array<CodePlace, 3> sources;  ///< Codes, or the LL plane of the level before.
  uint32_t peak;                     ///< Of codes, which are offset by half their range.
  uint64_t low;                      ///< As in SynthesisJob.
  uint64_t high;
  uint32_t pitch;
  uint32_t plane_size;
  std::array<std::array<float, 4>, 3> gains;  ///< 9/7 only: from LL, HL, LH and HH to their indices.
  bool wide;                                  ///< HL, LH and HH take 32 bits.
  bool last;                                  ///< LL is quantised too, to 32 bits.
  bool flat;                                  ///< There is no level at all: LL is the samples.
  /// For a source of DCT blocks, whose origin is the component's: their order, and where (0, 0) lies.
  BlockOrder blocks;
  uint32_t corner_x, corner_y;
};

/// How a band is coded. With a budget, indices are stored finer than needed, so that another step can be
/// tried without running the wavelet again.
struct BandStep {
  static constexpr uint32_t kUnit = 1U << 31;

  /// The stored step over the coded one, even and at most kUnit. With 0, the blocks stay as they were coded.
  uint32_t scale;
  uint32_t magnitude_bits;  ///< Mb
  float weight;             ///< The distortion that an error of one index makes.
};

/// A code-block, with room for the most bytes that its bit-planes can take.
struct alignas(16) BlockJob {
  uint64_t coefficients;  ///< Offset in scratch.
  uint64_t room;          ///< Likewise, 8-byte aligned.
  uint32_t pitch;         ///< In bytes.
  uint16_t width;
  uint16_t height;
  uint16_t frame;
  uint16_t band;      ///< Selects its BandStep.
  uint8_t most_bits;  ///< That any step leaves its magnitudes.
  bool wide;          ///< Stored indices take 32 bits.
  /// With a budget: by how many octaves the stored step is finer than the finest that is coded.
  int8_t spare_bits;

  uint8_t passes : 2;  ///< If not 0, the last bit-plane has to end after just so many: 1, 2 or 3.
  uint8_t causal : 1;

  constexpr uint32_t quad_columns() const { return (width + 1U) / 2; }
  constexpr uint32_t quad_rows() const { return (height + 1U) / 2; }
  constexpr uint32_t square_columns() const { return (width + 3U) / 4; }
  constexpr uint32_t square_rows() const { return (height + 3U) / 4; }

  /// One for each quad, and in the first row more for the offsets.
  constexpr uint32_t most_symbols() const { return quad_columns() * (quad_rows() + 1); }

  // The room holds, in this order: MEL's symbols; MagSgn and then MEL; VLC, from its end backward;
  // and with layers SigProp, and MagRef from its end backward.
  constexpr uint32_t prefix_start() const { return (most_symbols() + 31) / 32 * 4; }
  constexpr uint32_t cleanup_end() const {
    const uint32_t mag_sgn = width * height * (most_bits + 1U);
    const uint32_t mel_and_vlc = (2 + 15) * most_symbols();  // The most bits of each for a quad.
    // The refinement's masks borrow this room beforehand.
    const uint32_t square_masks = square_columns() * square_rows() * 8;
    return std::max(prefix_start() + stuffed(mag_sgn + mel_and_vlc), square_masks);
  }
  constexpr uint32_t refinement_end() const { return cleanup_end() + stuffed(2U * width * height); }

 private:
  /// Stuffing takes at most one bit in 15, and each stream ends with a few bytes more.
  static constexpr uint32_t stuffed(uint32_t bits) { return (bits / 30 + 4) * 4; }
};

/// Of a step, which is also the most bits that a magnitude has. Floats hold no more.
inline constexpr int kLargestExponent = 24;

inline constexpr int kPasses = 3;  ///< Cleanup, SigProp and MagRef.
inline constexpr int kMostLayers = 32;

/// How a block was coded.
struct CodedBlock {
  bool refined;           ///< The cleanup pass leaves out the last bit-plane,
  uint8_t refinements;    ///< and so many of SigProp and MagRef code it.
  uint8_t last_vlc_bits;  ///< Used of the last byte that VLC wrote.
  uint16_t symbols;       ///< For MEL.
  uint16_t prefix_size;   ///< Of MagSgn, and later of MEL too.
  uint16_t vlc_size;      ///< 0 if no sample is significant.
  uint16_t sig_prop_size;
  uint16_t mag_ref_size;
  std::array<uint8_t, kPasses> layers;
  uint16_t found;  ///< With layers: the samples that SigProp makes significant.
  float energy;    ///< Likewise: the sum of its squared indices.

  constexpr int passes() const { return vlc_size == 0 ? 0 : 1 + refinements; }
  constexpr uint32_t size_of(int pass) const {
    return pass == 0 ? prefix_size + vlc_size : pass == 1 ? sig_prop_size : mag_ref_size;
  }
};

/// A frame's expected bytes, with its steps made larger by each number of octaves.
using SizeCurve = std::array<uint32_t, kLanes>;

/// Distortion removed for each byte, on a logarithmic scale.
inline constexpr uint32_t kSlopeBins = 4096;

struct FrameJob {
  uint32_t first_block;
  uint32_t first_part;
  uint32_t part_count;
  bool has_budget;
  uint8_t layers;
  bool has_tlm;
  bool has_plt;
};

struct alignas(16) FrameSlopes {
  std::array<uint32_t, kSlopeBins> bytes;        ///< By slope, steepest first.
  std::array<uint32_t, kMostLayers> thresholds;  ///< The bins before each are in by that layer.
};

/// The blocks of one band in one precinct.
struct BandRange {
  uint32_t first_block;
  uint32_t pitch;
  uint32_t columns;
  uint32_t rows;
  uint32_t first_node;
};

struct PrecinctJob {
  std::array<BandRange, 3> bands;
  uint64_t room;           ///< Offset in scratch of its packets' headers, each `header_room` long.
  uint32_t header_room;    ///< A multiple of 4.
  uint32_t first_packet;   ///< Packets count in the order of the stream.
  uint32_t packet_stride;  ///< From one layer's to the next's.
  uint32_t part;
  uint32_t frame;

  /// The most that a packet's header takes for each block.
  static constexpr uint32_t kBytesForABlock = 16;
};

/// A node of both tag trees.
struct TreeNode {
  uint32_t first;  ///< The least of its leaves' first layer << 24 | place in the scan.
  uint32_t zero_planes;
};

struct Packet {
  uint64_t header;  ///< Offset in scratch.
  uint32_t header_size;
  uint32_t body_size;
  uint32_t offset;  ///< From the first packet of its tile-part.
  uint32_t part;

  constexpr uint32_t size() const { return header_size + body_size; }
};

/// Where each pass of a block goes.
struct BlockPlace {
  std::array<uint32_t, kPasses> packets;
  std::array<uint32_t, kPasses> offsets;  ///< In the packet's body.
};

struct PartJob {
  uint32_t first_packet;
  uint32_t packet_count;
  uint32_t frame;
  uint32_t first_marker_byte;  ///< Of segments that its header carries.
  uint32_t marker_bytes;
  uint16_t tile;
  uint8_t index;  ///< Among the tile's, of which there are `count`.
  uint8_t count;
};

struct PartPlace {
  uint32_t header_size;
  uint32_t size;
  uint32_t offset;  ///< In the frame's output.
};

/// All that the kernels from the block coder on work with.
struct EncodeMemory {
  uint8_t* scratch;
  const BlockJob* blocks;
  const BandStep* steps;
  const PrecinctJob* precincts;
  const PartJob* parts;
  const FrameJob* frames;
  const uint8_t* markers;
  CodedBlock* coded;
  FrameSlopes* slopes;
  TreeNode* nodes;
  Packet* packets;
  BlockPlace* block_places;
  PartPlace* part_places;
  uint32_t* sizes;  ///< Of each frame from TLM, or else its first SOT, on. In pinned memory.
  uint32_t block_count;

  /// Whether a block is to try SigProp and MagRef in this attempt.
  constexpr bool refines(const BlockJob& job) const {
    return steps[job.band].scale != 0 && (job.passes > 1 || frames[job.frame].layers > 1);
  }
};

}  // namespace cudaj2k::encode
