#include "cuda/codestream/blocks.h"

#include <algorithm>
#include <bit>

#include "cuda/codestream/parameters.h"

namespace cudaj2k {
namespace {

constexpr int kMaxPasses = 255;
constexpr int kFirstRawPass = 10;

int floor_log2(int value) { return 31 - std::countl_zero(static_cast<uint32_t>(value)); }

int read_pass_count(HeaderBits& bits) {
  if (!bits.flag()) return 1;
  if (!bits.flag()) return 2;
  if (const int more = static_cast<int>(bits.take(2)); more < 3) return 3 + more;
  if (const int more = static_cast<int>(bits.take(5)); more < 31) return 6 + more;
  return 37 + static_cast<int>(bits.take(7));
}

struct Length {
  uint32_t bytes;
  int passes;
};

int length_field_bits(const CodeBlock& block, int passes) {
  const int count = block.length_bits + floor_log2(passes);
  expect(count <= 32, "a packet header has a length of more than 32 bits");
  return count;
}

/// The first bytes of a block tell HT from Part 1, and cleanup from placeholder passes. The field is
/// read as for an HT cleanup pass, and if that does not fit, further, as one for all the passes.
Length read_first_length(HeaderBits& bits, uint8_t style, CodeBlock& block, int passes) {
  const bool mixed = (style & block_style::kMixed) != 0;
  const int up_to_cleanup = passes - (block.passes + passes - 1) % 3;
  if (up_to_cleanup > 0) {
    const int count = length_field_bits(block, up_to_cleanup);
    const uint32_t bytes = bits.peek() >> (32 - count);
    if (mixed ? bytes > 1 && block.length_bits > 3 && bytes >> (count - 1) == 0 : bytes > 0) {
      block.coder = Coder::ht;
      return {bits.take(count), up_to_cleanup};
    }
  }
  const uint32_t bytes = bits.take(length_field_bits(block, passes));
  expect(bytes == 0 || mixed, "an HT block has refinement bytes before any cleanup pass");
  if (bytes != 0) block.coder = Coder::part1;
  return {bytes, passes};
}

Length read_length(HeaderBits& bits, uint8_t style, CodeBlock& block, int passes) {
  if (block.coder == Coder::undecided) return read_first_length(bits, style, block, passes);
  // An HT set is a cleanup segment, then one that SigProp and MagRef share.
  const int in_segment = block.coder == Coder::part1 ? part1_segment_passes(style, block.passes)
                         : block.passes % 3 == 1     ? 2
                                                     : 1;
  passes = std::min(passes, in_segment);
  return {bits.take(length_field_bits(block, passes)), passes};
}

}  // namespace

int part1_segment_passes(uint8_t style, int pass) {
  if ((style & block_style::kTerminateAll) != 0) return 1;
  if ((style & block_style::kBypass) == 0) return kMaxPasses;
  if (pass < kFirstRawPass) return kFirstRawPass - pass;
  return pass % 3 == 1 ? 2 : 1;
}

bool part1_is_raw(uint8_t style, int pass) {
  return (style & block_style::kBypass) != 0 && pass >= kFirstRawPass && pass % 3 != 0;
}

void read_contribution(HeaderBits& bits, uint8_t style, uint32_t index, CodeBlock& block,
                       std::vector<Chunk>& chunks) {
  if ((style & block_style::kHt) == 0) block.coder = Coder::part1;
  int passes = read_pass_count(bits);
  expect(block.passes + passes <= kMaxPasses, "a block has too many coding passes");
  const int increase = std::min(std::countl_one(bits.peek()), 31);
  bits.skip(increase + 1);
  block.length_bits += increase;
  while (passes > 0) {
    const Length length = read_length(bits, style, block, passes);
    chunks.push_back({0, length.bytes, index, 0, block.passes, static_cast<uint8_t>(length.passes)});
    block.passes += length.passes;
    passes -= length.passes;
  }
}

}  // namespace cudaj2k
