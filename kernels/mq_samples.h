// Second half of Part 1 block decoding: bit-planes become coefficients. A warp takes a block and a lane a
// column.
#pragma once

#include "kernels/coefficients.h"
#include "kernels/mq_group.h"

namespace cudaj2k::mq {

struct SampleKernel : WarpKernel {
  static constexpr int kWarpsPerBlock = 2;

  const MqBlockJob* jobs;
  BlockMemory memory;

  KERNEL_FN void run(uint32_t warp, Shared& /*shared*/, const Tables& /*tables*/) const {
    const auto job = load<MqBlockJob>(jobs + warp);
    // With the storage known at compile time, and no region of interest, a store takes few instructions.
    BlockTarget plain = job.target;
    plain.storage = Storage::index16;
    plain.roi_shift = 0;
    if (job.target.storage == plain.storage && job.target.roi_shift == 0) {
      write_block(job, plain);
    } else {
      write_block(job, job.target);
    }
  }

 private:
  KERNEL_FN void write_block(const MqBlockJob& job, const BlockTarget& target) const {
    for (uint32_t stripe = 0; stripe < job.stripes(); ++stripe) {
      for_lanes([&](int lane) {
        for (uint32_t x = lane; x < target.width; x += kLanes) write_column(job, target, stripe, x);
      });
    }
  }

  KERNEL_FN void write_column(const MqBlockJob& job, const BlockTarget& target, uint32_t stripe,
                              uint32_t x) const {
    const Mask* masks =
        reinterpret_cast<const Mask*>(memory.work + job.planes) + (stripe * job.group_columns() + x / 8);
    const auto column_in = [&](uint32_t plane) {
      return static_cast<uint32_t>(load<Mask>(masks + plane * job.group_count()) >>
                                   (kFirstSample + x % 8 * kColumnBits)) &
             15;
    };
    const uint32_t signs = column_in(job.plane_count());
    std::array<uint32_t, 4> magnitudes{};
    // Eight planes at a time gather in a byte for each row.
    for (uint32_t first = 0; first < job.plane_count(); first += 8) {
      const uint32_t count = std::min(job.plane_count() - first, 8U);
      uint32_t bytes = 0;
      for (uint32_t i = 0; i < count; ++i) bytes = 2 * bytes + spread(column_in(first + i));
      UNROLL
      for (int row = 0; row < 4; ++row) magnitudes[row] = magnitudes[row] << count | (bytes >> 8 * row & 255);
    }
    UNROLL
    for (uint32_t row = 0; row < 4; ++row) {
      store_coefficient(target, memory.scratch, x, 4 * stripe + row,
                        coefficient(job, magnitudes[row], signs >> row & 1));
    }
  }

  static KERNEL_FN Coefficient coefficient(const MqBlockJob& job, uint32_t magnitude, uint32_t negative) {
    // After a last SigProp pass, the samples that were significant before it lack the last bit-plane.
    const uint32_t lacking = job.passes % 3 == 2 && magnitude > 1 ? 1 : 0;
    return {(magnitude >> lacking) * 2 + 1, job.plane + lacking, magnitude == 0 ? 0 : 1 - 2 * negative};
  }
};

}  // namespace cudaj2k::mq
