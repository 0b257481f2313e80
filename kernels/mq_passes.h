// First half of Part 1 block decoding: codeword segments become bit-planes. Each decision depends on
// the one before, so a block takes one thread; the lanes of a warp keep in step from group to group.
#pragma once

#include "kernels/block_job.h"
#include "kernels/mq_group.h"

namespace cudaj2k::mq {

/// The state of each group between passes. The lanes of a warp interleave theirs, so that accesses coalesce.
class GroupStore {
 public:
  KERNEL_FN GroupStore(uint8_t* first, uint32_t lanes)
      : first_(first), slot_bytes_(lanes * MqBlockJob::kStateSlotBytes) {}

  KERNEL_FN Significance significance(uint32_t group) const { return load<Significance>(slot(2 * group)); }
  KERNEL_FN Magnitudes magnitudes(uint32_t group) const { return load<Magnitudes>(slot(2 * group + 1)); }
  KERNEL_FN void put(uint32_t group, const Significance& value) const { store(slot(2 * group), value); }
  KERNEL_FN void put(uint32_t group, const Magnitudes& value) const { store(slot(2 * group + 1), value); }

 private:
  static_assert(sizeof(Significance) == MqBlockJob::kStateSlotBytes &&
                sizeof(Magnitudes) == MqBlockJob::kStateSlotBytes);

  KERNEL_FN uint8_t* slot(uint32_t index) const { return first_ + index * slot_bytes_; }

  uint8_t* first_;
  uint32_t slot_bytes_;
};

class BlockDecoder {
 public:
  KERNEL_FN BlockDecoder(const MqBlockJob& job, GroupStore groups, Mask* planes, Decoder& decoder,
                         const Tables& tables)
      : job_(job),
        groups_(groups),
        planes_(planes),
        decoder_(decoder),
        group_decoder_(decoder, tables, job.orientation) {}

  /// False if a segmentation symbol is wrong.
  KERNEL_FN bool decode(const uint8_t* data, const MqSegment* segments) {
    for (uint32_t group = 0; group < job_.group_count(); ++group) {
      groups_.put(group, Significance{});
      groups_.put(group, Magnitudes{});
    }
    bool intact = true;
    MqSegment segment{};
    for (uint32_t pass = 0; pass < job_.passes; ++pass, --segment.passes) {
      if (segment.passes == 0) {
        data += segment.size;
        segment = load<MqSegment>(segments++);
        decoder_.start(data, static_cast<int>(segment.size));
      }
      const bool confirmed = decode_pass(static_cast<Pass>(pass % 3), segment.raw);
      // OpenJPEG's rate control may cut a block a few bits short, which spoils just its last symbol.
      intact = intact && (confirmed || (pass + segment.passes >= job_.passes && decoder_.at_end()));
      if (job_.resets_contexts) decoder_.reset_contexts();
    }
    write_rest();
    return intact;
  }

 private:
  KERNEL_FN bool decode_pass(Pass pass, bool raw) {
    constexpr uint32_t kSegmentationSymbol = 0b1010;
    if (pass == Pass::sig_prop) scan<Pass::sig_prop>(raw);
    if (pass == Pass::mag_ref) scan<Pass::mag_ref>(raw);
    if (pass != Pass::cleanup) return true;
    scan<Pass::cleanup>(false);
    planes_ += job_.group_count();
    return !job_.has_segmentation_symbols || decoder_.uniform_bits(4) == kSegmentationSymbol;
  }

  /// A group with the rows above and below it, but not yet the columns beside it.
  KERNEL_FN Significance with_rows(uint32_t stripe, uint32_t column) const {
    if (column >= job_.group_columns()) return {};
    const uint32_t group = stripe * job_.group_columns() + column;
    const Significance own = groups_.significance(group);
    const Significance above =
        stripe > 0 ? groups_.significance(group - job_.group_columns()) : Significance{};
    const bool sees_below = stripe + 1 < job_.stripes() && !job_.causal;
    const Significance below =
        sees_below ? groups_.significance(group + job_.group_columns()) : Significance{};
    const auto join = [](Mask up, Mask middle, Mask down) {
      return (up & kBottomRow) >> 4 | middle | (down & kTopRow) << 4;
    };
    return {join(above.significant, own.significant, below.significant),
            join(above.signs, own.signs, below.signs)};
  }

