// Big-endian writing, of boxes and marker segments.
#pragma once

#include <string_view>
#include <vector>

#include "cuda/codestream/bytes.h"

namespace cudaj2k {

class ByteWriter {
 public:
  ByteWriter& number(uint64_t value, int bytes) {
    while (bytes-- > 0) bytes_.push_back(static_cast<uint8_t>(value >> 8 * bytes));
    return *this;
  }

  ByteWriter& text(std::string_view letters) {
    for (const char letter : letters) bytes_.push_back(letter);
    return *this;
  }

  ByteWriter& box_header(std::string_view type, size_t content_bytes) {
    return number(content_bytes + 8, 4).text(type);
  }

  ByteWriter& box(std::string_view type, const ByteWriter& content) {
    return box_header(type, content.bytes_.size()).bytes(content.bytes_);
  }

  ByteWriter& bytes(Bytes more) {
    bytes_.append_range(more);
    return *this;
  }

  ByteWriter& segment(uint16_t marker, const ByteWriter& content) {
    return number(marker, 2).number(content.bytes_.size() + 2, 2).bytes(content.bytes_);
  }

  bool operator==(const ByteWriter&) const = default;

  std::vector<uint8_t> take() { return std::move(bytes_); }

 private:
  std::vector<uint8_t> bytes_;
};

}  // namespace cudaj2k
