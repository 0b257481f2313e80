// Second half of the HT cleanup pass: quad records and MagSgn bits become coefficients (T.814, 7.3.7
// and 7.3.8). A warp takes a block and a lane a quad; a prefix sum tells each lane where its bits are.
#pragma once

#include "kernels/coefficients.h"
#include "kernels/ht_magsgn_reader.h"
#include "kernels/ht_record_reader.h"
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
  KERNEL_FN SampleDecoder(const HtBlockJob& job, const BlockMemory& memory, RecordReader& records,
                          MagSgnReader& reader)
      : job_(job),
        scratch_(memory.scratch),
        work_(memory.work + job.work),
        destination_(scratch_ + job.target.offset),
        records_(records),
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
    Lanes<uint32_t> too_large;
    for_lanes([&](int lane) { too_large[lane] = largest_bound_[lane] > exponent_limit() ? 1 : 0; });
    return !any(too_large) && !reader_.overran();
  }

 private:
  /// MagSgn values, 2 * (magnitude - 1) + sign, of each quad's four samples.
  using QuadValues = std::array<Lanes<uint32_t>, 4>;

  /// Two stored coefficients, side by side.
  using Pair = std::conditional_t<kForm == BlockForm::plain16, uint32_t, Pack<uint32_t, 2>>;

  struct BottomRow {
    Lanes<uint32_t> left;
    Lanes<uint32_t> right;
  };

  KERNEL_FN uint32_t exponent_limit() const { return job_.magnitude_bits + 1U; }

  /// `far_left` and `far_right` lie just beyond the ends of `above`, which is then set for the next row.
  KERNEL_FN void decode_span(uint32_t first, uint32_t row, uint32_t far_left, uint32_t far_right,
                             BottomRow& above) {
    const Lanes<uint32_t> records = records_.read(row * job_.record_pitch() + 2 * first,
                                                  std::min<uint32_t>(job_.quad_columns() - first, kLanes));
    if (kForm != BlockForm::general && !any(records)) {
      above = {};
      for_lanes([&](int lane) { store_rows(first + lane, row, {}); });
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

    Lanes<uint32_t> lengths;
    for_lanes([&](int lane) {
      const QuadRecord record{records[lane]};
      const uint32_t rho = record.significant();
      // The largest exponent of the four samples above is that of their union. One less, and at least 1, is
      // the predictor kappa.
      const uint32_t neighbours = (lane == 0 ? far_left : left[lane]) | above.left[lane] | above.right[lane] |
                                  (lane == kLanes - 1 ? far_right : right[lane]);
      const bool several = (rho & (rho - 1)) != 0;
      const uint32_t bound = top_bit((several ? neighbours : 0) | 2) + record.exponent_offset();
      largest_bound_[lane] = std::max(largest_bound_[lane], bound);
      lengths[lane] = spread(rho) * std::min(bound, exponent_limit()) - spread(record.top_known());
    });
    return lengths;
  }

  KERNEL_FN QuadValues read_values(const Lanes<uint32_t>& records, const Lanes<uint32_t>& lengths) {
    Lanes<uint32_t> positions;
    for_lanes([&](int lane) { positions[lane] = sum_bytes(lengths[lane]); });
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
        const uint32_t length = lengths[lane] >> 8 * i;  // In the low byte, which is all that shifts look at.
        values[i][lane] = (bits & low_bits(length)) | shift_up(top_set >> i & 1, length);
        bits = shift_down(bits, length);
        position += length & 255;
      }
    });
    return values;
  }

  KERNEL_FN Coefficient coefficient(uint32_t value, uint32_t significant) const {
    return {(value | 1) + 2, job_.plane, significant - 2 * (value & 1)};
  }

  KERNEL_FN void write(uint32_t first, uint32_t row, const Lanes<uint32_t>& records,
                       const QuadValues& values) const {
    const auto sample = [&](int lane, int i) {
      return coefficient(values[i][lane], QuadRecord{records[lane]}.significant() >> i & 1);
    };
    if constexpr (kForm == BlockForm::general) {
      for_lanes([&](int lane) {
        store_general(first + lane, row,
                      {sample(lane, 0), sample(lane, 1), sample(lane, 2), sample(lane, 3)});
      });
    } else {
      std::array<Lanes<Pair>, 2> rows;
      UNROLL
      for (int i = 0; i < 2; ++i) {
        for_lanes([&](int lane) {
          if constexpr (kForm == BlockForm::plain16) {
            const uint32_t significant = spread(QuadRecord{records[lane]}.significant()) >> 8 * i;
            rows[i][lane] = index_pair(join_halves(values[i][lane], values[i + 2][lane]), significant);
          } else {
            rows[i][lane] = {{sample(lane, i).index(job_.target.reversible),
                              sample(lane, i + 2).index(job_.target.reversible)}};
          }
        });
      }
      for_lanes([&](int lane) { store_rows(first + lane, row, {rows[0][lane], rows[1][lane]}); });
    }
  }

  /// coefficient() and its index for two samples at once, one in each half of a word.
  KERNEL_FN uint32_t index_pair(uint32_t values, uint32_t significant) const {
    constexpr uint32_t kOnes = 0x00010001;
    const uint32_t smallest = coefficient(0, 1).index(job_.target.reversible);
    const uint32_t stride = coefficient(2, 1).index(job_.target.reversible) - smallest;
    const uint32_t magnitudes = ((values & ~kOnes) >> 1) * stride + (significant & kOnes) * smallest;
    const uint32_t negative = values & kOnes;
    return (magnitudes ^ negative * 0xFFFF) + negative;
  }

  /// Writes the two rows of a quad.
  KERNEL_FN void store_rows(uint32_t column, uint32_t row, const std::array<Pair, 2>& rows) const {
    const BlockTarget& target = job_.target;
    uint8_t* address = destination_ + 2 * row * target.pitch + static_cast<int>(column * sizeof(Pair));
    const bool inside = column < job_.quad_columns();
    if (inside) store(address, rows[0]);
    if (inside && 2 * row + 1 < target.height) store(address + target.pitch, rows[1]);
  }

  KERNEL_FN void store_general(uint32_t column, uint32_t row, std::array<Coefficient, 4> quad) const {
    if (column >= job_.quad_columns()) return;
    if (job_.passes > 1) refine(column, row, quad);
    UNROLL
    for (int i = 0; i < 4; ++i)
      store_coefficient(job_.target, scratch_, 2 * column + i / 2, 2 * row + i % 2, quad[i]);
  }

  /// Adds the bit-plane that SigProp and MagRef decoded.
  KERNEL_FN void refine(uint32_t column, uint32_t row, std::array<Coefficient, 4>& quad) const {
    const uint32_t square = row / 2 * job_.square_columns() + column / 2;
    const auto found = load<SquareRefinement>(work_ + (job_.record_bytes() + 4 * square));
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
  const uint8_t* work_;
  uint8_t* destination_;
  RecordReader& records_;
  MagSgnReader& reader_;
  int spans_;

  Lanes<uint32_t> largest_bound_{};
};

