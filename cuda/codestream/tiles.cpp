#include "cuda/codestream/tiles.h"

#include <algorithm>
#include <utility>

#include "cuda/codestream/totals.h"

namespace cudaj2k {
namespace {

constexpr size_t kSotBytes = 12;

size_t trailing_zeros(Bytes bytes) {
  size_t count = 0;
  while (count < bytes.size() && bytes[bytes.size() - 1 - count] == 0) ++count;
  return count;
}

}  // namespace

size_t packet_bytes(Bytes data) {
  constexpr size_t kSopBytes = 6;  // Its count may be anything.
  for (auto at = data.begin(); (at = std::find(at, data.end(), 0xFF)) != data.end();) {
    const ByteReader in({at, data.end()}, "");
    const size_t harmless = in.at(kSop) ? kSopBytes : 2;
    if (in.left() < harmless || in.at(kEoc)) return at - data.begin();
    at += static_cast<ptrdiff_t>(in.at(kSop) ? kSopBytes : 1);
  }
  return data.size();
}

std::string TileIndex::scan(Header& header, const Rect& wanted) {
  parts_.clear();
  has_own_parameters_ = has_own_volumes_ = false;
  main_packed_headers_.clear();
  header.packed_headers.append_to(main_packed_headers_);
  std::string damage;
  if (!jump_by_lengths(header, wanted)) damage = walk(header);
  std::ranges::sort(parts_, {}, [](const Part& part) { return std::pair(part.tile, part.header.data()); });
  return damage;
}

/// Goes straight to the wanted tile-parts, and touches no other. Returns false unless TLM proves right.
bool TileIndex::jump_by_lengths(const Header& header, const Rect& wanted) {
  if (!header.packed_headers.empty() || std::cmp_equal(wanted.count(), header.canvas.tile_count()))
    return false;
  int64_t first_parts = 0;
  try {
    ByteReader rest(header.tile_parts, "TLM");
    for (const auto [tile, length] : header.tile_part_lengths) {
      const Bytes part = rest.take(length);
      if (header.canvas.place_of(tile).clipped(wanted).empty()) continue;
      if (read_part(header, part) != length || parts_.back().tile != tile) return false;
      first_parts += part[kSotBytes - 2] == 0 ? 1 : 0;
    }
    return rest.at(kEoc) && first_parts == wanted.count();
  } catch (const Error&) {
    return false;
  }
}

std::string TileIndex::walk(const Header& header) {
  parts_.clear();
  ByteReader packed(main_packed_headers_, "PPM");

  std::string damage;
  Bytes rest = header.tile_parts;
  const size_t padding = trailing_zeros(rest);
  for (size_t index = 0; rest.size() > padding && !ByteReader(rest, "").at(kEoc); ++index) {
    size_t length = rest.size();
    try {
      const Bytes packed_headers = header.packed_headers.empty() ? Bytes{} : packed.take(packed.u32());
      length = read_part(header, rest);
      parts_.back().packed_headers = packed_headers;
    } catch (const Error& error) {
      if (damage.empty()) damage = error.what();
      // TLM says where the next tile-part starts, so that this one need not take the others with it.
      if (index < header.tile_part_lengths.size())
        length = std::max<size_t>(header.tile_part_lengths[index].length, kSotBytes);
    }
    rest = rest.subspan(std::min(length, rest.size()));
  }
  return damage;
}

/// Returns the length of the tile-part. The count of tile-parts in SOT is ignored: encoders get it wrong.
size_t TileIndex::read_part(const Header& header, Bytes rest) {
  ByteReader sot(rest, "a tile-part header");
  expect(sot.u16() == kSot && sot.u16() == kSotBytes - 2, "a tile-part does not start with SOT");
  const uint16_t tile = sot.u16();
  const size_t length = sot.u32();
  sot.u16();
  expect(tile < header.canvas.tile_count(), "SOT names a tile that does not exist");
  expect(length == 0 || length >= kSotBytes, "a tile-part is shorter than its SOT");

  const Bytes content = sot.rest().first(length == 0 ? sot.left() : std::min(length - kSotBytes, sot.left()));
  ByteReader in(content, "a tile-part header");
  while (in.left() > 0 && !in.at(kSod)) {
    const uint16_t marker = next_segment(in).marker;
    has_own_parameters_ = has_own_parameters_ || marker == kCod || marker == kCoc;
    has_own_volumes_ = has_own_volumes_ || marker == kPoc;
  }
  const Bytes part_header = content.first(content.size() - in.left());
  if (in.left() > 0) in.u16();
  const Bytes body = length == 0 ? in.rest().first(packet_bytes(in.rest())) : in.rest();
  parts_.push_back({tile, part_header, body, {}});
  return length == 0 ? rest.size() : length;
}

void TileIndex::check_limits(const Header& header, const Rect& tiles) {
  const Canvas& canvas = header.canvas;
  LayoutTotals totals;
  if (has_own_parameters_ || has_own_volumes_) {
    canvas.for_tiles(tiles, [&](size_t tile) {
      totals.add(canvas, canvas.place_of(tile), *open(header, tile).parameters);
    });
  } else {
    totals.add(canvas, tiles, header.defaults);
  }
}

const TileData& TileIndex::open(const Header& header, size_t tile) {
  tile_.parameters = &header.defaults;
  tile_.bodies.clear();
  tile_.has_packed_headers = !header.packed_headers.empty();
  tile_.packed_headers.clear();
  coded_lengths_.clear();
  for (const Part& part :
       std::ranges::equal_range(parts_, tile, {}, [](const Part& p) -> size_t { return p.tile; })) {
    read_part_header(header, part);
    tile_.bodies.push_back(part.body);
  }
  check_parameters(header.canvas, *tile_.parameters);
  read_packet_lengths();
  return tile_;
}

void TileIndex::read_part_header(const Header& header, const Part& part) {
  ppt_.clear();
  plt_.clear();
  for (ByteReader in(part.header, "a tile-part header"); in.left() > 0;) {
    const MarkerSegment segment = next_segment(in);
    if (segment.marker == kPpt) {
      ppt_.add(segment);
      tile_.has_packed_headers = true;
    } else if (segment.marker == kPlt) {
      plt_.add(segment);
    } else {
      if (tile_.parameters != &own_parameters_) tile_.parameters = &(own_parameters_ = header.defaults);
      apply_segment(segment, true, own_parameters_);
    }
  }
  tile_.packed_headers.append_range(part.packed_headers);
  ppt_.append_to(tile_.packed_headers);
  plt_.append_to(coded_lengths_);
}

void TileIndex::read_packet_lengths() {
  tile_.packet_lengths.clear();
  uint64_t listed = 0;
  uint32_t length = 0;
  for (const uint8_t byte : coded_lengths_) {
    length = length << 7 | (byte & 0x7F);
    if (byte >= 0x80) continue;
    tile_.packet_lengths.push_back(length);
    listed += std::exchange(length, 0);
  }
  uint64_t present = 0;
  for (const Bytes body : tile_.bodies) present += body.size();
  if (listed != present || tile_.has_packed_headers) tile_.packet_lengths.clear();
}

}  // namespace cudaj2k
