#include "cuda/encode/stream_jobs.h"

#include "cuda/codestream/limits.h"
#include "cuda/plan/planes.h"
#include "kernels/encode/part_markers.h"

namespace cudaj2k::encode {
namespace {

constexpr Limit kPackets{int64_t{256} * Plt::kEntries, "packets"};

/// With TLM and an order by resolution, each further resolution has a tile-part, so that a reader can stop
/// after any.
bool starts_part(const PacketOptions& options, const TileLayout& layout, uint32_t place) {
  const auto resolution = [&](uint32_t at) { return layout.precincts[layout.sequence[at]].resolution; };
  return options.tlm && (options.order == Progression::rpcl || options.order == Progression::rlcp) &&
         place > 0 && resolution(place) != resolution(place - 1);
}

PrecinctJob precinct_job(const Precinct& precinct, uint32_t first_block, int layers, StreamJobs& jobs) {
  PrecinctJob job{};
  uint32_t blocks = 0;
  for (size_t b = 0; b < job.bands.size(); ++b) {
    const BlockRange& range = precinct.ranges[b];
    job.bands[b] = {first_block + range.first_block, range.pitch, range.columns, range.rows,
                    jobs.node_count + range.first_node};
    blocks += range.columns * range.rows;
  }
  job.header_room = (blocks + 1) * PrecinctJob::kBytesForABlock;
  job.room = reserve(jobs.scratch_bytes, uint64_t{job.header_room} * layers);
  job.part = static_cast<uint32_t>(jobs.parts.size() - 1);
  job.frame = jobs.frame();
  return job;
}

}  // namespace

size_t empty_stream_size(std::span<const TileLayout> tiles, const PacketOptions& options) {
  uint32_t parts = 0;
  int64_t packets = 0;
  for (const TileLayout& layout : tiles) {
    packets += std::ssize(layout.precincts) * options.layers;
    ++parts;
    for (uint32_t place = 1; place < layout.sequence.size(); ++place)
      parts += starts_part(options, layout, place) ? 1 : 0;
  }
  kPackets.check(packets);
  // An empty packet takes a byte, and another in PLT.
  const size_t plt = packets + (parts + packets / Plt::kEntries) * Plt::kHeadBytes;
  return parts * (kSotBytes + kMarkerBytes) + packets + (options.tlm ? Tlm::size(parts) : 0) +
         (options.plt ? plt : 0) + kMarkerBytes;
}

void StreamJobs::begin_frame(const PacketOptions& options, bool has_budget) {
  frames.push_back({static_cast<uint32_t>(blocks.size()), static_cast<uint32_t>(parts.size()), 0, has_budget,
                    static_cast<uint8_t>(options.layers), options.tlm, options.plt});
}

uint32_t StreamJobs::add_tile(const TileLayout& layout, size_t tile, const PacketOptions& options,
                              Bytes own_markers) {
  const auto first_block = static_cast<uint32_t>(blocks.size());
  const size_t first_part = parts.size();
  const auto add_part = [&](uint32_t first_packet, Bytes header) {
    parts.push_back({first_packet, 0, frame(), static_cast<uint32_t>(markers.size()),
                     static_cast<uint32_t>(header.size()), static_cast<uint16_t>(tile),
                     static_cast<uint8_t>(parts.size() - first_part), 0});
    markers.append_range(header);
  };
  add_part(packet_count, own_markers);
  for (const PacketRun& run : layout.runs) {
    for (uint32_t i = 0; i < run.count; ++i) {
      const uint32_t first_packet = packet_count + i * (run.layer_by_layer ? 1 : options.layers);
      if (starts_part(options, layout, run.first + i)) add_part(first_packet, {});
      parts.back().packet_count += options.layers;
      PrecinctJob& job = precincts.emplace_back(
          precinct_job(layout.precincts[layout.sequence[run.first + i]], first_block, options.layers, *this));
      job.first_packet = first_packet;
      job.packet_stride = run.layer_by_layer ? run.count : 1;
    }
    packet_count += run.count * options.layers;
  }
  for (PartJob& part : std::span(parts).subspan(first_part)) part.count = parts.size() - first_part;
  frames.back().part_count += parts.size() - first_part;
  node_count += layout.node_count;
  blocks.resize(first_block + layout.block_count);
  return first_block;
}

void StreamJobs::clear_streams() {
  std::apply([](auto&... lists) { (lists.clear(), ...); },
             std::tie(blocks, precincts, parts, frames, markers));
  packet_count = node_count = 0;
  scratch_bytes = 0;
  has_given_refinements = false;
}

}  // namespace cudaj2k::encode
