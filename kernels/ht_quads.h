// First half of the HT cleanup pass: the MEL and VLC streams become a record for each quad.
// Each codeword depends on the one before, so a block takes one thread.
#pragma once

#include "kernels/block_job.h"
#include "kernels/ht_readers.h"
#include "kernels/ht_tables.h"

namespace cudaj2k::ht {

class QuadDecoder {
 public:
  KERNEL_FN QuadDecoder(const CleanupSegment& segment, const DecodeTables& tables)
      : tables_(tables),
        mel_(segment),
        vlc_(segment.data + segment.prefix_size(), segment.suffix_size - 1, 0x0F) {
    vlc_.skip(4);  // They belong to the suffix's size.
  }

  KERNEL_FN void decode(const HtBlockJob& job, uint8_t* records) {
    RowSignificance significance;
    const int columns = static_cast<int>(job.quad_columns());
    decode_row<true>(columns, significance, records);
    for (uint32_t row = 1; row < job.quad_rows(); ++row) {
      records += job.record_pitch();
      decode_row<false>(columns, significance, records);
    }
  }

 private:
  static constexpr int kGroup = HtBlockJob::kGroup;
  using GroupRecords = Pack<uint32_t, kGroup / 2>;
  /// A bit for each sample of the last row decoded, 16 to a group.
  using RowSignificance = std::array<uint32_t, HtBlockJob::kMostQuadColumns / kGroup>;

  template <bool kFirstRow>
  KERNEL_FN void decode_row(int columns, RowSignificance& significance, uint8_t* records) {
    left_ = {};
    uint32_t above_left = 0;
    uint32_t above = kFirstRow ? 0 : significance[0];
    for (int group = 0; columns > 0; ++group, columns -= kGroup) {
      const uint32_t above_right = !kFirstRow && columns > kGroup ? significance[group + 1] : 0;
      const uint32_t window = above_left >> 15 | above << 1 | above_right << 17;
      GroupRecords result{};
      // Whole groups are the rule, and their copy of the code has no tests for the row's end.
      significance[group] = columns >= kGroup && !kFirstRow
                                ? decode_group<kFirstRow>(kGroup, window, result)
                                : decode_group<kFirstRow>(columns, window, result);
      store(records + group * sizeof(result), result);
      above_left = above;
      above = above_right;
    }
  }

  /// `window` holds the significance of the row above, from one sample left of the group.
  /// Returns that of the group's own bottom row.
  template <bool kFirstRow>
  KERNEL_FN uint32_t decode_group(int quads, uint32_t window, GroupRecords& records) {
    // Each quad may take a MEL symbol, and in the first row so may each pair's offsets.
    symbols_ = mel_.peek(kFirstRow ? kGroup + kGroup / 2 : kGroup);
    next_symbol_ = 1;
    const uint32_t contexts = (window | window >> 1) << kCodewordBits;
    uint32_t bottom_row = 0;
    UNROLL
    for (int quad = 0; quad < kGroup; quad += 2) {
      if (quad >= quads) break;
      uint32_t bits = vlc_.peek();  // A pair takes 30 at most.
      const QuadCode first = decode_quad<kFirstRow>(contexts >> 2 * quad, bits);
      bits = shift_down(bits, first.bits);
      const QuadCode second =
          quad + 1 < quads ? decode_quad<kFirstRow>(contexts >> (2 * quad + 2), bits) : QuadCode{};
      bits = shift_down(bits, second.bits);
      const Offsets offsets = decode_offsets<kFirstRow>(first.has_offset() | second.has_offset() << 1, bits);
      vlc_.skip(first.length() + second.length() + offsets.length);
      records[quad / 2] = first.record() | second.record() << 16 | offsets.values;
      bottom_row |= (first.bottom_row() | second.bottom_row() << 2) << 2 * quad;
    }
    mel_.skip(top_bit(next_symbol_));
    return bottom_row;
  }

  /// The next MEL symbol if `wanted`. Otherwise true, and the symbol stays.
  KERNEL_FN bool take_symbol(bool wanted) {
    const bool symbol = (symbols_ & next_symbol_) != 0;
    if (wanted) next_symbol_ *= 2;
    return symbol || !wanted;
  }

  /// 7.3.5. In context 0, MEL says whether there is a codeword at all.
  /// Bits 0 and 2 of the context each come from two samples `above`, and the rest from the quad to the left.
  template <bool kFirstRow>
  KERNEL_FN QuadCode decode_quad(uint32_t above, uint32_t bits) {
    const uint32_t context = (above & 5 << kCodewordBits) | left_.next_context();
    const auto& table = kFirstRow ? tables_.first_row : tables_.later_rows;
    const QuadCode code = table[context | (bits & low_bits(kCodewordBits))];
    left_.bits = take_symbol(context == 0) ? code.bits : 0;
    return left_;
  }

  struct Offsets {
    uint32_t values;  ///< Placed as in two QuadRecords.
    uint32_t length;
  };

  /// 7.3.6
  template <bool kFirstRow>
  KERNEL_FN Offsets decode_offsets(uint32_t mode, uint32_t bits) {
    if (kFirstRow && mode == kBothOffsets) mode = take_symbol(true) ? kFirstRowBothLarge : kFirstRowBothSmall;
    const OffsetCode code = tables_.offsets[mode << kPrefixBits | (bits & low_bits(kPrefixBits))];
    bits = shift_down(bits, code.bits);
    const uint32_t first = bits & low_bits(code.first_suffix_length());
    const uint32_t second = bits >> code.first_suffix_length() & low_bits(code.second_suffix_length());
    return {code.bases() + (first << 8) + (second << 24),
            code.prefix_length() + code.first_suffix_length() + code.second_suffix_length()};
  }

  const DecodeTables& tables_;
  MelReader mel_;
  BackwardReader vlc_;
  uint32_t symbols_ = 0;
  uint32_t next_symbol_ = 1;  ///< As a mask.
  QuadCode left_{};
};

/// A lane for each block, in the first `busy_lanes` of each warp. Fewer lanes wait less for one another.
struct QuadKernel : WarpKernel {
  using Tables = DecodeTables;

  const HtBlockJob* jobs;
  uint32_t job_count;
  int busy_lanes;
  BlockMemory memory;
  const Tables* tables;

  KERNEL_FN void run(uint32_t warp, Shared& /*shared*/, const Tables& near_tables) const {
    for_lanes([&](int lane) {
      const uint32_t index = warp * busy_lanes + lane;
      if (lane >= busy_lanes || index >= job_count) return;
      const auto job = load<HtBlockJob>(jobs + index);
      const CleanupSegment segment(job, memory);
      if (segment.valid()) QuadDecoder(segment, near_tables).decode(job, memory.work + job.work);
    });
  }
};

}  // namespace cudaj2k::ht
