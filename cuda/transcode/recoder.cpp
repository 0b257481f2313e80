#include "cuda/transcode/recoder.h"

#include "cuda/codestream/limits.h"

namespace cudaj2k::transcode {
namespace {

constexpr Limit kBandPlanes{kMaxMagnitudeBits, "bit-planes in a band"};
constexpr Limit kCodedPlanes{26,
                             "coded bit-planes in a block"};  ///< What CleanupKernel's ring of bits holds.

/// Of all that a block's style says, only causality changes which samples a pass reaches.
const TileParameters& as_ht(const TileParameters& source, TileParameters& result) {
  result = source;
  result.layers = 1;
  result.volumes.clear();
  for (ComponentParameters& component : result.components) {
    if ((component.coding.block_style & block_style::kHt) != 0)
      throw Error(Fault::damaged, "the stream has HT blocks but no CAP marker that declares them");
    component.coding.block_style = block_style::kHt | (component.coding.block_style & block_style::kCausal);
  }
  return result;
}

}  // namespace

std::span<const encode::BandStep> recoding_steps() {
  static constexpr auto kSteps = [] {
    std::array<encode::BandStep, kMaxMagnitudeBits + 1> steps{};  // The first skips a block that is empty.
    for (uint32_t planes = 1; planes < steps.size(); ++planes)
      steps[planes] = {encode::BandStep::kUnit, planes, 1};
    return steps;
  }();
  return kSteps;
}

std::vector<uint8_t> Recoder::plan(Header& header, const FrameInput& input, JobLists& reading,
                                   encode::StreamJobs& writing) {
  source_.begin(header);
  const size_t tiles = header.canvas.tile_count();
  layouts_.resize(tiles);
  tiles_.resize(tiles);
  blocks_.clear();
  has_plt_ = false;
  capabilities_ = {};
  capabilities_.add(as_ht(header.defaults, defaults_));
  bring(reading.input, input, input.bytes);
  reading.scratch_bytes = writing.scratch_bytes;
  for (size_t tile = 0; tile < tiles; ++tile) read_tile(header, tile, input, reading);

  encode::PacketOptions options{defaults_.order, 1, !header.tile_part_lengths.empty(), has_plt_};
  encode::empty_stream_size(layouts_, options);
  writing.scratch_bytes = reading.scratch_bytes;
  writing.begin_frame(options, false);
  for (size_t tile = 0; tile < tiles; ++tile) {
    options.order = tiles_[tile].order;
    writing.add_tile(layouts_[tile], tile, options, tiles_[tile].markers);
  }
  for (encode::BlockJob& block : blocks_) {
    block.frame = writing.frame();
    writing.has_given_refinements = writing.has_given_refinements || block.passes > 1;
  }
  std::ranges::copy_backward(blocks_, writing.blocks.end());
  return write_transcoded_header(header, defaults_, capabilities_);
}

void Recoder::read_tile(const Header& header, size_t index, const FrameInput& input, JobLists& reading) {
  const TileData& data = source_.read(header, index, input.bytes);
  const TileParameters& source = *data.parameters;
  const TileParameters& target = data.parameters == &header.defaults ? defaults_ : as_ht(source, own_);
  tiles_[index] = {target.order,
                   &target == &own_ ? write_tile_markers(own_, defaults_) : std::vector<uint8_t>()};
  if (!tiles_[index].markers.empty()) capabilities_.add_tile(own_);
  has_plt_ = has_plt_ || !data.packet_lengths.empty();

  layouts_[index].update(header.canvas, index, target);

  BlockPlanner planner(source_.packets(), input, reading);
  for (size_t c = 0; c < source.components.size(); ++c) {
    for (int r = 0; const Resolution& resolution : source_.layout(index).resolutions(c)) {
      for (int band = 0; band < resolution.band_count; ++band)
        add_band(resolution, band, BandCoding::of(source.components[c], r, band), planner, input.index,
                 reading);
      ++r;
    }
  }
  expect(planner.damage() == nullptr, planner.damage());
}

void Recoder::add_band(const Resolution& resolution, int band_index, const BandCoding& coding,
                       BlockPlanner& planner, uint16_t frame, JobLists& reading) {
  const Band& band = resolution.bands[band_index];
  BlockTarget target{};
  target.frame = frame;
  target.reversible = 1;  // Whole steps, whatever the wavelet.
  uint32_t index = band.first_block;
  for (int64_t y = band.blocks.y0; y < band.blocks.y1; ++y) {
    for (int64_t x = band.blocks.x0; x < band.blocks.x1; ++x) {
      const CodeBlock& block = source_.packets().block(index++);
      encode::BlockJob& job = blocks_.emplace_back();
      if (block.first_chunk == 0) continue;
      const Rect area = resolution.block_grid.cell(x, y).clipped(band.area);
      target.width = static_cast<uint16_t>(area.width());
      target.height = static_cast<uint16_t>(area.height());
      if (planner.add(block, coding, target))
        job = recode(reading.mq_blocks.back(), coding.magnitude_bits, reading);
    }
  }
}

/// Gives the block's indices, counted from its last bit-plane, a place between the two coders.
encode::BlockJob Recoder::recode(MqBlockJob& source, int magnitude_bits, JobLists& reading) {
  kBandPlanes.check(magnitude_bits);
  kCodedPlanes.check(source.plane_count());
  BlockTarget& target = source.target;
  target.storage = source.plane_count() > 15 ? Storage::index32 : Storage::index16;
  const Planes indices = Planes::reserve(
      reading.scratch_bytes, Planes::padded({0, 0, target.width, target.height}), bytes_of(target.storage));
  encode::BlockJob job{};
  job.coefficients = target.offset = indices.offset;
  job.pitch = target.pitch = indices.pitch();
  job.width = target.width;
  job.height = target.height;
  job.band = magnitude_bits - std::exchange(source.plane, 0);
  job.most_bits = source.plane_count();
  job.wide = target.storage == Storage::index32;
  job.passes = (source.passes - 1) % 3 + 1;
  job.causal = source.causal;
  job.room = reserve(reading.scratch_bytes, job.passes > 1 ? job.refinement_end() : job.cleanup_end());
  return job;
}

}  // namespace cudaj2k::transcode
