// Decodes the chunks, whose starts are known, into dequantised blocks. As in libjpeg, coefficients wrap at 16
// bits, which no real picture reaches.
#pragma once

#include "kernels/jpeg/chunk_reader.h"

namespace cudaj2k::jpeg {

/// A lane for each chunk. It counts DC from the chunk's start, and DcKernel notes what came before.
struct CoefficientKernel : WarpKernel {
  struct Shared : ReaderScratch {
    std::array<std::array<uint32_t, kLanes>, kMostComponents> dc;
  };
  static constexpr int kWarpsPerBlock = 1;

  ScanMemory memory;

  KERNEL_FN void run(uint32_t warp, Shared& shared, const Tables& /*tables*/) const {
    copy_to_shared(shared.scan, memory.scans[memory.chunks[warp * kLanes].scan]);
    for_lanes([&](int lane) {
      const uint32_t index = warp * kLanes + lane;
      for (auto& sums : shared.dc) sums[lane] = 0;
      memory.starts[index] = decode(index, shared, lane);
      for (int c = 0; c < kMostComponents; ++c)
        memory.dc_sums[c * memory.chunk_count + index] = shared.dc[c][lane];
    });
  }

 private:
  /// F.2.2.1
  static KERNEL_FN uint32_t value_of(Symbol symbol, uint32_t bits) {
    const uint32_t rest = shift_up(bits, symbol.code_shift());
    const uint32_t value = top_bits_from(0, rest, symbol.value_shift());
    return static_cast<int32_t>(rest) < 0 ? value : value - low_bits(symbol.value_shift());
  }

  KERNEL_FN BlockSpan decode(uint32_t index, Shared& shared, int lane) const {
    const ScanJob& scan = shared.scan;
    const auto chunk = load<ChunkJob>(memory.chunks + index);
    uint32_t block = chunk.first_block + (memory.counts[index] - memory.counts[chunk.first_chunk]);
    if (block >= chunk.end_block) return {};
    Cursor entry = Cursor::of(memory.entries[index]);
    // The search for starts could not tell blocks with like tables apart. The block's number now does.
    entry.context = block % scan.mcu_blocks * 2 + entry.context % 2;
    const uint32_t first = block + std::min(entry.place, 1U);  // Not one that is under way.

    uint8_t* blocks = memory.blocks + scan.blocks;
    uint32_t all_places = 0;
    const auto write = [&](Symbol symbol, uint32_t bits, const Cursor& at, const ScanJob::Context& context) {
      const uint32_t place = at.place + symbol.advance() - 1;
      const ScanJob::Place target = scan.places[context.component][place % kBlockSamples];
      uint32_t value = value_of(symbol, bits) * target.step;
      if (at.place == 0) value = shared.dc[context.component][lane] += value;
      if (value != 0) {
        store(blocks + (block * kBlockBytes + target.offset), static_cast<uint16_t>(value));
      }
      all_places |= place;
      block += ChunkReader::ends_block(symbol, at) ? 1 : 0;
      return block < chunk.end_block;
    };
    const Cursor exit = ChunkReader(memory, shared, lane).read<Reading::values>(chunk, entry, write);

    Findings& findings = memory.findings[scan.picture];
    // A run went past the end of its block, or a code was invalid (see Symbol::kEndOfBlock).
    if ((all_places & kBlockSamples) != 0) raise_flag(findings.bad_code);
    check_end(chunk, block == chunk.end_block, exit, findings);
    return {first, block + std::min(exit.place, 1U)};
  }

  /// The last block has to end with the interval's bytes.
  static KERNEL_FN void check_end(const ChunkJob& chunk, bool complete, const Cursor& exit,
                                  Findings& findings) {
    const uint32_t end = chunk.start + (exit.bit + 7) / 8;
    if (complete ? end > chunk.interval_end : chunk.end == chunk.interval_end)
      raise_flag(findings.too_few_blocks);
    if (complete && end < chunk.padding_start) raise_flag(findings.spare_bytes);
  }
};

/// A warp for each component of each scan.
struct DcSumKernel : WarpKernel {
  ScanMemory memory;

  KERNEL_FN void run(uint32_t warp, Shared& /*shared*/, const Tables& /*tables*/) const {
    sum_over_chunks(memory.scans[warp / kMostComponents],
                    memory.dc_sums + warp % kMostComponents * memory.chunk_count);
  }
};

/// A warp for each chunk, and a lane for each block that starts in it. Adding to the DCs in place would go
/// through all the blocks' memory again, so that is left to their reader.
struct DcKernel : WarpKernel {
  ScanMemory memory;

  KERNEL_FN void run(uint32_t warp, Shared& /*shared*/, const Tables& /*tables*/) const {
    const auto chunk = load<ChunkJob>(memory.chunks + warp);
    if (chunk.first_chunk == warp) return;
    const ScanJob& scan = memory.scans[chunk.scan];
    const BlockSpan span = memory.starts[warp];
    for_lanes([&](int lane) {
      for (uint32_t block = span.first + lane; block < span.end; block += kLanes) {
        const uint32_t* sums =
            memory.dc_sums + scan.contexts[block % scan.mcu_blocks * 2].component * memory.chunk_count;
        store(memory.dc_bases + scan.blocks / kBlockBytes + block,
              static_cast<uint16_t>(sums[warp] - sums[chunk.first_chunk]));
      }
    });
  }
};

}  // namespace cudaj2k::jpeg
