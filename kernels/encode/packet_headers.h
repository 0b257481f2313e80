// Writes the headers of a precinct's packets (T.800, B.10; T.814, B.3), and finds where each block's bytes
// go. A warp takes a precinct and a lane a block.
#pragma once

#include "kernels/encode/stuffing.h"
#include "kernels/encode/tag_trees.h"

namespace cudaj2k::encode {

/// What a block gives to one layer.
class Contribution {
 public:
  KERNEL_FN Contribution(const CodedBlock& block, uint32_t layer) {
    UNROLL
    for (int pass = 0; pass < kPasses; ++pass) {
      if (pass >= block.passes() || block.layers[pass] != layer) continue;
      (pass == 0 ? cleanup_size_ : refinement_size_) += block.size_of(pass);
      refinement_passes_ += pass == 0 ? 0 : 1;
    }
  }

  KERNEL_FN uint32_t passes() const { return (cleanup_size_ != 0 ? 1 : 0) + refinement_passes_; }
  KERNEL_FN uint32_t size() const { return cleanup_size_ + refinement_size_; }

  /// The Lblock that its lengths need. A segment of two passes gets a bit more by itself.
  KERNEL_FN uint32_t length_bits() const {
    return bit_length(cleanup_size_ | refinement_size_ >> refinement_passes_ / 2);
  }

  /// The count of passes, the growth of Lblock from `known`, and the lengths.
  KERNEL_FN LongBits bits(uint32_t known) const {
    const uint32_t width = std::max(known, length_bits());
    LongBits bits;
    bits.append(low_bits(passes() - 1), 1U << (passes() - 1));  // 0, 10 or 1100
    bits.append(low_bits(width - known), width - known + 1);
    if (cleanup_size_ != 0) bits.append(top_first(cleanup_size_, width), width);
    if (const uint32_t count = width + refinement_passes_ / 2; refinement_passes_ != 0)
      bits.append(top_first(refinement_size_, count), count);
    return bits;
  }

 private:
  uint32_t cleanup_size_ = 0;
  uint32_t refinement_size_ = 0;
  uint32_t refinement_passes_ = 0;
};

class PacketWriter {
 public:
  using Writer = WarpWriter<TopBitFirst, 256>;

  KERNEL_FN PacketWriter(const EncodeMemory& memory, const PrecinctJob& precinct, uint32_t layer,
                         Writer::Ring& ring)
      : memory_(memory),
        precinct_(precinct),
        layer_(layer),
        packet_(precinct.first_packet + layer * precinct.packet_stride),
        header_(precinct.room + uint64_t{layer} * precinct.header_room),
        writer_(ring, memory.scratch + header_) {}

  /// A packet with no blocks is not marked as empty, so that the trees move on by a layer in every one.
  KERNEL_FN void write() {
    sync();
    once([&] { writer_.put(0, 1); });
    writer_.advance(1);
    for (const BandRange& band : precinct_.bands) {
      const TagTrees trees(memory_, band);
      for (uint32_t first = 0; first < trees.leaf_count(); first += kLanes) write_blocks(trees, first);
    }
    writer_.finish();
    once([&] {
      uint32_t size = writer_.size();
      if (writer_.ends_in_ff()) memory_.scratch[header_ + size++] = 0;
      memory_.packets[packet_] = {header_, size, body_size_, 0, precinct_.part};
    });
  }

 private:
  static constexpr uint32_t kFirstLengthBits = 3;

  struct Entry {
    std::array<LongBits, 3> fields;  ///< Inclusion, zero bit-planes, and Contribution::bits().
    uint32_t body_size = 0;
  };

  KERNEL_FN Entry entry_of(const TagTrees& trees, uint32_t leaf) const {
    const CodedBlock block = memory_.coded[trees.block_of(leaf)];
    const Contribution contribution(block, layer_);
    Entry entry{.fields = {}, .body_size = contribution.size()};
    uint32_t length_bits = kFirstLengthBits;
    if (block.passes() > 0 && block.layers[0] < layer_) {
      entry.fields[0].append(contribution.passes() > 0 ? 1 : 0, 1);
      // Lblock is not kept between packets, but worked out again from what the earlier layers took.
      UNROLL
      for (int pass = 0; pass < kPasses - 1; ++pass) {
        if (block.layers[pass] < layer_)
          length_bits = std::max(length_bits, Contribution(block, block.layers[pass]).length_bits());
      }
    } else {
      const TagTrees::Bits bits = trees.bits_of(leaf, layer_);
      entry.fields = {bits.inclusion, bits.zero_planes, {}};
    }
    if (contribution.passes() > 0) entry.fields[2] = contribution.bits(length_bits);
    return entry;
  }

  KERNEL_FN void write_blocks(const TagTrees& trees, uint32_t first) {
    Lanes<Entry> entries;
    Lanes<uint32_t> places;
    Lanes<uint32_t> offsets;
    for_lanes([&](int lane) {
      const Entry& entry = entries[lane] =
          first + lane < trees.leaf_count() ? entry_of(trees, first + lane) : Entry{};
      places[lane] = entry.fields[0].length + entry.fields[1].length + entry.fields[2].length;
      offsets[lane] = entry.body_size;
    });
    const uint32_t bits = exclusive_scan(places);
    const uint32_t bytes = exclusive_scan(offsets);
    for_lanes([&](int lane) {
      uint32_t place = places[lane];
      UNROLL
      for (const LongBits& field : entries[lane].fields) {
        writer_.put(place, static_cast<uint32_t>(field.value));
        writer_.put(place + 32, static_cast<uint32_t>(field.value >> 32));
        place += field.length;
      }
      if (entries[lane].fields[2].length != 0)
        place_passes(trees.block_of(first + lane), body_size_ + offsets[lane]);
    });
    writer_.advance(bits);
    body_size_ += bytes;
  }

  KERNEL_FN void place_passes(uint32_t index, uint32_t offset) const {
    const CodedBlock& block = memory_.coded[index];
    for (int pass = 0; pass < block.passes(); ++pass) {
      if (block.layers[pass] != layer_) continue;
      memory_.block_places[index].packets[pass] = packet_;
      memory_.block_places[index].offsets[pass] = std::exchange(offset, offset + block.size_of(pass));
    }
  }

  const EncodeMemory& memory_;
  const PrecinctJob& precinct_;
  uint32_t layer_;
  uint32_t packet_;
  uint64_t header_;
  Writer writer_;
  uint32_t body_size_ = 0;
};

/// A warp for each precinct.
struct PacketKernel : WarpKernel {
  using Shared = PacketWriter::Writer::Ring;
  static constexpr int kWarpsPerBlock = 1;

  EncodeMemory memory;

  KERNEL_FN void run(uint32_t warp, Shared& ring, const Tables& /*tables*/) const {
    const PrecinctJob& precinct = memory.precincts[warp];
    for (const BandRange& band : precinct.bands) TagTrees(memory, band).build();
    for (uint32_t layer = 0; layer < memory.frames[precinct.frame].layers; ++layer)
      PacketWriter(memory, precinct, layer, ring).write();
  }
};

}  // namespace cudaj2k::encode
