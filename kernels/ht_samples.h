// Second half of the HT cleanup pass: quad records and MagSgn bits become coefficients (T.814, 7.3.7
// and 7.3.8). A warp takes a block and a lane a quad; a prefix sum tells each lane where its bits are.
#pragma once

#include "kernels/coefficients.h"
#include "kernels/ht_magsgn_reader.h"
#include "kernels/ht_refinement.h"
#include "kernels/ht_tables.h"

namespace cudaj2k::ht {

/// Most blocks have one pass, no region of interest, and rows that can be stored two samples at a time.
/// They get code that knows this, and their storage, at compile time.
enum class BlockForm : uint8_t { plain16, plain32, general };

KERNEL_FN BlockForm form_of(const HtBlockJob& job) {
  const BlockTarget& target = job.target;
  const bool paired = target.width % 2 == 0 && (target.offset & (2 * bytes_of(target.storage) - 1)) == 0;
  if (job.passes > 1 || target.roi_shift != 0 || target.storage == Storage::real || !paired)
    return BlockForm::general;
  return target.storage == Storage::index16 ? BlockForm::plain16 : BlockForm::plain32;
}

/// A row of quads is decoded in up to `kMaxSpans` spans of 32.
template <BlockForm kForm, int kMaxSpans>
class SampleDecoder {
 public:
  KERNEL_FN SampleDecoder(const HtBlockJob& job, uint8_t* scratch, MagSgnReader& reader)
      : job_(job),
        scratch_(scratch),
        reader_(reader),
        spans_(kMaxSpans == 1 ? 1 : static_cast<int>(job.quad_columns() + kLanes - 1) / kLanes) {}

  /// False if the block breaks the syntax.
  KERNEL_FN bool decode() {
    std::array<BottomRow, kMaxSpans> above;
    for (int span = 0; span < spans_; ++span) above[span] = {};
    for (uint32_t row = 0; row < job_.quad_rows(); ++row) {
      uint32_t far_left = 0;
      for (int span = 0; span < spans_; ++span) {
        const uint32_t far_right = span + 1 < spans_ ? from_lane(above[span + 1].left, 0) : 0;
        const uint32_t last = span + 1 < spans_ ? from_lane(above[span].right, kLanes - 1) : 0;
        decode_span(span * kLanes, row, far_left, far_right, above[span]);
        far_left = last;
      }
    }
    return !any(too_large_) && !reader_.overran();
  }

 private:
  /// MagSgn values, 2 * (magnitude - 1) + sign, of each quad's four samples.
  using QuadValues = std::array<Lanes<uint32_t>, 4>;

  struct BottomRow {
    Lanes<uint32_t> left;
    Lanes<uint32_t> right;
  };

  /// Gives each bit of a nibble a byte, so that one instruction serves the four samples of a quad.
  static KERNEL_FN uint32_t spread(uint32_t nibble) { return nibble * 0x00204081 & 0x01010101; }

  KERNEL_FN void decode_span(uint32_t first, uint32_t row, uint32_t far_left, uint32_t far_right,
                             BottomRow& above) {
    Lanes<uint32_t> records;
    const uint8_t* row_records = scratch_ + job_.work + row * job_.record_pitch();
    for_lanes([&](int lane) {
      const uint32_t quad = first + lane;
      records[lane] = quad < job_.quad_columns() ? load<uint16_t>(row_records + 2 * quad) : 0;
    });
    if (kForm != BlockForm::general && !any(records)) {
      above = {};
      for_lanes([&](int lane) { store_plain(first + lane, row, {}); });
      return;
    }
    const QuadValues values = read_values(records, sample_lengths(records, above, far_left, far_right));
    above = {values[1], values[3]};
    write(first, row, records, values);
  }

  /// How many MagSgn bits each sample has, a byte for each.
  KERNEL_FN Lanes<uint32_t> sample_lengths(const Lanes<uint32_t>& records, const BottomRow& above,
                                           uint32_t far_left, uint32_t far_right) {
    const Lanes<uint32_t> left = from_left(above.right);
    const Lanes<uint32_t> right = from_right(above.left);
    const uint32_t limit = job_.magnitude_bits + 1U;
    Lanes<uint32_t> lengths;
    for_lanes([&](int lane) {
      const QuadRecord record{records[lane]};
      const uint32_t rho = record.significant();
      // The largest exponent of the four samples above is that of their union.
      const uint32_t neighbours = (lane == 0 ? far_left : left[lane]) | above.left[lane] | above.right[lane] |
                                  (lane == kLanes - 1 ? far_right : right[lane]);
      const bool several = (rho & (rho - 1)) != 0;
      const uint32_t bound = top_bit((several ? neighbours : 0) | 2) + record.exponent_offset();
      too_large_[lane] |= bound > limit ? 1 : 0;
      lengths[lane] = spread(rho) * std::min(bound, limit) - spread(record.top_known());
    });
    return lengths;
  }

  KERNEL_FN QuadValues read_values(const Lanes<uint32_t>& records, const Lanes<uint32_t>& lengths) {
    Lanes<uint32_t> positions;
    for_lanes([&](int lane) { positions[lane] = lengths[lane] * 0x01010101 >> 24; });
    reader_.share(positions);
    QuadValues values;
    for_lanes([&](int lane) {
      const uint32_t top_set = QuadRecord{records[lane]}.top_set();
      uint32_t position = positions[lane];
      uint32_t bits = 0;
      UNROLL
      for (int i = 0; i < 4; ++i) {
        // Samples that fit 16 bits share a read between two.
        if (kForm != BlockForm::plain16 || i % 2 == 0) bits = reader_.at(position);
        const uint32_t length = lengths[lane] >> 8 * i & 31;
        values[i][lane] = (bits & low_bits(length)) | (top_set >> i & 1) << length;
        bits >>= length;
        position += length;
      }
    });
    return values;
  }

