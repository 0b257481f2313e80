#include "cuda/encode/planner.h"

#include "cuda/codestream/totals.h"
#include "cuda/encode/quantiser.h"
#include "cuda/plan/bands.h"

namespace cudaj2k::encode {
namespace {

int used_bits(const ComponentParameters& component, int resolution, int band) {
  return magnitude_bits(component, resolution, band) - Quantiser::kUnusedPlanes;
}

PacketOptions packet_options(const Coding& coding) {
  return {coding.parameters().order, coding.parameters().layers, coding.has_tlm(), coding.settings().plt};
}

/// A component where the wavelet can read it, with (0, 0) as its origin.
CodePlace plan_source(const Coding& coding, int c, const DevicePicture& picture, Jobs& jobs) {
  const SourceComponent& component = coding.format().components[c];
  const SampleField field = component.field;
  const DevicePlane plane = picture[component.plane];
  const uint8_t bytes = component.info.depth > 8 ? 2 : 1;
  const bool plain = !field.triples && field.shift == 0 && field.word_bytes == bytes && field.step == bytes;
  if (plain && ((plane.address + field.offset) | plane.pitch) % (uintptr_t{kLaneColumns} * bytes) == 0)
    return {plane.address + field.offset, plane.pitch, bytes, false};
  const Rect area = coding.canvas().component_area(c, 0);
  const Planes copy = Planes::reserve(jobs.scratch_bytes, Planes::padded(area), bytes);
  const CodePlace place{copy.offset, copy.pitch(), bytes, true};
  jobs.staged.push_back(
      {{Stage::Kind::unpack}, static_cast<uint32_t>(jobs.unpackings.size()), as_area(area)});
  jobs.links.push_back({static_cast<uint32_t>(jobs.unpackings.size()), jobs.frame(),
                        static_cast<uint8_t>(component.plane), PictureLink::kUnpacking});
  jobs.unpackings.push_back(
      {as_area(area), plane.address, plane.pitch, field, (1U << component.field_bits) - 1, place});
  return place;
}

/// What the first level reads: the codes of each component, or else the picture's DCT blocks.
struct Sources {
  const DevicePicture& picture;
  std::vector<CodePlace> codes;
};

/// Plans the wavelet and the blocks of a tile-component, or of the three that the colour transform joins.
class WaveletPlanner {
 public:
  WaveletPlanner(const Coding& coding, const TileLayout& layout, int first, int count, uint32_t first_block,
                 Jobs& jobs)
      : coding_(coding),
        layout_(layout),
        first_(first),
        count_(count),
        first_block_(first_block),
        jobs_(jobs),
        top_(parameters(0).coding.levels) {}

  void plan(const Sources& sources) {
    Planes low;
    for (int r = top_; r >= std::min(top_, 1) && !area(r).empty(); --r) {
      const Planes above = std::exchange(
          low, Planes::reserve(jobs_.scratch_bytes,
                               r == 0 ? Planes::padded(area(r)) : Planes::for_bands_of(area(r)), 4, count_));
      const Planes high =
          r == 0 ? low : Planes::reserve(jobs_.scratch_bytes, low.area, is_wide(r) ? 4 : 2, 3 * count_);
      if (r > 1) spent_ = {low.offset, low.offset + count_ * low.plane_bytes()};
      if (r == top_) add_first_level(sources, low, high);
      for (int m = 0; m < count_; ++m) {
        if (r != top_) add_later_level(r, m, above, low, high);
        for (int band = 0; band < 3 && r > 0; ++band) add_blocks(m, r, band, high, 3 * m + band);
        if (r <= 1) add_blocks(m, 0, 0, low, m);
      }
    }
  }

 private:
  const ComponentParameters& parameters(int member) const {
    return coding_.stored().components[first_ + member];
  }
  const Rect& area(int resolution) const { return layout_.resolutions(first_)[resolution].area; }

  bool is_wide(int resolution) const {
    int bits = 0;
    for (int i = 0; i < 3 * count_; ++i)
      bits = std::max(bits, used_bits(parameters(i / 3), resolution, i % 3));
    return bits > 15;
  }

  AnalysisJob level_job(int resolution, int first_member, int members, const Planes& low,
                        const Planes& high) const {
    AnalysisJob job = analysis_job(area(resolution), resolution == 0, first_member, low, high);
    job.last = resolution <= 1;
    for (int m = 0; m < members; ++m) job.gains[m] = gains(first_member + m, resolution);
    return job;
  }

