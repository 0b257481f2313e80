// Finds where each chunk's first symbol starts. A Huffman decoder that starts at a wrong place soon falls
// into step with the true one. So every lane starts from a guess, and decodes again from where its left
// neighbour ended until nothing changes.
#pragma once

#include "kernels/jpeg/chunk_reader.h"

namespace cudaj2k::jpeg {

/// The 32 chunks of a warp.
class Group {
 public:
  // NOLINTNEXTLINE(clang-analyzer-optin.cplusplus.UninitializedObject): guess() or recall() comes first
  KERNEL_FN Group(const ScanMemory& memory, uint32_t first_chunk, ReaderScratch& shared)
      : memory_(memory), first_(first_chunk), shared_(shared) {}

  /// The guess is a cursor of 0: that a block starts with the chunk's first bit.
  KERNEL_FN void guess() {
    constexpr uint32_t kNoCursor = ~0U;
    for_lanes([&](int lane) {
      entries_[lane] = kNoCursor;
      exits_[lane] = 0;
    });
  }

  KERNEL_FN void recall() {
    for_lanes([&](int lane) {
      entries_[lane] = memory_.entries[first_ + lane];
      exits_[lane] = memory_.exits[first_ + lane];
    });
  }

  /// `entry` is where the group before ended. Returns where this one does.
  KERNEL_FN uint32_t settle(uint32_t entry) {
    while (follow_neighbours(entry)) continue;
    for_lanes([&](int lane) {
      memory_.entries[first_ + lane] = entries_[lane];
      memory_.exits[first_ + lane] = exits_[lane];
    });
    return from_lane(exits_, kLanes - 1);
  }

 private:
  KERNEL_FN bool follow_neighbours(uint32_t entry) {
    const Lanes<uint32_t> left = from_left(exits_);
    Lanes<uint32_t> changed;
    for_lanes([&](int lane) {
      const auto chunk = load<ChunkJob>(memory_.chunks + first_ + lane);
      const uint32_t wanted = chunk.first_chunk == first_ + lane ? 0 : lane == 0 ? entry : left[lane];
      changed[lane] = std::exchange(entries_[lane], wanted) != wanted ? 1 : 0;
      if (changed[lane] != 0) count_blocks(chunk, lane);
    });
    return any(changed);
  }

  /// Nothing depends on an interval's last chunk, so its exit stays 0, which is where the next one starts.
  KERNEL_FN void count_blocks(const ChunkJob& chunk, int lane) {
    uint32_t blocks = 0;
    const auto count = [&](Symbol symbol, uint32_t /*bits*/, const Cursor& at,
                           const ScanJob::Context& /*context*/) {
      blocks += ChunkReader::ends_block(symbol, at) ? 1 : 0;
      return true;
    };
    if (chunk.end != chunk.interval_end)
      exits_[lane] = ChunkReader(memory_, shared_, lane)
                         .read<Reading::block_ends>(chunk, Cursor::of(entries_[lane]), count)
                         .packed();
    memory_.counts[first_ + lane] = blocks;
  }

  const ScanMemory& memory_;
  uint32_t first_;
  ReaderScratch& shared_;
  Lanes<uint32_t> entries_;
  Lanes<uint32_t> exits_;
};

/// A warp for each group. The first round leaves nearly all groups with the right exit, and the second gives
/// that to the next group.
struct StartKernel : WarpKernel {
  using Shared = ReaderScratch;
  static constexpr int kWarpsPerBlock = 1;

  ScanMemory memory;
  bool first_round;

  KERNEL_FN void run(uint32_t warp, Shared& shared, const Tables& /*tables*/) const {
    const uint32_t first = warp * kLanes;
    const uint32_t entry = first_round || warp == 0 ? 0 : memory.group_exits[warp - 1];
    if (!first_round && entry == 0) return;  // The first round guessed right.
    copy_to_shared(shared.scan, memory.scans[memory.chunks[first].scan]);
    Group group(memory, first, shared);
    first_round ? group.guess() : group.recall();
    const uint32_t exit = group.settle(entry);
    if (first_round) once([&] { memory.group_exits[warp] = exit; });
  }
};

/// A warp for each scan. In a pattern that repeats, a wrong decoder may never fall into step, so this one
/// goes through the groups that still disagree, in order. Then it sums the blocks.
struct MendKernel : WarpKernel {
  using Shared = ReaderScratch;
  static constexpr int kWarpsPerBlock = 1;

  ScanMemory memory;

  KERNEL_FN void run(uint32_t warp, Shared& shared, const Tables& /*tables*/) const {
    copy_to_shared(shared.scan, memory.scans[warp]);
    const uint32_t end = shared.scan.end_chunk;
    for (uint32_t first = shared.scan.first_chunk + kLanes; first < end;) {
      const uint32_t agreeing = count_agreeing(first, end);
      first += agreeing * kLanes;
      if (agreeing == kLanes) continue;
      Group group(memory, first, shared);
      group.recall();
      group.settle(memory.exits[first - 1]);
      first += kLanes;
      sync();
    }
    sum_over_chunks(shared.scan, memory.counts);
  }

 private:
  /// How many of the next 32 groups, from the first, start where the one before ends.
  KERNEL_FN uint32_t count_agreeing(uint32_t first, uint32_t end) const {
    Lanes<uint32_t> places;
    for_lanes([&](int lane) {
      const uint32_t chunk = first + lane * kLanes;
      places[lane] = chunk < end && memory.entries[chunk] != memory.exits[chunk - 1] ? lane : kLanes;
    });
    return minimum(places);
  }
};

}  // namespace cudaj2k::jpeg
