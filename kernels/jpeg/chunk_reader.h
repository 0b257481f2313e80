// Takes one lane through the symbols of a chunk.
#pragma once

#include "kernels/jpeg/jobs.h"

namespace cudaj2k::jpeg {

struct ReaderScratch {
  ScanJob scan;
  std::array<uint32_t, (ChunkJob::kWindow / 4 + 1) * kLanes> window;  ///< A column for each lane.
};

enum class Reading : uint8_t {
  values,
  /// Only where blocks end. It takes runs of symbols as one, and does not tell blocks with like tables apart.
  block_ends,
};

/// All lanes refill their windows at once, so that the loop over symbols never waits for device memory.
class ChunkReader {
 public:
  KERNEL_FN ChunkReader(const ScanMemory& memory, ReaderScratch& shared, int lane)
      : bytes_(memory.bytes), symbols_(memory.symbols), scan_(shared.scan), column_(&shared.window[lane]) {}

  /// Calls `visit(symbol, bits, cursor, context)` for each symbol that starts in the chunk, with the 32 bits
  /// and the cursor at its start, until that returns false. Returns the cursor after the last one: counted
  /// from the chunk's end, or if it was stopped, from its start.
  template <Reading kReading, class Visit>
  KERNEL_FN Cursor read(const ChunkJob& chunk, Cursor at, const Visit& visit) const {
    for (uint32_t start = chunk.start; start < chunk.end; start += ChunkJob::kWindow) {
      fill(start);
      const uint32_t end = 8 * std::min(chunk.end - start, +ChunkJob::kWindow);
      bool more = true;
      while (at.bit < end && more) {
        const ScanJob::Context context = scan_.contexts[at.context];
        const uint32_t bits = peek(at.bit);
        Symbol symbol = look_up(context.table, bits);
        if (kReading == Reading::block_ends && run_fits(symbol, at, end)) symbol = symbol.run();
        more = visit(symbol, bits, at, context);
        const bool ends = ends_block(symbol, at);
        const uint32_t next = kReading == Reading::values ? context.next : context.next_alike;
        at = {at.bit + symbol.bits(), ends ? 0 : at.place + symbol.advance(), ends ? next : at.context | 1};
      }
      if (!more) return {at.bit + 8 * (start - chunk.start), at.place, at.context};
      at.bit -= end;
    }
    return at;
  }

  static KERNEL_FN bool ends_block(Symbol symbol, const Cursor& at) {
    return at.place + symbol.advance() >= kBlockSamples;
  }

 private:
  /// All of its symbols have to start before the end, and in this block.
  static KERNEL_FN bool run_fits(Symbol symbol, const Cursor& at, uint32_t end) {
    return at.bit + Symbol::kFirstBits <= end &&
           at.place + symbol.run().advance() % Symbol::kEndOfBlock < kBlockSamples;
  }

  KERNEL_FN void fill(uint32_t start) const {
    constexpr uint32_t kWords = ChunkJob::kWindow / 4;
    const auto words = load<Pack<uint32_t, kWords>>(bytes_ + start);
    column_[kWords * kLanes] = swap_bytes(load<uint32_t>(bytes_ + start + ChunkJob::kWindow));
    UNROLL
    for (uint32_t i = 0; i < kWords; ++i) column_[i * kLanes] = swap_bytes(words[i]);
  }

  KERNEL_FN uint32_t peek(uint32_t bit) const {
    const uint32_t* word = column_ + bit / 32 * kLanes;
    return top_bits_from(word[0], word[kLanes], bit);
  }

  KERNEL_FN Symbol look_up(uint32_t table, uint32_t bits) const {
    const auto first = load<Symbol>(symbols_ + (table + (bits >> (32 - Symbol::kFirstBits))));
    if (first.bits() != 0) return first;
    return load<Symbol>(symbols_ + (table + first.page_start() + (bits >> 16) % Symbol::kPage));
  }

  const uint8_t* bytes_;
  const Symbol* symbols_;
  const ScanJob& scan_;
  uint32_t* column_;
};

/// Replaces each of a scan's values, one for each chunk, by the sum of those before it. For a whole warp.
KERNEL_FN void sum_over_chunks(const ScanJob& scan, uint32_t* values) {
  // Each turn waits for device memory, so a lane takes many. Their count divides a scan's, as kLanes does.
  constexpr uint32_t kShare = 16;
  using Share = Pack<uint32_t, kShare>;
  uint32_t before = 0;
  for (uint32_t first = scan.first_chunk, end = scan.end_chunk; first < end; first += kShare * kLanes) {
    Lanes<Share> shares;
    Lanes<uint32_t> sums;
    for_lanes([&](int lane) {
      const uint32_t own = first + kShare * lane;
      shares[lane] = own < end ? load<Share>(values + own) : Share{};
      sums[lane] = 0;
      UNROLL
      for (uint32_t& value : shares[lane]) sums[lane] += std::exchange(value, sums[lane]);
    });
    const uint32_t total = exclusive_scan(sums);
    for_lanes([&](int lane) {
      const uint32_t own = first + kShare * lane;
      UNROLL
      for (uint32_t& value : shares[lane]) value += before + sums[lane];
      if (own < end) store(values + own, shares[lane]);
    });
    before += total;
  }
}

}  // namespace cudaj2k::jpeg
