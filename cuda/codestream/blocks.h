// What the packets of a tile hold for each code-block, and how a packet header codes it.
#pragma once

#include <cstdint>
#include <vector>

#include "cuda/codestream/header_bits.h"

namespace cudaj2k {

/// The bytes that one packet gives to one codeword segment of a block.
struct Chunk {
  uint32_t offset;  ///< From the start of the frame.
  uint32_t size;
  uint32_t block;
  uint32_t next;  ///< The block's next chunk, or 0.
  uint8_t first_pass;
  uint8_t passes;
};

enum class Coder : uint8_t {
  undecided,  ///< Only passes without bytes so far, which HT calls placeholders.
  ht,
  part1,
};

struct CodeBlock {
  uint32_t first_chunk = 0;  ///< Or 0.
  uint32_t last_chunk = 0;
  uint8_t length_bits = 0;  ///< Lblock; 0 until the block is first included.
  uint8_t zero_planes = 0;
  uint8_t passes = 0;
  Coder coder = Coder::undecided;
};

/// Reads the pass count and the lengths of a block that a packet includes (T.800, B.10.6 and B.10.7;
/// T.814, B.3), and appends its chunks, whose places are not yet known.
void read_contribution(HeaderBits& bits, uint8_t style, uint32_t index, CodeBlock& block,
                       std::vector<Chunk>& chunks);

/// How many passes, from `pass` on, are left in its codeword segment in a Part 1 block (T.800, D.4 and D.6).
int part1_segment_passes(uint8_t style, int pass);

/// Whether a pass bypasses the arithmetic coder.
bool part1_is_raw(uint8_t style, int pass);

}  // namespace cudaj2k
