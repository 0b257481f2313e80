// The MQ arithmetic decoder (T.800, C.3), and the raw bits that bypass it (D.6).
#pragma once

#include "kernels/intrinsics.h"
#include "kernels/mq_tables.h"

namespace cudaj2k::mq {

/// Each lane has a column, so that lanes never meet in a bank of shared memory.
using ContextStates = std::array<std::array<State, kLanes>, kContextCount>;

class Decoder {
 public:
  KERNEL_FN Decoder(const Tables& tables, ContextStates& contexts, int lane)
      : tables_(tables), contexts_(contexts), lane_(lane) {
    reset_contexts();
  }

  KERNEL_FN void reset_contexts() {
    for (int i = 0; i < kContextCount; ++i) contexts_[i][lane_] = tables_.states[initial_state(i)];
  }

  /// Starts on a codeword segment.
  KERNEL_FN void start(const uint8_t* data, int size) {
    lead_ = static_cast<int>(reinterpret_cast<uintptr_t>(data) & 3);
    words_ = data - lead_;
    end_ = lead_ + size;
    position_ = 0;
    next_ = load<uint32_t>(words_);
    after_ff_ = false;
    interval_ = 1U << 31;
    code_ = 0;
    spare_bits_ = -15;  // The first 15 bits go into the top 16, below a zero (C.3.5).
  }

  /// Written without branches but for the refill, since lanes would all take different ones.
  KERNEL_FN uint32_t decide(uint32_t context) {
    State& slot = contexts_[context][lane_];
    const State state = slot;
    top_up();
    const uint32_t probability = state.probability();
    const uint32_t rest = interval_ - probability;
    const bool lower = static_cast<uint32_t>(code_ >> 32) < probability;
    const bool unlikely = lower != (rest < probability);  // The conditional exchange.
    const uint32_t interval = lower ? probability : rest;
    const int shift = 31 - top_bit(interval);
    const State next = tables_.states[state.next(unlikely)];
    if (shift != 0) slot = next;
    interval_ = interval << shift;
    code_ = (code_ - (uint64_t{lower ? 0 : probability} << 32)) << shift;
    spare_bits_ -= shift;
    return state.likely_symbol() ^ (unlikely ? 1 : 0);
  }

  KERNEL_FN uint32_t uniform_bits(int count) {
    uint32_t value = 0;
    NO_UNROLL
    for (int i = 0; i < count; ++i) value = value << 1 | decide(kUniformContext);
    return value;
  }

  /// Whether the code register has taken in the segment's last byte.
  KERNEL_FN bool at_end() const { return position_ >= end_; }

  KERNEL_FN uint32_t raw_bit() {
    top_up();
    code_ <<= 1;
    --spare_bits_;
    return static_cast<uint32_t>(code_ >> 63);
  }

 private:
  /// A renormalisation takes up to 15 bits.
  KERNEL_FN void top_up() {
    while (spare_bits_ < 15) [[unlikely]] {
      refill();
    }
  }

  /// Adds an aligned word's bytes below the code register's 16 bits.
  KERNEL_FN void refill() {
    const uint32_t word = next_;
    const int at = position_;
    position_ += 4;
    if (position_ < end_) next_ = load<uint32_t>(words_ + position_);
    if (at >= lead_ && position_ <= end_ && !after_ff_ && bytes_of_ff(word) == 0) [[likely]] {
      spare_bits_ += 32;
      code_ += uint64_t{swap_bytes(word)} << (48 - spare_bits_);
      return;
    }
    NO_UNROLL
    for (int i = std::max(at, lead_); i < position_; ++i) add_byte(word >> 8 * (i - at) & 255, i);
  }

  /// The byte after 0xFF overlaps it by a bit, for the carry. A marker ends the segment, and ones follow the
  /// end.
  KERNEL_FN void add_byte(uint32_t byte, int at) {
    if (after_ff_ && byte > 0x8F) end_ = std::min(end_, at);
    const bool inside = at < end_;
    spare_bits_ += inside && after_ff_ ? 7 : 8;
    code_ += uint64_t{inside ? byte : 0xFF} << (48 - spare_bits_);
    after_ff_ = inside && byte == 0xFF;
  }

  const Tables& tables_;
  ContextStates& contexts_;
  int lane_;
  uint32_t interval_ = 0;  ///< A, at the top.
  uint64_t code_ = 0;      ///< C, at the top.
  int spare_bits_ = 0;     ///< Those of code_ below the top 16.
  const uint8_t* words_ = nullptr;
  int lead_ = 0;  ///< These three count bytes from words_.
  int position_ = 0;
  int end_ = 0;
  uint32_t next_ = 0;
  bool after_ff_ = false;
};

}  // namespace cudaj2k::mq