/// A warp for each block.
struct SampleKernel : WarpKernel {
  struct Shared {
    RecordReader::Ring records;
    MagSgnReader::Ring bits;
  };
  static constexpr int kWarpsPerBlock = 1;
  static constexpr int kMinBlocksPerProcessor = 32;

  const HtBlockJob* jobs;
  BlockMemory memory;

  KERNEL_FN void run(uint32_t warp, Shared& shared, const Tables& /*tables*/) const {
    const auto job = load<HtBlockJob>(jobs + warp);
    RecordReader records(memory.work + job.work, job.cleanup_size == 0 ? 0 : job.record_bytes(),
                         shared.records);
    const CleanupSegment segment(job, memory);
    if (segment.valid() && decode(job, segment, records, shared)) return;
    sync();  // The zeros must come after what other lanes wrote of a broken block.
    clear_block(job.target, memory.scratch);
    if (segment.size != 0) raise_flag(memory.status[job.target.frame]);
  }

 private:
  KERNEL_FN bool decode(const HtBlockJob& job, const CleanupSegment& segment, RecordReader& records,
                        Shared& shared) const {
    constexpr int kMostSpans = HtBlockJob::kMostQuadColumns / kLanes;
    MagSgnReader reader(segment, shared.bits);
    if (job.quad_columns() > kLanes)
      return SampleDecoder<BlockForm::general, kMostSpans>(job, memory, records, reader).decode();
    switch (form_of(job)) {
      case BlockForm::plain16:
        return SampleDecoder<BlockForm::plain16, 1>(job, memory, records, reader).decode();
      case BlockForm::plain32:
        return SampleDecoder<BlockForm::plain32, 1>(job, memory, records, reader).decode();
      default:
        return SampleDecoder<BlockForm::general, 1>(job, memory, records, reader).decode();
    }
  }
};

}  // namespace cudaj2k::ht
