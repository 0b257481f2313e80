// Codes a block's last bit-plane in the HT SigProp and MagRef passes (T.814, 7.4 and 7.5), which gives layers
// more places to cut it. SigProp cannot reach a sample with no significant neighbour. A block that has one is
// left to the cleanup pass alone, so that layers never change the final picture. A Part 1 block that ended in
// one of these passes has none, as Part 1 reaches the same samples.
#pragma once

#include "kernels/encode/quad_reader.h"
#include "kernels/encode/stuffing.h"
#include "kernels/ht_sig_prop.h"

namespace cudaj2k::encode {

/// The masks of a square of 4 by 4 samples.
struct alignas(8) SquareBits {
  uint16_t significant;  ///< Above the last bit-plane.
  uint16_t last_bits;
  uint16_t signs;
};

/// Leaves each square's masks in the block's room, where MagSgn will go. A warp for each block.
struct SquareKernel : WarpKernel {
  EncodeMemory memory;

  KERNEL_FN void run(uint32_t warp, Shared& /*shared*/, const Tables& /*tables*/) const {
    const auto job = load<BlockJob>(memory.blocks + warp);
    const uint32_t scale = memory.steps[job.band].scale;
    if (!memory.refines(job)) return;
    const uint32_t columns = job.square_columns();
    Lanes<float> energies{};
    for_lanes([&](int lane) {
      for (uint32_t square = lane; square < columns * job.square_rows(); square += kLanes) {
        const uint32_t x = square % columns * 4;
        const uint32_t y = square / columns * 4;
        const SquareBits bits = job.wide ? read<int32_t>(job, scale, x, y, energies[lane])
                                         : read<int16_t>(job, scale, x, y, energies[lane]);
        store(memory.scratch + job.room + square * sizeof(SquareBits), bits);
      }
    });
    float energy = 0;
    for (int lane = 0; lane < kLanes; ++lane) energy += from_lane(energies, lane);
    once([&] { memory.coded[warp].energy = energy; });
  }

 private:
  template <class Index>
  KERNEL_FN SquareBits read(const BlockJob& job, uint32_t scale, uint32_t x0, uint32_t y0,
                            float& energy) const {
    SquareBits bits{};
    UNROLL
    for (uint32_t i = 0; i < 16; ++i) {
      const uint32_t x = x0 + i / 4;
      const uint32_t y = y0 + i % 4;
      const int32_t index =
          x < job.width && y < job.height
              ? load<Index>(memory.scratch + job.coefficients + (y * job.pitch + x * sizeof(Index)))
              : 0;
      const uint32_t magnitude = rescaled(magnitude_of(index), scale);
      bits.significant |= (magnitude > 1 ? 1 : 0) << i;
      bits.last_bits |= (magnitude & 1) << i;
      bits.signs |= (index < 0 ? 1 : 0) << i;
      energy = multiply_add(static_cast<float>(magnitude), static_cast<float>(magnitude), energy);
    }
    return bits;
  }
};

class RefinementEncoder {
 public:
  KERNEL_FN RefinementEncoder(const BlockJob& job, uint8_t* room)
      : job_(job),
        room_(room),
        sig_prop_(room + job.cleanup_end()),
        mag_ref_(room + job.refinement_end() - 1) {}

  KERNEL_FN void encode(CodedBlock& block) {
    ht::SigPropScan(job_.width, job_.height, job_.causal).run(*this);
    block.sig_prop_size = sig_prop_.finish();
    block.mag_ref_size = job_.passes == 2 ? 0 : mag_ref_.finish();
    block.found = found_;
    block.refined = job_.passes > 1 || (missed_ == 0 && block.mag_ref_size > 0);
    // A SigProp pass that asks about no sample changes none.
    block.refinements = !block.refined ? 0 : block.mag_ref_size > 0 ? 2 : block.sig_prop_size > 0 ? 1 : 0;
  }

  KERNEL_FN uint32_t significant(uint32_t column, uint32_t row) const {
    return bits_of(column, row).significant;
  }

  KERNEL_FN uint32_t code(const ht::Square& square) {
    const SquareBits bits = bits_of(square.column, square.row);
    uint32_t asked = 0;
    const uint32_t found = square.propagate([&](uint32_t sample) {
      asked |= sample;
      return (bits.last_bits & sample) != 0;
    });
    put(sig_prop_, bits.last_bits, asked);
    put(sig_prop_, bits.signs, found);
    put(mag_ref_, bits.last_bits, square.significant);
    found_ += count_ones(found);
    missed_ |= bits.last_bits & square.open & ~found;
    return found;
  }

 private:
  KERNEL_FN SquareBits bits_of(uint32_t column, uint32_t row) const {
    return load<SquareBits>(room_ + (row * job_.square_columns() + column) * sizeof(SquareBits));
  }

  /// Writes the bits of the samples in `mask`, in scan order.
  template <class Writer>
  static KERNEL_FN void put(Writer& writer, uint32_t bits, uint32_t mask) {
    uint32_t gathered = 0;
    int count = 0;
    for (; mask != 0; mask &= mask - 1) gathered |= ((bits & mask & -mask) != 0 ? 1U : 0U) << count++;
    writer.put(gathered, count);
  }

  const BlockJob& job_;
  const uint8_t* room_;
  SerialWriter<Forward> sig_prop_;
  SerialWriter<Backward> mag_ref_;
  uint32_t found_ = 0;
  uint32_t missed_ = 0;  ///< Not 0 if a sample of magnitude 1 was out of SigProp's reach.
};

/// A lane for each block.
struct RefinementKernel : WarpKernel {
  static constexpr int kWarpsPerBlock = 1;

  EncodeMemory memory;

  KERNEL_FN void run(uint32_t warp, Shared& /*shared*/, const Tables& /*tables*/) const {
    for_items(warp, memory.block_count, [&](uint32_t index) {
      const auto job = load<BlockJob>(memory.blocks + index);
      if (memory.refines(job)) RefinementEncoder(job, memory.scratch + job.room).encode(memory.coded[index]);
    });
  }
};

}  // namespace cudaj2k::encode
