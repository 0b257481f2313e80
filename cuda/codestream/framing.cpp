#include "cuda/codestream/framing.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "cuda/codestream/boxes.h"
#include "cuda/codestream/limits.h"
#include "cuda/codestream/markers.h"
#include "cuda/codestream/tiles.h"

namespace cudaj2k {
namespace {

constexpr size_t kBoxHeader = 8;

/// Up to the end of Csiz, which surely_starts_frame() looks at.
constexpr size_t kSureStartBytes = 42;

template <class Test>
size_t find_start(Bytes data, size_t from, size_t end, const Test& starts) {
  const auto could_start = [&](size_t at) {
    return data[at] == 0xFF || (at + 4 < data.size() && (data[at + 4] == 'j' || data[at + 4] == 'c'));
  };
  while (from < end && !(could_start(from) && starts(data.subspan(from)))) ++from;
  return std::min(from, end);
}

}  // namespace

bool starts_frame(Bytes data) {
  return starts_with_codestream(data) || starts_with_codestream_box(data) || starts_with_signature_box(data);
}

FileParts split_file(Bytes frame) {
  BoxInfo info;
  FileParts parts;
  const Bytes rest = unwrap(frame, info, &parts.first_boxes);
  parts.codestream = rest.first(FrameScanner().scan(rest, true, true).size);
  if (info.wrapping >= Wrapping::jp2) parts.last_boxes = rest.subspan(parts.codestream.size());
  return parts;
}

size_t find_frame_start(Bytes data, size_t from) { return find_start(data, from, data.size(), starts_frame); }

bool surely_starts_frame(Bytes data) {
  // Every wrapping takes as many, or a cut could let a later start be seen before an earlier one.
  if (data.size() < kSureStartBytes) return false;
  if (!starts_with_codestream(data)) return starts_frame(data);
  return ByteReader(data.subspan(4), "").u16() ==
         38 + 3 * ByteReader(data.subspan(kSureStartBytes - 2), "").u16();
}

FrameScanner::Answer FrameScanner::scan(Bytes data, bool last, bool may_end_here) {
  while (phase_ != Phase::done) {
    if (phase_ == Phase::trailing_boxes && position_ == data.size() && may_end_here) break;
    const size_t needed = step(data);
    if (needed == 0) continue;
    if (!last && std::cmp_less_equal(needed, limits::kBytes.most()))
      return {false, needed, phase_ == Phase::lost || phase_ == Phase::open_tile_part};
    if (phase_ == Phase::lost || phase_ == Phase::trailing_boxes) {
      position_ = phase_ == Phase::lost ? data.size() : std::min(position_, data.size());
      break;
    }
    lose_track();  // The frame is cut short, perhaps by another.
  }
  const size_t size = position_;
  *this = {};
  return {true, size};
}

/// Each step returns zero if it made progress, or else how much data it needs.
size_t FrameScanner::step(Bytes data) {
  switch (phase_) {
    case Phase::start:
      is_file_ = starts_with_signature_box(data);
      if (is_file_) return hop(0, Phase::leading_boxes);
      return hop((starts_with_codestream(data) ? 0 : kBoxHeader) + 2, Phase::main_header);
    case Phase::leading_boxes:
    case Phase::trailing_boxes:
      return hop_box(data);
    case Phase::main_header:
      return hop_segment(data);
    case Phase::tile_parts:
      return hop_tile_part(data);
    case Phase::open_header:
      return hop_open_segment(data);
    case Phase::open_tile_part:
      return find_end_of_open_part(data);
    default:
      return find_next_frame(data);
  }
}

size_t FrameScanner::hop(size_t bytes, Phase next) {
  last_sure_ = std::max(last_sure_, position_ + 1);
  position_ += bytes;
  phase_ = next;
  return 0;
}

size_t FrameScanner::lose_track() {
  position_ = last_sure_;
  phase_ = Phase::lost;
  return 0;
}

size_t FrameScanner::hop_box(Bytes data) {
  if (data.size() < position_ + 2 * kBoxHeader) return position_ + 2 * kBoxHeader;
  const Bytes rest = data.subspan(position_);
  ByteReader in(rest, "a box");
  uint64_t length = in.u32();
  const Bytes type = in.take(4);
  const size_t header = length == 1 ? 2 * kBoxHeader : kBoxHeader;
  if (length == 1) length = in.number(8);
  const bool plausible = length >= header && std::cmp_less(length, limits::kBytes.most()) &&
                         std::ranges::all_of(type, [](uint8_t c) { return c >= ' ' && c <= '~'; });
  if (phase_ == Phase::trailing_boxes)
    return plausible && !starts_frame(rest) ? hop(length, phase_) : hop(0, Phase::done);
  if (std::ranges::equal(type, std::string_view("jp2c"))) return hop(header + 2, Phase::main_header);
  return plausible && (position_ == 0 || !starts_frame(rest)) ? hop(length, phase_) : lose_track();
}

size_t FrameScanner::hop_segment(Bytes data) {
  if (data.size() < position_ + 4) return position_ + 4;
  ByteReader in(data.subspan(position_), "the main header");
  const uint16_t marker = in.u16();
  if (marker == kSot) return hop(0, Phase::tile_parts);
  if (marker < kFirstMarker || marker == kSoc) return lose_track();
  return hop(2 + (marker < kFirstMarkerWithSegment ? 0 : in.u16()), phase_);
}

size_t FrameScanner::hop_tile_part(Bytes data) {
  constexpr size_t kUpToPsot = 10;
  if (data.size() < position_ + 2) return position_ + 2;
  ByteReader in(data.subspan(position_), "a tile-part header");
  if (in.at(kEoc)) return hop(2, is_file_ ? Phase::trailing_boxes : Phase::done);
  if (!in.at(kSot)) return lose_track();
  if (in.left() < kUpToPsot) return position_ + kUpToPsot;
  in.take(kUpToPsot - 4);
  const size_t length = in.u32();
  if (length != 0) return length < kUpToPsot ? lose_track() : hop(length, phase_);
  phase_ = Phase::open_header;
  return 0;
}

/// Nothing says how long the tile-part is. Its header still does, and its packets can hold no marker but SOP
/// and EPH.
size_t FrameScanner::hop_open_segment(Bytes data) {
  if (data.size() < position_ + 4) return position_ + 4;
  ByteReader in(data.subspan(position_), "a tile-part header");
  const uint16_t marker = in.u16();
  if (marker == kSod) {
    ++position_;
    return hop(1, Phase::open_tile_part);
  }
  if (marker < kFirstMarkerWithSegment) return lose_track();
  position_ += 2 + in.u16();
  return 0;
}

/// It ends with EOC, or where the next frame starts.
size_t FrameScanner::find_end_of_open_part(Bytes data) {
  constexpr size_t kWindow =
      64 << 10;  // Looking far ahead for EOC would cost the same again for every frame that lacks it.
  const Bytes window = data.first(std::min(data.size(), position_ + kWindow));
  const size_t end = position_ + packet_bytes(window.subspan(position_));
  const size_t next = find_start(data, last_sure_, end, surely_starts_frame);
  if (next < end) {
    position_ = next;
    return hop(0, Phase::done);
  }
  position_ = end;
  if (ByteReader(data.subspan(end), "").at(kEoc)) return hop(0, Phase::tile_parts);
  last_sure_ = std::max(last_sure_ + kSureStartBytes, end) - kSureStartBytes;
  return window.size() < data.size() ? 0 : data.size() + 1;
}

size_t FrameScanner::find_next_frame(Bytes data) {
  const size_t found = find_start(data, position_, data.size(), surely_starts_frame);
  if (found < data.size()) {
    position_ = found;
    return hop(0, Phase::done);
  }
  position_ = std::max(position_ + kSureStartBytes, data.size()) - kSureStartBytes;
  return data.size() + 1;
}

}  // namespace cudaj2k
