// Changes to codestreams, of the kinds that wrappers, odd encoders and accidents make.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "cuda/codestream/markers.h"
#include "tests/support/system.h"

namespace cudaj2k::test {

inline Data join(std::initializer_list<Data> pieces) {
  Data whole;
  for (const Data& piece : pieces) whole.append_range(piece);
  return whole;
}

inline Data big_endian(uint64_t value, size_t bytes) {
  Data data(bytes);
  for (size_t i = 0; i < bytes; ++i) data[i] = static_cast<uint8_t>(value >> 8 * (bytes - 1 - i));
  return data;
}

inline Data slice(const Data& data, size_t from, size_t to) { return {data.data() + from, data.data() + to}; }

inline Data overwritten(Data data, size_t at, const Data& with) {
  std::ranges::copy(with, &data.at(at));
  return data;
}

/// The first place of a marker's two bytes from `from` on, or the size.
inline size_t find_marker(const Data& data, uint16_t marker, size_t from = 0) {
  return from + (std::ranges::search(std::span(data).subspan(from), big_endian(marker, 2)).begin() -
                 std::span(data).subspan(from).begin());
}

inline Data segment(uint16_t marker, const Data& content) {
  return join({big_endian(marker, 2), big_endian(content.size() + 2, 2), content});
}

inline Data tile_part(size_t tile, const Data& header, const Data& body) {
  return join(
      {segment(kSot, join({big_endian(tile, 2), big_endian(header.size() + body.size() + 14, 4), {0, 0}})),
       header, big_endian(kSod, 2), body});
}

inline Data box(std::string_view type, const Data& content) {
  return join({big_endian(content.size() + 8, 4), Data(type.begin(), type.end()), content});
}

inline Data colour_box(uint32_t enumerated) {
  return box("colr", join({{1, 0, 0}, big_endian(enumerated, 4)}));
}

/// A JPH file whose header box holds `header`.
inline Data in_boxes(const Data& codestream, const Data& header) {
  return join({box("jP  ", {0x0D, 0x0A, 0x87, 0x0A}),
               box("ftyp", {'j', 'p', 'h', ' ', 0, 0, 0, 0, 'j', 'p', 'h', ' '}), box("jp2h", header),
               box("jp2c", codestream)});
}

// Places in SIZ and SOT.
inline constexpr size_t kRsiz = 6;
inline constexpr size_t kXsiz = 8;
inline constexpr size_t kXtsiz = 24;
inline constexpr size_t kSsiz = 42;
inline constexpr size_t kPsot = 6;

/// Claims another size, in one tile.
inline Data resized(const Data& codestream, uint32_t width, uint32_t height) {
  const Data size = join({big_endian(width, 4), big_endian(height, 4)});
  return overwritten(overwritten(codestream, kXsiz, size), kXtsiz, size);
}

}  // namespace cudaj2k::test
