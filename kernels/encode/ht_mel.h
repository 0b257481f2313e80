// Ends a block's cleanup segment: codes MEL's symbols as runs (T.814, 7.3.3), joins MEL and VLC, and says how
// long they are. Each run depends on the one before, so a block takes one thread.
#pragma once

#include "kernels/encode/jobs.h"
#include "kernels/encode/stuffing.h"
#include "kernels/ht_tables.h"

namespace cudaj2k::encode {

class MelEncoder {
 public:
  KERNEL_FN explicit MelEncoder(uint8_t* start) : writer_(start) {}

  KERNEL_FN SerialWriter<TopBitFirst>& encode(const uint8_t* symbols, uint32_t count) {
    uint32_t position = 0;
    auto word = load<uint32_t>(symbols);
    // One loop, each turn of which writes a code or takes a word, keeps the lanes of a warp together.
    for (uint32_t next_word = 32; position < count;) {
      const uint32_t exponent = ht::mel_exponent(state_);
      const uint32_t zeros = (word != 0 ? next_word - 32 + lowest_bit(word) : next_word) - position;
      // The zeros after the last 1 are sent as whole runs, as a decoder never asks for the excess.
      if (zeros >> exponent != 0 || (word == 0 && next_word >= count)) {
        writer_.put(1, 1);
        position += 1U << exponent;
        state_ = std::min(state_ + 1, +ht::kLastMelState);
      } else if (word != 0) {
        writer_.put(top_first(zeros, exponent + 1), static_cast<int>(exponent) + 1);
        position += zeros + 1;
        word &= word - 1;
        state_ = std::max(state_ - 1, 0);
      }
      if (word == 0 && next_word < count)
        word = load<uint32_t>(symbols + std::exchange(next_word, next_word + 32) / 8);
    }
    return writer_;
  }

 private:
  SerialWriter<TopBitFirst> writer_;
  int state_ = 0;
};

/// A lane for each block.
struct MelKernel : WarpKernel {
  static constexpr int kWarpsPerBlock = 1;

  EncodeMemory memory;

  KERNEL_FN void run(uint32_t warp, Shared& /*shared*/, const Tables& /*tables*/) const {
    for_items(warp, memory.block_count, [&](uint32_t index) {
      CodedBlock& block = memory.coded[index];
      const auto job = load<BlockJob>(memory.blocks + index);
      if (block.vlc_size != 0 && memory.steps[job.band].scale != 0) finish(job, block);
    });
  }

 private:
  KERNEL_FN void finish(const BlockJob& job, CodedBlock& block) const {
    uint8_t* room = memory.scratch + job.room;
    uint8_t* end = room + job.cleanup_end();
    MelEncoder encoder(room + job.prefix_start() + block.prefix_size);
    SerialWriter<TopBitFirst>& mel = encoder.encode(room, block.symbols);

    // The two streams share the byte where they meet, if their bits allow and the suffix's size is elsewhere.
    uint8_t& last_vlc = *(end - block.vlc_size);
    const uint32_t joined = mel.open_byte() | last_vlc;
    const bool fits = ((joined ^ mel.open_byte()) & mel.open_mask()) == 0 &&
                      ((joined ^ last_vlc) & low_bits(block.last_vlc_bits)) == 0;
    const bool shares = mel.is_open() && fits && joined != 0xFF && block.vlc_size > 2;
    if (shares) last_vlc = joined;
    const uint32_t mel_size = shares ? mel.size() : mel.finish();

    const uint32_t suffix_size = mel_size + block.vlc_size;
    end[-1] = suffix_size >> 4;
    end[-2] = (end[-2] & 0xF0) | (suffix_size & 15);
    block.prefix_size += mel_size;
  }
};

}  // namespace cudaj2k::encode
