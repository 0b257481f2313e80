// The HT cleanup pass (T.814, 7.3), but for MEL's run-length code. An encoder knows every context beforehand,
// so a warp takes a block and a lane a pair of quads, and one prefix sum places the bits of all three
// streams.
#pragma once

#include "kernels/encode/ht_tables.h"
#include "kernels/encode/quad_reader.h"
#include "kernels/encode/stuffing.h"

namespace cudaj2k::encode {

using MagSgnWriter = WarpWriter<Forward, 256>;
using VlcWriter = WarpWriter<Backward, 64>;

/// What a pair's neighbours need of it: a byte for the exponent of each lower sample, and in the top three
/// bits its share of the next pair's context.
struct PairSummary {
  uint32_t packed;

  constexpr uint32_t exponent(int column) const { return packed >> 8 * column & 31; }
  constexpr uint32_t next_context() const { return packed >> 29; }
};

struct CleanupScratch {
  MagSgnWriter::Ring mag_sgn;
  VlcWriter::Ring vlc;
  BitRing<64> symbols;
  std::array<PairSummary, 512> summaries;  ///< For each pair of the largest block.
};

template <class Index>
class CleanupEncoder {
 public:
  KERNEL_FN CleanupEncoder(const BlockJob& job, uint32_t scale, uint8_t* scratch, const EncodeTables& tables,
                           CleanupScratch& shared)
      : scale_(scale),
        room_(scratch + job.room),
        tables_(tables),
        shared_(shared),
        reader_(job, scratch),
        mag_sgn_(shared.mag_sgn, room_ + job.prefix_start()),
        vlc_(shared.vlc, room_ + job.cleanup_end() - 2) {
    shared.symbols.clear();
    sync();
    // The last 12 bits of the segment will hold the suffix's size, and count as ones.
    once([&] { vlc_.put(0, 0xF); });
    vlc_.advance(4);
  }

  KERNEL_FN void encode(CodedBlock& result) {
    bool significant = false;
    for (uint32_t first = 0; first < reader_.count(); first += kLanes)
      significant = encode_pairs(first) || significant;
    if (!significant) {
      once([&] { result.vlc_size = 0; });
      return;
    }
    mag_sgn_.finish_with_ones();
    const uint32_t last_vlc_bits = vlc_.finish();
    for_lanes([&](int lane) {
      for (uint32_t i = lane; 32 * i < symbol_count_; i += kLanes)
        store(room_ + 4 * i, shared_.symbols.word(i));
    });
    once([&] {
      // A decoder makes up a last 0xFF.
      result.prefix_size = mag_sgn_.size() - (mag_sgn_.ends_in_ff() ? 1 : 0);
      result.vlc_size = vlc_.size() + 1;  // With the byte that holds only the suffix's size.
      result.last_vlc_bits = last_vlc_bits;
      result.symbols = symbol_count_;
    });
  }

 private:
  struct Quad {
    std::array<uint32_t, 4> values;  ///< For MagSgn: 2 * (magnitude - 1) + sign, or 0.
    uint32_t rho;
    uint32_t lengths;  ///< Of each sample in MagSgn, a byte for each.
  };

  struct Bits {
    uint32_t value = 0;
    uint32_t length = 0;

    KERNEL_FN void add(uint32_t bits, uint32_t count) {
      value |= bits << length;
      length += count;
    }
  };

  struct Pair {
    std::array<Quad, 2> quads;
    Bits vlc;
    Bits symbols;
  };

  /// A count of bits for each of the three streams, in one word, so that one prefix sum serves them all.
  struct BitCounts {
    uint32_t packed;

    static constexpr BitCounts of(uint32_t mag_sgn, uint32_t vlc, uint32_t symbols) {
      return {mag_sgn + (vlc << 14) + (symbols << 24)};
    }

    constexpr uint32_t mag_sgn() const { return packed & 0x3FFF; }
    constexpr uint32_t vlc() const { return packed >> 14 & 0x3FF; }
    constexpr uint32_t symbols() const { return packed >> 24; }
  };

  /// Returns whether any is significant.
  KERNEL_FN bool encode_pairs(uint32_t first) {
    const Lanes<QuadPair> samples = reader_.take(first);
    Lanes<uint32_t> present;
    for_lanes([&](int lane) {
      uint32_t largest = 0;
      UNROLL
      for (const int32_t index : samples[lane]) largest = std::max(largest, magnitude_of(index));
      present[lane] = rescaled(largest, scale_);
    });
    const bool significant = any(present);
    if (significant) quiet_from_ = first + kLanes + reader_.row_length() + 1;
    if (first >= quiet_from_) {
      skip_pairs(first);
      return false;
    }
    Lanes<Pair> pairs;
    for_lanes([&](int lane) {
      pairs[lane] = {{quad_of(samples[lane], 0), quad_of(samples[lane], 4)}, {}, {}};
      shared_.summaries[first + lane] = summary_of(pairs[lane], first + lane < reader_.row_length());
    });
    sync();
    for_lanes([&](int lane) { code_pair(first + lane, pairs[lane]); });
    write(pairs);
    return significant;
  }

