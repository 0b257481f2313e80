// Puts a frame together: sums say where each packet and tile-part goes, and then everything is copied there.
#pragma once

#include "kernels/encode/part_markers.h"

namespace cudaj2k::encode {

/// Gives each of `count` items the sum of the sizes before it, from `start` on, and returns the end.
template <class Item, class Size>
KERNEL_FN uint32_t lay_out(Item* items, uint32_t count, uint32_t start, const Size& size_of) {
  for (uint32_t first = 0; first < count; first += kLanes) {
    Lanes<uint32_t> offsets;
    for_lanes([&](int lane) { offsets[lane] = first + lane < count ? size_of(items[first + lane]) : 0; });
    const uint32_t total = exclusive_scan(offsets);
    for_lanes([&](int lane) {
      if (first + lane < count) items[first + lane].offset = start + offsets[lane];
    });
    start += total;
  }
  return start;
}

/// A warp for each tile-part.
struct PartLayoutKernel : WarpKernel {
  EncodeMemory memory;

  KERNEL_FN void run(uint32_t warp, Shared& /*shared*/, const Tables& /*tables*/) const {
    const PartJob part = memory.parts[warp];
    Packet* packets = memory.packets + part.first_packet;
    const uint32_t body_size =
        lay_out(packets, part.packet_count, 0, [](const Packet& packet) { return packet.size(); });
    const uint32_t plt_size =
        memory.frames[part.frame].has_plt ? Plt::write(packets, part.packet_count, nullptr) : 0;
    const uint32_t header_size = kSotBytes + part.marker_bytes + plt_size + kMarkerBytes;
    once([&] { memory.part_places[warp] = {header_size, header_size + body_size, 0}; });
  }
};

/// A warp for each frame.
struct FrameLayoutKernel : WarpKernel {
  EncodeMemory memory;

  KERNEL_FN void run(uint32_t warp, Shared& /*shared*/, const Tables& /*tables*/) const {
    const FrameJob frame = memory.frames[warp];
    const uint32_t end = lay_out(memory.part_places + frame.first_part, frame.part_count,
                                 frame.has_tlm ? Tlm::size(frame.part_count) : 0,
                                 [](const PartPlace& part) { return part.size; });
    once([&] { memory.sizes[warp] = end + kMarkerBytes; });
  }
};

/// Copies with the whole warp, in aligned words but for the ends. It may read the words that the source
/// touches, and the one after.
KERNEL_FN void copy_bytes(uint8_t* to, const uint8_t* from, uint32_t size) {
  const uint32_t head = std::min(static_cast<uint32_t>(-reinterpret_cast<uintptr_t>(to) % 4), size);
  const uint32_t words = (size - head) / 4;
  const auto skew = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(from + head) % 4);
  const uint8_t* aligned = from + head - skew;
  for_lanes([&](int lane) {
    for (uint32_t i = lane; i < words; i += kLanes)
      store(to + head + 4 * i,
            bits_from(load<uint32_t>(aligned + 4 * i), load<uint32_t>(aligned + 4 * i + 4), 8 * skew));
    const uint32_t loose = static_cast<uint32_t>(lane) < head ? lane : lane + 4 * words;
    if (loose < size) store(to + loose, load<uint8_t>(from + loose));
  });
}

/// A warp for each block, then for each packet's header, and then for each tile-part's markers.
struct WriteKernel : WarpKernel {
  EncodeMemory memory;
  uint8_t* const* outputs;  ///< For each frame.
  uint32_t packet_count;

  KERNEL_FN void run(uint32_t warp, Shared& /*shared*/, const Tables& /*tables*/) const {
    if (warp < memory.block_count) {
      write_block(warp);
    } else if (const uint32_t index = warp - memory.block_count; index < packet_count) {
      const Packet packet = memory.packets[index];
      copy_bytes(outputs[memory.parts[packet.part].frame] + place_of(packet), memory.scratch + packet.header,
                 packet.header_size);
    } else {
      write_markers(index - packet_count);
    }
  }

 private:
  KERNEL_FN uint32_t place_of(const Packet& packet) const {
    const PartPlace part = memory.part_places[packet.part];
    return part.offset + part.header_size + packet.offset;
  }

  KERNEL_FN void write_block(uint32_t index) const {
    const CodedBlock block = memory.coded[index];
    if (block.passes() == 0) return;
    const auto job = load<BlockJob>(memory.blocks + index);
    uint8_t* output = outputs[job.frame];
    const auto destination = [&](int pass) {
      const Packet packet = memory.packets[memory.block_places[index].packets[pass]];
      return output + place_of(packet) + packet.header_size + memory.block_places[index].offsets[pass];
    };
    const uint8_t* room = memory.scratch + job.room;
    uint8_t* cleanup = destination(0);
    copy_bytes(cleanup, room + job.prefix_start(), block.prefix_size);
    copy_bytes(cleanup + block.prefix_size, room + job.cleanup_end() - block.vlc_size, block.vlc_size);
    if (block.refinements > 0) copy_bytes(destination(1), room + job.cleanup_end(), block.sig_prop_size);
    if (block.refinements > 1)
      copy_bytes(destination(2), room + job.refinement_end() - block.mag_ref_size, block.mag_ref_size);
  }

  KERNEL_FN void write_markers(uint32_t index) const {
    const PartJob part = memory.parts[index];
    const PartPlace place = memory.part_places[index];
    const FrameJob frame = memory.frames[part.frame];
    uint8_t* output = outputs[part.frame];
    uint8_t* start = output + place.offset;
    copy_bytes(start + kSotBytes, memory.markers + part.first_marker_byte, part.marker_bytes);
    if (frame.has_plt)
      Plt::write(memory.packets + part.first_packet, part.packet_count,
                 start + kSotBytes + part.marker_bytes);
    once([&] {
      uint8_t* at = put_number(start_segment(start, kSotMarker, kSotBytes), part.tile, 2);
      put_number(put_number(at, place.size, 4), part.index << 8 | part.count, 2);
      put_number(start + place.header_size - kMarkerBytes, kSodMarker, 2);
      const uint32_t number = index - frame.first_part;
      if (frame.has_tlm) Tlm::write(output, number, frame.part_count, part.tile, place.size);
      if (number + 1 == frame.part_count) put_number(start + place.size, kEocMarker, 2);
    });
  }
};

}  // namespace cudaj2k::encode
