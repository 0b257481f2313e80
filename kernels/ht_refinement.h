// The HT SigProp and MagRef passes (T.814, 7.4 and 7.5). They depend on which samples the cleanup pass
// found significant but not on their values, so they run before MagSgn, which then writes each sample once.
#pragma once

#include "kernels/block_job.h"
#include "kernels/ht_readers.h"
#include "kernels/ht_sig_prop.h"
#include "kernels/ht_tables.h"

namespace cudaj2k::ht {

/// What both passes found in a square.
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

  KERNEL_FN void decode() { SigPropScan(job_.target.width, job_.target.height, job_.causal).run(*this); }

  KERNEL_FN uint32_t significant(uint32_t column, uint32_t row) const {
    return cleanup_half(column, row, 0) | cleanup_half(column, row, 1);
  }

  KERNEL_FN uint32_t code(const Square& square) {
    const uint32_t bits = sig_prop_.peek();
    uint32_t used = 0;
    const uint32_t found = square.propagate([&](uint32_t /*sample*/) { return (bits >> used++ & 1) != 0; });
    sig_prop_.skip(used);
    SquareRefinement refinement{static_cast<uint16_t>(found), deposit(sig_prop_, found)};
    if (job_.passes > 2) refinement.bits |= deposit(mag_ref_, square.significant);
    store(result(square.column, square.row), refinement);
    return found;
  }

 private:
  static KERNEL_FN const uint8_t* segment(const HtBlockJob& job, const BlockMemory& memory) {
    return (job.gathered ? memory.gathered : memory.input) + job.refinement;
  }

  /// The cleanup pass's significance in the upper (0) or lower (1) half of a square.
  KERNEL_FN uint32_t cleanup_half(uint32_t column, uint32_t row, uint32_t half) const {
    const uint32_t quad_row = 2 * row + half;
    if (quad_row >= job_.quad_rows()) return 0;
    const auto pair = load<uint32_t>(work_ + (quad_row * job_.record_pitch() + column * 4));
    const uint32_t rho = QuadRecord{pair}.significant() | QuadRecord{pair >> 16}.significant() << 8;
    return ((rho & 0x0303) | (rho & 0x0C0C) << 2) << 2 * half;  // From two bits a column to four.
  }

  KERNEL_FN SquareRefinement* result(uint32_t column, uint32_t row) const {
    return reinterpret_cast<SquareRefinement*>(work_ + job_.record_bytes()) +
           (row * job_.square_columns() + column);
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
};

/// A lane for each block.
struct RefinementKernel : WarpKernel {
  static constexpr int kWarpsPerBlock = 1;

  const HtBlockJob* jobs;
  const uint32_t* refined;  ///< The jobs that have more than one pass.
  uint32_t refined_count;
  BlockMemory memory;

  KERNEL_FN void run(uint32_t warp, Shared& /*shared*/, const Tables& /*tables*/) const {
    for_items(warp, refined_count, [&](uint32_t index) {
      const auto job = load<HtBlockJob>(jobs + refined[index]);
      if (CleanupSegment(job, memory).valid()) RefinementDecoder(job, memory).decode();
    });
  }
};

}  // namespace cudaj2k::ht