  KERNEL_FN Coefficient coefficient(uint32_t value, uint32_t significant) const {
    return {(value | 1) + 2, job_.plane, significant - 2 * (value & 1)};
  }

  KERNEL_FN void write(uint32_t first, uint32_t row, const Lanes<uint32_t>& records,
                       const QuadValues& values) const {
    for_lanes([&](int lane) {
      const uint32_t rho = QuadRecord{records[lane]}.significant();
      std::array<Coefficient, 4> quad;
      UNROLL
      for (int i = 0; i < 4; ++i) quad[i] = coefficient(values[i][lane], rho >> i & 1);
      if constexpr (kForm == BlockForm::general) {
        store_general(first + lane, row, quad);
      } else {
        const uint32_t reversible = job_.target.reversible;
        store_plain(first + lane, row,
                    {quad[0].index(reversible), quad[1].index(reversible), quad[2].index(reversible),
                     quad[3].index(reversible)});
      }
    });
  }

  KERNEL_FN void store_plain(uint32_t column, uint32_t row, const std::array<uint32_t, 4>& indices) const {
    const BlockTarget& target = job_.target;
    constexpr uint32_t kPairBytes = kForm == BlockForm::plain16 ? 4 : 8;
    UNROLL
    for (uint32_t i = 0; i < 2; ++i) {
      const uint32_t y = 2 * row + i;
      if (column >= job_.quad_columns() || y >= target.height) continue;
      uint8_t* address = scratch_ + target.offset + (y * target.pitch + column * kPairBytes);
      if constexpr (kForm == BlockForm::plain16) {
        store(address, join_halves(indices[i], indices[i + 2]));
      } else {
        store(address, Pack<uint32_t, 2>{{indices[i], indices[i + 2]}});
      }
    }
  }

  KERNEL_FN void store_general(uint32_t column, uint32_t row, std::array<Coefficient, 4>& quad) const {
    if (column >= job_.quad_columns()) return;
    if (job_.passes > 1) refine(column, row, quad);
    UNROLL
    for (int i = 0; i < 4; ++i)
      store_coefficient(job_.target, scratch_, 2 * column + i / 2, 2 * row + i % 2, quad[i]);
  }

  /// Adds the bit-plane that SigProp and MagRef decoded.
  KERNEL_FN void refine(uint32_t column, uint32_t row, std::array<Coefficient, 4>& quad) const {
    const uint32_t square = row / 2 * job_.square_columns() + column / 2;
    const auto found = load<SquareRefinement>(scratch_ + job_.work + (job_.record_bytes() + 4 * square));
    UNROLL
    for (uint32_t i = 0; i < 4; ++i) {
      const uint32_t place = 4 * (column % 2 * 2 + i / 2) + row % 2 * 2 + i % 2;
      const uint32_t bit = found.bits >> place & 1;
      Coefficient& value = quad[i];
      if (value.sign == 0) {
        value = {3, value.plane - 1, bit - 2 * (found.signs >> place & 1)};
      } else if (job_.passes > 2) {
        value = {2 * (value.odd + bit) - 1, value.plane - 1, value.sign};
      }
    }
  }

  const HtBlockJob& job_;
  uint8_t* scratch_;
  MagSgnReader& reader_;
  int spans_;
  Lanes<uint32_t> too_large_{};
};

/// A warp for each block.
struct SampleKernel : WarpKernel {
  using Shared = MagSgnReader::Ring;
  static constexpr int kWarpsPerBlock = 2;
  static constexpr int kMinBlocksPerProcessor = 16;

  const HtBlockJob* jobs;
  BlockMemory memory;

  KERNEL_FN void run(uint32_t warp, Shared& ring, const Tables& /*tables*/) const {
    const auto job = load<HtBlockJob>(jobs + warp);
    const CleanupSegment segment(job, memory);
    if (segment.valid() && decode(job, segment, ring)) return;
    sync();
    clear_block(job.target, memory.scratch);
    if (segment.size != 0) memory.status[job.target.frame] = 1;
  }

 private:
  KERNEL_FN bool decode(const HtBlockJob& job, const CleanupSegment& segment, Shared& ring) const {
    for_lanes([&](int lane) {
      prefetch(memory.scratch + job.work + std::min(64U * lane, job.record_bytes() - 1));
    });
    MagSgnReader reader(segment, ring);
    const BlockForm form = form_of(job);
    if (job.quad_columns() > kLanes)
      return SampleDecoder<BlockForm::general, 16>(job, memory.scratch, reader).decode();
    if (form == BlockForm::plain16)
      return SampleDecoder<BlockForm::plain16, 1>(job, memory.scratch, reader).decode();
    if (form == BlockForm::plain32)
      return SampleDecoder<BlockForm::plain32, 1>(job, memory.scratch, reader).decode();
    return SampleDecoder<BlockForm::general, 1>(job, memory.scratch, reader).decode();
  }
};

}  // namespace cudaj2k::ht