  /// Quads of zeros, far from any that is not, are a MEL symbol of 0 each.
  KERNEL_FN void skip_pairs(uint32_t first) {
    for_lanes([&](int lane) { shared_.summaries[first + lane] = {}; });
    UNROLL
    for (uint32_t quad = 0; quad < 2; ++quad) {
      Lanes<uint32_t> inside;
      for_lanes([&](int lane) { inside[lane] = reader_.is_inside(first + lane, quad) ? 1 : 0; });
      symbol_count_ += count_lanes(inside);
    }
  }

  KERNEL_FN Quad quad_of(const QuadPair& samples, int first) const {
    Quad quad{};
    UNROLL
    for (int i = 0; i < 4; ++i) {
      const uint32_t magnitude = rescaled(magnitude_of(samples[first + i]), scale_);
      const uint32_t significant = std::min(magnitude, 1U);
      quad.values[i] =
          2 * (magnitude - significant) + (static_cast<uint32_t>(samples[first + i]) >> 31 & significant);
      quad.rho += significant << i;
    }
    return quad;
  }

  static KERNEL_FN PairSummary summary_of(const Pair& pair, bool first_row) {
    uint32_t packed = ht::context_from_left(pair.quads[1].rho, first_row) << 29;
    UNROLL
    for (int column = 0; column < 4; ++column) {
      const Quad& quad = pair.quads[column / 2];
      const int i = column % 2 * 2 + 1;
      packed += bit_length(quad.values[i] | (quad.rho >> i & 1)) << 8 * column;
    }
    return {packed};
  }

  /// 7.3.5 and 7.3.7
  KERNEL_FN void code_pair(uint32_t index, Pair& pair) const {
    const uint32_t column = reader_.column(index);
    const uint32_t row = reader_.row_length();
    const bool first_row = index < row;
    const auto at = [&](bool exists, uint32_t place) {
      return exists ? shared_.summaries[place] : PairSummary{};
    };
    const PairSummary above = at(!first_row, index - row);
    // The largest exponent of the two samples above each edge of the two quads.
    const std::array<uint32_t, 3> edges = {
        std::max(at(!first_row && column > 0, index - row - 1).exponent(3), above.exponent(0)),
        std::max(above.exponent(1), above.exponent(2)),
        std::max(above.exponent(3), at(!first_row && column + 1 < row, index - row + 1).exponent(0))};
    const std::array<uint32_t, 2> left_contexts = {at(column > 0, index - 1).next_context(),
                                                   ht::context_from_left(pair.quads[0].rho, first_row)};
    std::array<uint32_t, 2> offsets{};
    UNROLL
    for (int q = 0; q < 2; ++q) {
      Quad& quad = pair.quads[q];
      const uint32_t context = left_contexts[q] | std::min(edges[q], 1U) | std::min(edges[q + 1], 1U) << 2;
      const QuadWord word = code_quad(quad, first_row, context, std::max(edges[q], edges[q + 1]), offsets[q]);
      if (!reader_.is_inside(index, q)) continue;
      pair.vlc.add(word.bits(), word.length());
      if (context == 0) pair.symbols.add(std::min(quad.rho, 1U), 1);
    }
    code_offsets(first_row, offsets[0], offsets[1], pair);
  }

  /// Sets the quad's lengths and its `offset`, u. `predicted` is the standard's kappa, and `bound` its U.
  KERNEL_FN QuadWord code_quad(Quad& quad, bool first_row, uint32_t context, uint32_t exponent_above,
                               uint32_t& offset) const {
    const std::array<uint32_t, 4>& v = quad.values;
    const uint32_t predicted = (quad.rho & (quad.rho - 1)) != 0 ? std::max(exponent_above, 2U) - 1 : 1;
    const uint32_t bound = std::max<uint32_t>(bit_length(v[0] | v[1] | v[2] | v[3]), predicted);
    offset = bound - predicted;
    // Only a codeword with an offset says which samples reach the bound. Without one, `largest` comes to 0.
    const uint32_t top = offset == 0 ? bound : bound - 1;
    const uint32_t largest = (v[0] >> top) + 2 * (v[1] >> top) + 4 * (v[2] >> top) + 8 * (v[3] >> top);
    const auto word =
        load<QuadWord>(&tables_.quads[EncodeTables::index(first_row, context, quad.rho, largest)]);
    quad.lengths = spread(quad.rho) * bound - spread(word.top_known());
    return word;
  }

