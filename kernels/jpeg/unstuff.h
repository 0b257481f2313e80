// Takes out the zero that follows each 0xFF in coded data (T.81, F.1.2.3).
#pragma once

#include "kernels/jpeg/jobs.h"

namespace cudaj2k::jpeg {

/// A warp for each chunk. Each gets a place of its own, so none needs to know how much the others shrink.
struct UnstuffKernel : WarpKernel {
  ScanMemory memory;
  const uint8_t* input;
  const uint32_t* places;  ///< Of each chunk in the bytes.

  /// The chunk's offsets are into the input, and become offsets into the unstuffed bytes: for each, the lanes
  /// count the bytes that they keep before it. One that lies past the overlap moves to the overlap's end.
  KERNEL_FN void run(uint32_t warp, Shared& /*shared*/, const Tables& /*tables*/) const {
    auto chunk = load<ChunkJob>(memory.chunks + warp);
    const uint32_t end = std::min(chunk.end + ChunkJob::kOverlap, chunk.interval_end);
    const std::array marks = {chunk.end, chunk.interval_end, chunk.padding_start};
    std::array<Lanes<uint32_t>, 3> kept_before{};
    uint32_t place = places[warp];
    for (uint32_t first = chunk.start; first < end; first += 4 * kLanes) {
      Lanes<Four> fours;
      Lanes<uint32_t> offsets;
      for_lanes([&](int lane) {
        const uint32_t at = first + 4 * lane;
        fours[lane] = read(at, end);
        offsets[lane] = count_ones(fours[lane].kept);
        UNROLL
        for (int i = 0; i < 3; ++i)
          kept_before[i][lane] +=
              count_ones(fours[lane].kept & low_bits(std::min(marks[i] - std::min(at, marks[i]), 4U)));
      });
      const uint32_t total = exclusive_scan(offsets);
      for_lanes([&](int lane) { write(fours[lane], memory.bytes + place + offsets[lane]); });
      place += total;
    }
    chunk.start = places[warp];
    chunk.end = chunk.start + sum_lanes(kept_before[0]);
    chunk.interval_end = chunk.start + sum_lanes(kept_before[1]);
    chunk.padding_start = chunk.start + sum_lanes(kept_before[2]);
    once([&] { store(memory.chunks + warp, chunk); });
  }

 private:
  struct Four {
    std::array<uint8_t, 4> bytes;
    uint32_t kept;  ///< A bit for each.
  };

  KERNEL_FN Four read(uint32_t at, uint32_t end) const {
    Four four{};
    uint8_t before = at < end ? load<uint8_t>(input + at - 1) : 0;
    UNROLL
    for (uint32_t i = 0; i < 4; ++i) {
      four.bytes[i] = at + i < end ? load<uint8_t>(input + at + i) : 0;
      four.kept |= (at + i < end && before != 0xFF ? 1 : 0) << i;
      before = four.bytes[i];
    }
    return four;
  }

  static KERNEL_FN void write(const Four& four, uint8_t* to) {
    UNROLL
    for (int i = 0; i < 4; ++i) {
      if ((four.kept >> i & 1) != 0) store(to++, four.bytes[i]);
    }
  }
};

}  // namespace cudaj2k::jpeg
