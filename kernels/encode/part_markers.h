// The marker segments that depend on the packets' sizes: TLM, SOT and PLT (T.800, A.4.2, A.7.1 and A.7.3).
#pragma once

#include "kernels/encode/jobs.h"
#include "kernels/intrinsics.h"

namespace cudaj2k::encode {

inline constexpr uint32_t kSotMarker = 0xFF90;
inline constexpr uint32_t kSodMarker = 0xFF93;
inline constexpr uint32_t kEocMarker = 0xFFD9;
inline constexpr uint32_t kSotBytes = 12;
inline constexpr uint32_t kMarkerBytes = 2;

KERNEL_FN uint8_t* put_number(uint8_t* at, uint32_t value, int bytes) {
  while (bytes-- > 0) *at++ = static_cast<uint8_t>(value >> 8 * bytes);
  return at;
}

/// The marker and the length of a segment that takes `size` bytes in all.
KERNEL_FN uint8_t* start_segment(uint8_t* at, uint32_t marker, uint32_t size) {
  return put_number(at, marker << 16 | (size - kMarkerBytes), 4);
}

struct Tlm {
  static constexpr uint32_t kMarker = 0xFF55;
  static constexpr uint32_t kEntryForm = 0x60;  ///< Stlm: a tile's index in 16 bits, and a length in 32.
  static constexpr uint32_t kHeadBytes = 6;
  static constexpr uint32_t kEntryBytes = 6;
  static constexpr uint32_t kEntries = 10000;  ///< In a segment.

  /// The size of so many entries, which is also the place of the next one, or of its segment's head.
  static constexpr uint32_t size(uint32_t entries) {
    return (entries + kEntries - 1) / kEntries * kHeadBytes + entries * kEntryBytes;
  }

  static KERNEL_FN void write(uint8_t* start, uint32_t index, uint32_t count, uint32_t tile,
                              uint32_t length) {
    uint8_t* at = start + size(index);
    if (index % kEntries == 0) {
      const uint32_t entries = std::min(count - index, +kEntries);
      at = put_number(start_segment(at, kMarker, size(entries)), index / kEntries << 8 | kEntryForm, 2);
    }
    put_number(put_number(at, tile, 2), length, 4);
  }
};

/// Lengths are in groups of seven bits.
struct Plt {
  static constexpr uint32_t kMarker = 0xFF58;
  static constexpr uint32_t kHeadBytes = 5;
  static constexpr uint32_t kEntries = 12800;  ///< In a segment: a multiple of 32 that always fits.

  static KERNEL_FN uint32_t entry_bytes(uint32_t length) { return top_bit(length) / 7 + 1; }

  static KERNEL_FN void write_entry(uint8_t* at, uint32_t length) {
    for (int group = static_cast<int>(entry_bytes(length)) - 1; group >= 0; --group)
      *at++ = (length >> 7 * group & 0x7F) | (group > 0 ? 0x80 : 0);
  }

  /// Returns the size of the segments for some packets, and writes them unless `start` is null. For a whole
  /// warp.
  static KERNEL_FN uint32_t write(const Packet* packets, uint32_t count, uint8_t* start) {
    uint32_t size = 0;
    for (uint32_t segment = 0; segment * kEntries < count; ++segment) {
      const uint32_t head = std::exchange(size, size + kHeadBytes);
      const uint32_t end = std::min((segment + 1) * kEntries, count);
      for (uint32_t first = segment * kEntries; first < end; first += kLanes) {
        Lanes<uint32_t> places;
        for_lanes([&](int lane) {
          places[lane] = first + lane < end ? entry_bytes(packets[first + lane].size()) : 0;
        });
        const uint32_t bytes = exclusive_scan(places);
        for_lanes([&](int lane) {
          if (start != nullptr && first + lane < end)
            write_entry(start + size + places[lane], packets[first + lane].size());
        });
        size += bytes;
      }
      if (start != nullptr)
        once([&] { put_number(start_segment(start + head, kMarker, size - head), segment, 1); });
    }
    return size;
  }
};

}  // namespace cudaj2k::encode