  /// 7.3.6: the offsets of a pair follow its second codeword.
  KERNEL_FN void code_offsets(bool first_row, uint32_t left, uint32_t right, Pair& coded) const {
    const bool paired = first_row && left > 0 && right > 0;
    const bool both_large = paired && left > 2 && right > 2;
    if (paired) coded.symbols.add(both_large ? 1 : 0, 1);
    const auto first = load<OffsetWord>(&tables_.offsets[left - (both_large ? 2 : 0)]);
    auto second = load<OffsetWord>(&tables_.offsets[right - (both_large ? 2 : 0)]);
    // The second is then 1 or 2, and takes one bit.
    if (paired && !both_large && left > 2) second = {(right - 1) | 1 << 8};
    coded.vlc.add(first.prefix(), first.prefix_length());
    coded.vlc.add(second.prefix(), second.prefix_length());
    coded.vlc.add(first.suffix(), first.suffix_length());
    coded.vlc.add(second.suffix(), second.suffix_length());
  }

  static KERNEL_FN uint32_t total_length(const Quad& quad) { return sum_bytes(quad.lengths); }

  KERNEL_FN void write(const Lanes<Pair>& pairs) {
    Lanes<uint32_t> places;
    Lanes<uint32_t> long_quads;
    for_lanes([&](int lane) {
      const Pair& pair = pairs[lane];
      const uint32_t mag_sgn = total_length(pair.quads[0]) + total_length(pair.quads[1]);
      places[lane] = BitCounts::of(mag_sgn, pair.vlc.length, pair.symbols.length).packed;
      long_quads[lane] = std::max(total_length(pair.quads[0]), total_length(pair.quads[1])) / 32;
    });
    const BitCounts totals{exclusive_scan(places)};
    // As many samples share a word as are sure to fit.
    if (any(long_quads)) {
      for_lanes([&](int lane) {
        write_mag_sgn<sizeof(Index) == 2 ? 2 : 1>(BitCounts{places[lane]}.mag_sgn(), pairs[lane]);
      });
    } else {
      for_lanes([&](int lane) { write_mag_sgn<4>(BitCounts{places[lane]}.mag_sgn(), pairs[lane]); });
    }
    for_lanes([&](int lane) {
      const BitCounts place{places[lane]};
      vlc_.put(place.vlc(), pairs[lane].vlc.value);
      shared_.symbols.put(symbol_count_ + place.symbols(), pairs[lane].symbols.value);
    });
    mag_sgn_.advance(totals.mag_sgn());
    vlc_.advance(totals.vlc());
    symbol_count_ += totals.symbols();
  }

  template <int kTogether>
  KERNEL_FN void write_mag_sgn(uint32_t place, const Pair& pair) const {
    UNROLL
    for (int first = 0; first < 8; first += kTogether) {
      const Quad& quad = pair.quads[first / 4];
      Bits bits;
      UNROLL
      for (int i = first % 4; i < first % 4 + kTogether; ++i)
        bits.add(quad.values[i] & low_bits(quad.lengths >> 8 * i), quad.lengths >> 8 * i & 255);
      mag_sgn_.put(place, bits.value);
      place += bits.length;
    }
  }

  uint32_t scale_;
  uint8_t* room_;
  const EncodeTables& tables_;
  CleanupScratch& shared_;
  QuadReader<Index> reader_;
  MagSgnWriter mag_sgn_;
  VlcWriter vlc_;
  uint32_t symbol_count_ = 0;
  uint32_t quiet_from_ = 0;  ///< No pair from here on is next to a significant one seen so far.
};

/// A warp for each block.
struct CleanupKernel : WarpKernel {
  using Shared = CleanupScratch;
  static constexpr int kWarpsPerBlock = 1;
  static constexpr int kMinBlocksPerProcessor = 20;

  EncodeMemory memory;
  const EncodeTables* codes;

  KERNEL_FN void run(uint32_t warp, Shared& shared, const Tables& /*tables*/) const {
    CodedBlock& result = memory.coded[warp];
    const auto job = load<BlockJob>(memory.blocks + warp);
    // Half the scale leaves out the last bit-plane.
    const uint32_t scale = memory.steps[job.band].scale >> (result.refined ? 1 : 0);
    if (scale == 0) return;
    if (job.wide) {
      encode<int32_t>(job, scale, shared, result);
    } else {
      encode<int16_t>(job, scale, shared, result);
    }
  }

 private:
  /// Most blocks of a lossy frame are empty.
  template <class Index>
  KERNEL_FN void encode(const BlockJob& job, uint32_t scale, Shared& shared, CodedBlock& result) const {
    if (rescaled(magnitude_bound<Index>(job, memory.scratch), scale) == 0) {
      once([&] { result.vlc_size = 0; });
    } else {
      CleanupEncoder<Index>(job, scale, memory.scratch, *codes, shared).encode(result);
    }
  }
};

}  // namespace cudaj2k::encode
