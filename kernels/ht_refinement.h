// The HT SigProp and MagRef passes (T.814, 7.4 and 7.5). They depend on which samples the cleanup pass
// found significant but not on their values, so they run before MagSgn, which then writes each sample once.
#pragma once

#include "kernels/block_job.h"
#include "kernels/ht_readers.h"
#include "kernels/ht_tables.h"

namespace cudaj2k::ht {

/// What both passes found in a square of 4 by 4 samples. Masks of a square have bit 4 * column + row.
struct SquareRefinement {
  uint16_t bits;   ///< The next bit of each sample's magnitude.
  uint16_t signs;  ///< Of the samples that this bit makes significant.
};

class RefinementDecoder {
 public:
  KERNEL_FN RefinementDecoder(const HtBlockJob& job, const BlockMemory& memory)
      : job_(job),
        work_(memory.work + job.work),
        sig_prop_(segment(job, memory), job.refinement_size),
        mag_ref_(segment(job, memory), job.refinement_size, 0) {}

  KERNEL_FN void decode() {
    for (uint32_t row = 0; row < job_.square_rows(); ++row) decode_stripe(row);
  }

 private:
  static constexpr uint32_t kTopRow = 0x11111111;
  static constexpr uint32_t kBottomRow = kTopRow << 3;

  static KERNEL_FN const uint8_t* segment(const HtBlockJob& job, const BlockMemory& memory) {
    return (job.gathered ? memory.gathered : memory.input) + job.refinement;
  }

  /// Adds the samples above and below those of a mask.
  static KERNEL_FN uint32_t grow_vertically(uint32_t mask) {
    return mask | (mask & ~kBottomRow) << 1 | (mask & ~kTopRow) >> 1;
  }

  /// The cleanup pass's significance in the upper (0) or lower (1) half of a square.
  KERNEL_FN uint32_t cleanup_half(uint32_t column, uint32_t row, uint32_t half) const {
    const uint32_t quad_row = 2 * row + half;
    if (column >= job_.square_columns() || quad_row >= job_.quad_rows()) return 0;
    const auto pair = load<uint32_t>(work_ + (quad_row * job_.record_pitch() + column * 4));
    const uint32_t rho = QuadRecord{pair}.significant() | QuadRecord{pair >> 16}.significant() << 8;
    return ((rho & 0x0303) | (rho & 0x0C0C) << 2) << 2 * half;
  }

  KERNEL_FN SquareRefinement* result(uint32_t column, uint32_t row) const {
    return reinterpret_cast<SquareRefinement*>(work_ + job_.record_bytes()) +
           (row * job_.square_columns() + column);
  }

  /// The samples of a square that lie inside the block.
  KERNEL_FN uint32_t inside(uint32_t column, uint32_t row) const {
    const uint32_t columns = std::min(job_.target.width - 4 * column, 4U);
    const uint32_t rows = std::min(job_.target.height - 4 * row, 4U);
    return kTopRow * low_bits(rows) & low_bits(4 * columns);
  }

  /// What is known of a square before its turn.
  struct Square {
    uint32_t significant;
    uint32_t touched;  ///< Samples that are significant or have such a neighbour in their own column.
  };

  KERNEL_FN Square look_ahead(uint32_t column, uint32_t row) const {
    const uint32_t significant = cleanup_half(column, row, 0) | cleanup_half(column, row, 1);
    const uint32_t above = row > 0 && column < job_.square_columns() ? stripe_above_[column] : 0;
    const uint32_t below = job_.causal ? 0 : cleanup_half(column, row + 1, 0);
    return {significant, grow_vertically(significant) | (above & kBottomRow) >> 3 | (below & kTopRow) << 3};
  }

  KERNEL_FN void decode_stripe(uint32_t row) {
    uint32_t touched_left = 0;
    Square next = look_ahead(0, row);
    for (uint32_t column = 0; column < job_.square_columns(); ++column) {
      const Square square = next;
      next = look_ahead(column + 1, row);
      const uint32_t near = touched_left >> 12 | square.touched | square.touched << 4 | square.touched >> 4 |
                            next.touched << 12;
      SquareRefinement found = propagate(near, inside(column, row) & ~square.significant);
      touched_left = square.touched | grow_vertically(found.bits);
      stripe_above_[column] = static_cast<uint16_t>(square.significant | found.bits);
      if (job_.passes > 2) found.bits |= deposit(mag_ref_, square.significant);
      store(result(column, row), found);
    }
  }

  /// SigProp: a bit for each `open` sample with a significant neighbour, then the signs of those set.
  KERNEL_FN SquareRefinement propagate(uint32_t near, uint32_t open) {
    const uint32_t bits = sig_prop_.peek();
    uint32_t used = 0;
    uint32_t found = 0;
    while ((near & open) != 0) {
      const uint32_t sample = near & open & -(near & open);
      open &= -sample << 1;
      if ((bits >> used++ & 1) != 0) {
        found |= sample;
        near |= grow_vertically(sample) * 0x11;
      }
    }
    sig_prop_.skip(used);
    return {static_cast<uint16_t>(found), deposit(sig_prop_, found)};
  }

  /// Reads a bit for each sample of `mask`, in scan order.
  template <class Reader>
  static KERNEL_FN uint16_t deposit(Reader& reader, uint32_t mask) {
    uint32_t bits = reader.peek();
    reader.skip(count_ones(mask));
    uint32_t result = 0;
    for (; mask != 0; mask &= mask - 1, bits >>= 1) result |= (mask & -mask) * (bits & 1);
    return static_cast<uint16_t>(result);
  }

  const HtBlockJob& job_;
  uint8_t* work_;
  ForwardReader sig_prop_;
  BackwardReader mag_ref_;
  std::array<uint16_t, 1024 / 4> stripe_above_;  ///< Significance after SigProp.
};

/// A lane for each block.
struct RefinementKernel : WarpKernel {
  static constexpr int kWarpsPerBlock = 1;

  const HtBlockJob* jobs;
  const uint32_t* refined;  ///< The jobs that have more than one pass.
  uint32_t refined_count;
  BlockMemory memory;

  KERNEL_FN void run(uint32_t warp, Shared& /*shared*/, const Tables& /*tables*/) const {
    for_lanes([&](int lane) {
      const uint32_t index = warp * kLanes + lane;
      if (index >= refined_count) return;
      const auto job = load<HtBlockJob>(jobs + refined[index]);
      if (CleanupSegment(job, memory).valid()) RefinementDecoder(job, memory).decode();
    });
  }
};

}  // namespace cudaj2k::ht