  std::array<float, 4> gains(int member, int resolution) const {
    const int depth = coding_.canvas().components[first_ + member].depth;
    std::array<float, 4> sizes =
        resolution == 0 ? std::array<float, 4>{1, 1, 1, 1} : filter_gains(area(resolution));
    if (resolution <= 1) sizes[0] *= step_size(parameters(member), depth, 0, 0);
    for (int band = 0; band < 3 && resolution > 0; ++band)
      sizes[band + 1] *= step_size(parameters(member), depth, resolution, band);
    return {1 / sizes[0], 1 / sizes[1], 1 / sizes[2], 1 / sizes[3]};
  }

  void add_first_level(const Sources& sources, const Planes& low, const Planes& high) {
    AnalysisJob job = level_job(top_, 0, count_, low, high);
    job.peak = (1U << coding_.canvas().components[first_].depth) - 1;
    if (coding_.format().in_blocks) {
      read_blocks(job, area(top_), sources.picture[first_]);
      link(first_, 0);
      add({Stage::Kind::from_blocks, 0, parameters(0).coding.reversible}, job);
      return;
    }
    const Corner corner = Corner::of(area(top_));
    for (int m = 0; m < count_; ++m) {
      CodePlace& source = job.sources[m] = sources.codes[first_ + m];
      source.origin += corner.y * source.pitch + corner.x * source.sample_bytes;
      if (!source.in_scratch) link(coding_.format().components[first_ + m].plane, m);
    }
    add({Stage::Kind::from_pixels, 0, parameters(0).coding.reversible, job.sources[0].sample_bytes == 2,
         count_ == 3},
        job);
  }

  void add_later_level(int resolution, int member, const Planes& above, const Planes& low,
                       const Planes& high) {
    AnalysisJob job = level_job(resolution, member, 1, low, high);
    const Corner corner = Corner::of(area(resolution));
    job.sources[0] = {above.at(member, corner.x, corner.y), above.pitch(), 4, true};
    add({Stage::Kind::from_plane, static_cast<int8_t>(top_ - resolution), parameters(0).coding.reversible},
        job);
  }

  /// For the first level that is about to be added.
  void link(int plane, int source) {
    jobs_.links.push_back({static_cast<uint32_t>(jobs_.first_levels.size()), jobs_.frame(),
                           static_cast<uint8_t>(plane), static_cast<uint8_t>(source)});
  }

  void add(Stage stage, const AnalysisJob& job) {
    auto& list = stage.kind == Stage::Kind::from_plane ? jobs_.later_levels : jobs_.first_levels;
    jobs_.staged.push_back({stage, static_cast<uint32_t>(list.size()), job.area});
    list.push_back(job);
  }

  uint64_t reserve_room(uint32_t bytes) {
    return reserve(spent_.start + bytes <= spent_.end ? spent_.start : jobs_.scratch_bytes, bytes);
  }

  void add_blocks(int member, int resolution, int band_index, const Planes& planes, int plane) {
    const Resolution& owner = layout_.resolutions(first_ + member)[resolution];
    const Band& band = owner.bands[band_index];
    BlockJob job{};
    job.pitch = planes.pitch();
    job.frame = jobs_.frame();
    job.band = static_cast<uint16_t>(jobs_.band_count + (first_ + member) * (3 * top_ + 1) +
                                     band_number(resolution, band_index));
    job.most_bits = static_cast<uint8_t>(
        used_bits(coding_.parameters().components[first_ + member], resolution, band_index));
    job.spare_bits =
        static_cast<int8_t>(used_bits(parameters(member), resolution, band_index) - job.most_bits);
    job.wide = planes.element_bytes == 4;

    const bool layered = coding_.parameters().layers > 1;
    uint32_t index = first_block_ + band.first_block;
    for (int64_t y = band.blocks.y0; y < band.blocks.y1; ++y) {
      for (int64_t x = band.blocks.x0; x < band.blocks.x1; ++x) {
        const Rect block = owner.block_grid.cell(x, y).clipped(band.area);
        job.coefficients = planes.at(plane, block.x0, block.y0);
        job.width = static_cast<uint16_t>(block.width());
        job.height = static_cast<uint16_t>(block.height());
        job.room = reserve_room(layered ? job.refinement_end() : job.cleanup_end());
        jobs_.blocks[index++] = job;
      }
    }
  }

