// Bounded big-endian reading.
#pragma once

#include <cstdint>
#include <span>

#include "cuda/codestream/error.h"

namespace cudaj2k {

using Bytes = std::span<const uint8_t>;

class ByteReader {
 public:
  /// `what` names the bytes when they run out.
  ByteReader(Bytes bytes, const char* what) : rest_(bytes), what_(what) {}

  Bytes rest() const { return rest_; }
  size_t left() const { return rest_.size(); }

  Bytes take(size_t count) {
    if (count > left()) throw Error(Fault::damaged, what_, " is cut short");
    const Bytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  uint64_t number(size_t bytes) {
    uint64_t value = 0;
    for (const uint8_t byte : take(bytes)) value = value << 8 | byte;
    return value;
  }

  uint8_t u8() { return static_cast<uint8_t>(number(1)); }
  uint16_t u16() { return static_cast<uint16_t>(number(2)); }
  uint32_t u32() { return static_cast<uint32_t>(number(4)); }

  bool at(uint16_t marker) const { return left() >= 2 && (rest_[0] << 8 | rest_[1]) == marker; }

 private:
  Bytes rest_;
  const char* what_;
};

}  // namespace cudaj2k
