#include "cuda/codestream/packets.h"

namespace cudaj2k {

void PacketReader::read(const TileLayout& layout, const TileData& tile, Bytes frame,
                        const WantedPackets& wanted) {
  tile_ = &tile;
  frame_ = frame.data();
  reset(layout, wanted);
  expect(!tile.bodies.empty() || packets_wanted_ == 0, "a tile is missing");
  for (const PacketRun& run : layout.runs) read_run(layout, run);
  // Either may be the wrong one, so the packets are all read first.
  expect(!contradicts_plt_, "a packet's length differs from the one in PLT");
  // Lost bytes that became zeros read as empty packets, and only what is left over gives them away.
  const bool read_all =
      packets_wanted_ > 0 || packets_read_ == layout.precincts.size() * tile.parameters->layers;
  expect(!read_all || !has_spare_bytes(), "it has coded bytes that no packet uses");
}

/// Whether more than padding, or an EOC that Psot took in, follows the packets that were read.
bool PacketReader::has_spare_bytes() const {
  // With POC, OpenJPEG may write whole tile-parts of packets that it has written before.
  if (body_.left() == 0 && !tile_->parameters->volumes.empty()) return false;
  const auto is_data = [](uint8_t byte) { return byte != 0 && byte != 0xFF && byte != (kEoc & 0xFF); };
  const auto has_data = [&](Bytes bytes) { return std::ranges::any_of(bytes, is_data); };
  return has_data(body_.rest()) ||
         std::ranges::any_of(std::span(tile_->bodies).subspan(bodies_begun_), has_data);
}

void PacketReader::reset(const TileLayout& layout, const WantedPackets& wanted) {
  blocks_.assign(layout.block_count, {});
  chunks_.assign(1, {});
  inclusion_.assign(layout.node_count, {});
  zero_planes_.assign(layout.node_count, {});
  next_layers_.assign(layout.precincts.size(), 0);
  packets_wanted_ = 0;
  wanted_layers_.clear();
  for (const Precinct& precinct : layout.precincts) {
    const Rect cell = layout.resolutions(precinct.component)[precinct.resolution].precinct_grid.cell(
        precinct.column, precinct.row);
    const Rect& area = wanted.areas[layout.resolution_index(precinct.component, precinct.resolution)];
    packets_wanted_ += wanted_layers_.emplace_back(cell.clipped(area).empty() ? 0 : wanted.layers);
  }
  packets_read_ = bodies_begun_ = 0;
  contradicts_plt_ = false;
  body_ = {{}, "a packet"};
  packed_headers_ = {tile_->packed_headers, "PPM or PPT"};
}

void PacketReader::read_run(const TileLayout& layout, const PacketRun& run) {
  int end_layer = run.layer_by_layer ? run.first_layer + 1 : run.end_layer;
  for (; end_layer <= run.end_layer && packets_wanted_ > 0; ++end_layer) {
    for (const uint32_t index : std::span(layout.sequence).subspan(run.first, run.count)) {
      for (int& layer = next_layers_[index]; layer < end_layer && packets_wanted_ > 0; ++layer) {
        next_packet(layout.precincts[index], layer, layer < wanted_layers_[index]);
      }
    }
  }
}

void PacketReader::next_packet(const Precinct& precinct, int layer, bool wanted) {
  while (body_.left() == 0 && bodies_begun_ < tile_->bodies.size())
    body_ = {tile_->bodies[bodies_begun_++], "a packet"};
  expect(body_.left() > 0 || packed_headers_.left() > 0, "the stream ends before a tile's last packet");
  const size_t number = packets_read_++;
  const bool listed = number < tile_->packet_lengths.size();
  if (wanted) {
    --packets_wanted_;
  } else if (listed) {
    body_.take(tile_->packet_lengths[number]);
    return;
  }
  const size_t left = body_.left();
  if (body_.at(kSop)) body_.take(6);
  const size_t first_chunk = chunks_.size();
  read_header(precinct, layer);
  read_body(first_chunk, wanted);
  if (listed && left - body_.left() != tile_->packet_lengths[number]) contradicts_plt_ = true;
}

void PacketReader::read_header(const Precinct& precinct, int layer) {
  ByteReader& source = tile_->has_packed_headers ? packed_headers_ : body_;
  HeaderBits bits(source.rest());
  if (bits.flag()) {
    const uint8_t style = tile_->parameters->components[precinct.component].coding.block_style;
    for (const BlockRange& range : precinct.ranges) {
      if (range.rows > 0) read_range(bits, range, layer, style);
    }
  }
  source.take(bits.finish());
  if (source.at(kEph)) {
    source.take(2);
  } else {
    expect(!tile_->parameters->has_eph, "a packet header does not end with EPH");
  }
}

void PacketReader::read_range(HeaderBits& bits, const BlockRange& range, int layer, uint8_t style) {
  constexpr int kTooManyPlanes = 255;
  const TagTreeShape shape(range.columns, range.rows);
  for (uint32_t y = 0; y < range.rows && !bits.exhausted();) {
    // The inclusion tree rules out whole squares of blocks at once, and they are stepped over.
    uint32_t last_row_done = ~0U;
    for (uint32_t x = 0; x < range.columns; ++x) {
      const uint32_t index = range.first_block + y * range.pitch + x;
      CodeBlock& block = blocks_[index];
      if (block.length_bits == 0) {
        const TagValue first_layer = read_tag(bits, shape, &inclusion_[range.first_node], x, y, layer + 1);
        if (first_layer.value > layer) {
          x |= (1U << first_layer.level) - 1;
          last_row_done = std::min(last_row_done, y | ((1U << first_layer.level) - 1));
          continue;
        }
        block.zero_planes =
            read_tag(bits, shape, &zero_planes_[range.first_node], x, y, kTooManyPlanes).value;
        expect(block.zero_planes < kTooManyPlanes, "a block lacks more bit-planes than it can have");
        block.length_bits = 3;
        read_contribution(bits, style, index, block, chunks_);
      } else if (bits.flag()) {
        read_contribution(bits, style, index, block, chunks_);
      }
      last_row_done = y;
    }
    y = last_row_done + 1;
  }
}

void PacketReader::read_body(size_t first_chunk, bool wanted) {
  size_t size = 0;
  for (const Chunk& chunk : std::span(chunks_).subspan(first_chunk)) size += chunk.size;
  auto offset = static_cast<uint32_t>(body_.take(size).data() - frame_);
  if (!wanted) chunks_.resize(first_chunk);
  for (auto index = static_cast<uint32_t>(first_chunk); index < chunks_.size(); ++index) {
    Chunk& chunk = chunks_[index];
    chunk.offset = offset;
    offset += chunk.size;
    CodeBlock& block = blocks_[chunk.block];
    (block.first_chunk == 0 ? block.first_chunk : chunks_[block.last_chunk].next) = index;
    block.last_chunk = index;
  }
}

}  // namespace cudaj2k