  const Coding& coding_;
  const TileLayout& layout_;
  int first_;
  int count_;
  uint32_t first_block_;
  Jobs& jobs_;
  int top_;
  /// Of an LL plane. The wavelet is done with it before any block is coded, so blocks can have it as their
  /// room.
  struct {
    uint64_t start = 0;
    uint64_t end = 0;
  } spent_;
};

}  // namespace

void Jobs::clear() {
  clear_streams();
  unpackings.clear();
  first_levels.clear();
  later_levels.clear();
  staged.clear();
  links.clear();
  band_count = 0;
}

bool plans_alike(const DevicePicture& one, const DevicePicture& other) {
  return std::ranges::equal(one, other, [](const DevicePlane& a, const DevicePlane& b) {
    return a.pitch == b.pitch && a.blocks == b.blocks &&
           (a.address - b.address) % (kLaneColumns * sizeof(uint16_t)) == 0;
  });
}

AnalysisJob analysis_job(const Rect& area, bool flat, int member, const Planes& low, const Planes& high) {
  const Corner corner = Corner::of(area);
  const int halving = flat ? 0 : 1;
  AnalysisJob job{};
  job.area = corner.local(area);
  job.low = low.at(member, corner.x >> halving, corner.y >> halving);
  job.high = high.at(3 * member, corner.x >> halving, corner.y >> halving);
  job.pitch = static_cast<uint32_t>(low.area.width());
  job.plane_size = static_cast<uint32_t>(low.area.count());
  job.wide = high.element_bytes == 4;
  job.flat = flat;
  return job;
}

void read_blocks(AnalysisJob& job, const Rect& area, const DevicePlane& plane) {
  const Corner corner = Corner::of(area);
  job.sources[0] = {plane.address, plane.pitch, 0, false};
  job.blocks = plane.blocks;
  job.corner_x = static_cast<uint32_t>(corner.x);
  job.corner_y = static_cast<uint32_t>(corner.y);
}

void list_steps(const Coding& coding, bool coded, std::vector<BandStep>& steps) {
  for (int c = 0; c < std::ssize(coding.canvas().components); ++c) {
    const ComponentParameters& own = coding.parameters().components[c];
    for (int r = 0; r <= own.coding.levels; ++r) {
      for (int band = 0; band < (r == 0 ? 1 : 3); ++band) {
        const double ratio = std::min(
            1.0, double{step_size(coding.stored().components[c], 0, r, band)} / step_size(own, 0, r, band));
        const uint32_t scale = coded ? 2 * static_cast<uint32_t>(ratio * (BandStep::kUnit >> 1)) : 0;
        steps.push_back(
            {scale, static_cast<uint32_t>(magnitude_bits(own, r, band)), coding.weight(c, r, band)});
      }
    }
  }
}

size_t Planner::lay_out(const Coding& coding) {
  LayoutTotals().add(coding.canvas(), coding.canvas().all_tiles(), coding.parameters());
  layouts_.resize(coding.canvas().tile_count());
  for (size_t tile = 0; tile < layouts_.size(); ++tile)
    layouts_[tile].update(coding.canvas(), tile, coding.parameters());
  return coding.head_size() + empty_stream_size(layouts_, packet_options(coding));
}

void Planner::plan(const Coding& coding, const DevicePicture& picture, Jobs& jobs) const {
  const int components = static_cast<int>(coding.canvas().components.size());
  jobs.begin_frame(packet_options(coding), coding.settings().max_bytes != 0);
  Sources sources{picture, {}};
  for (int c = 0; c < components && !coding.format().in_blocks; ++c)
    sources.codes.push_back(plan_source(coding, c, picture, jobs));
  for (size_t tile = 0; tile < layouts_.size(); ++tile) {
    const uint32_t first_block = jobs.add_tile(layouts_[tile], tile, packet_options(coding));
    for (int c = 0, count = 0; c < components; c += count) {
      count = c == 0 && coding.parameters().colour_transform ? 3 : 1;
      WaveletPlanner(coding, layouts_[tile], c, count, first_block, jobs).plan(sources);
    }
  }
  jobs.band_count += coding.band_count();
}

}  // namespace cudaj2k::encode