  /// Fills the border with the last column of the group to the left and the first of that to the right.
  static KERNEL_FN Mask with_columns(Mask left, Mask middle, Mask right) {
    constexpr Mask kColumn = (1 << kColumnBits) - 1;
    return (left >> 8 * kColumnBits & kColumn) | middle | (right & kColumn << kColumnBits) << 8 * kColumnBits;
  }

  template <Pass kPass>
  KERNEL_FN void scan(bool raw) {
    uint32_t group = 0;
    for (uint32_t stripe = 0; stripe < job_.stripes(); ++stripe) {
      const Mask rows = kTopRow * low_bits(std::min(job_.target.height - 4 * stripe, 4U));
      Significance window{};
      Significance right = with_rows(stripe, 0);
      for (uint32_t column = 0; column < job_.group_columns(); ++column, ++group) {
        const Significance middle = right;
        Magnitudes own = groups_.magnitudes(group);
        right = with_rows(stripe, column + 1);
        window = {with_columns(window.significant, middle.significant, right.significant),
                  with_columns(window.signs, middle.signs, right.signs)};
        const uint32_t columns = std::min(job_.target.width - 8 * column, 8U);
        group_decoder_.decode<kPass>(rows & ((Mask{1} << kColumnBits * (columns + 1)) - 1), raw, window, own);

        if (kPass != Pass::mag_ref)
          groups_.put(group, Significance{window.significant & kSamples, window.signs & kSamples});
        if (kPass == Pass::cleanup) store(planes_ + group, own.bits);
        groups_.put(group, Magnitudes{own.refined, kPass == Pass::cleanup ? 0 : own.bits});
      }
    }
  }

  /// The bit-plane that no cleanup pass has finished, if there is one, and then the signs.
  KERNEL_FN void write_rest() const {
    const bool unfinished = job_.passes % 3 != 1;
    for (uint32_t group = 0; group < job_.group_count(); ++group) {
      if (unfinished) store(planes_ + group, groups_.magnitudes(group).bits);
      store(planes_ + (unfinished ? job_.group_count() + group : group), groups_.significance(group).signs);
    }
  }

  const MqBlockJob& job_;
  GroupStore groups_;
  Mask* planes_;  ///< The one being decoded.
  Decoder& decoder_;
  GroupDecoder group_decoder_;
};

/// A lane for each block, in as many lanes as the warp has blocks.
struct PassKernel : WarpKernel {
  using Shared = ContextStates;
  using Tables = mq::Tables;
  static constexpr int kWarpsPerBlock = 4;
  static constexpr int kMinBlocksPerProcessor = 8;

  const MqBlockJob* jobs;
  const uint32_t* order;  ///< Of the jobs, with like ones together.
  const MqWarpJob* warps;
  const MqSegment* segments;
  BlockMemory memory;
  const Tables* tables;

  KERNEL_FN void run(uint32_t warp, Shared& contexts, const Tables& near_tables) const {
    const auto own = load<MqWarpJob>(warps + warp);
    for_lanes([&](int lane) {
      if (static_cast<uint32_t>(lane) >= own.count) return;
      const auto job = load<MqBlockJob>(jobs + order[own.first + lane]);
      const GroupStore groups(memory.work + own.states + lane * MqBlockJob::kStateSlotBytes, own.count);
      Decoder decoder(near_tables, contexts, lane);
      BlockDecoder block(job, groups, reinterpret_cast<Mask*>(memory.work + job.planes), decoder,
                         near_tables);
      if (!block.decode((job.gathered ? memory.gathered : memory.input) + job.data,
                        segments + job.first_segment)) {
        raise_flag(memory.status[job.target.frame]);
      }
    });
  }
};

}  // namespace cudaj2k::mq
