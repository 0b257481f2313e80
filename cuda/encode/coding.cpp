#include "cuda/encode/coding.h"

#include <bit>

#include "cuda/codestream/box_writer.h"
#include "cuda/codestream/header_writer.h"
#include "cuda/codestream/limits.h"
#include "cuda/encode/profiles.h"
#include "cuda/encode/quantiser.h"

namespace cudaj2k::encode {
namespace {

/// Keeps a frame within limits::kBytes, whatever it shows.
constexpr Limit kSamples{1 << 29, "samples"};

/// A side of 0 is as the other, or `usual` if both are.
Grid grid_of(Size size, int64_t usual, int64_t least, int64_t most, const char* what) {
  const auto log2 = [&](int64_t side, int64_t other) {
    side = side != 0 ? side : other != 0 ? other : usual;
    require(side >= least && side <= most && std::has_single_bit(static_cast<uint64_t>(side)), what,
            "' sides must be powers of two from ", least, " to ", most);
    return static_cast<uint8_t>(std::countr_zero(static_cast<uint64_t>(side)));
  };
  return {log2(size.width, size.height), log2(size.height, size.width)};
}

Grid block_grid(Size size) {
  constexpr int64_t kMostSamples = 4096;
  const auto beside = [](int64_t side) {
    return std::clamp<int64_t>(kMostSamples / std::max<int64_t>(side, 1), 4, 64);
  };
  const Grid grid = grid_of({size.width != 0 ? size.width : beside(size.height),
                             size.height != 0 ? size.height : beside(size.width)},
                            0, 4, 1024, "blocks");
  require(1 << (grid.width_log2 + grid.height_log2) <= kMostSamples, "a block may have at most 4096 samples");
  return grid;
}

Canvas canvas_of(const SourceFormat& format, Size tiles) {
  require(format.size.width > 0 && format.size.height > 0 && tiles.width >= 0 && tiles.height >= 0,
          "a size must be positive");
  limits::check_size(format.size);
  limits::kComponents.check(std::ssize(format.components));
  Canvas canvas{.profile = 0,
                .image = {0, 0, format.size.width, format.size.height},
                .first_tile = {},
                .components = {}};
  const auto within = [](int64_t side, int64_t whole) { return side != 0 ? std::min(side, whole) : whole; };
  canvas.first_tile = {0, 0, within(tiles.width, format.size.width),
                       within(tiles.height, format.size.height)};
  limits::kTiles.check(static_cast<int64_t>(canvas.tile_count()));
  for (const SourceComponent& component : format.components) {
    limits::kDepth.check(component.info.depth);
    canvas.components.push_back(component.info);
  }
  limits::kSamples.check(canvas.samples());
  return canvas;
}

ComponentCoding component_coding(const Settings& settings, const Canvas& canvas) {
  ComponentCoding coding{.levels = settings.levels.value_or(usual_levels(settings.profile, canvas)),
                         .blocks = block_grid(settings.blocks),
                         .block_style = block_style::kHt,
                         .reversible = settings.is_lossless()};
  require(coding.levels >= 0 && coding.levels <= kMaxLevels, "levels must be from 0 to ", kMaxLevels);
  const bool imf = settings.profile == Profile::imf;
  std::fill_n(coding.precincts.begin(), coding.levels + 1,
              grid_of(settings.precincts, imf ? 256 : 1 << 15, 2, 1 << 15, "precincts"));
  if (imf) coding.precincts[0] = {7, 7};
  return coding;
}

bool has_like_colours(const SourceFormat& format) {
  const std::vector<SourceComponent>& all = format.components;
  return format.colour_space == ColourSpace::rgb && !format.in_blocks && all.size() >= 3 &&
         all[1].info == all[0].info && all[2].info == all[0].info;
}

Role role_of(int component, ColourSpace space, bool colour_transform) {
  if (component >= (space == ColourSpace::grey ? 1 : 3)) return Role::other;
  const bool has_chroma = colour_transform || space == ColourSpace::ycbcr || space == ColourSpace::ycck;
  return has_chroma ? std::array{Role::luma, Role::blue_difference, Role::red_difference}[component]
                    : Role::luma;
}

}  // namespace

Coding::Coding(SourceFormat format, const Settings& settings, BoxInfo boxes)
    : format_(std::move(format)),
      settings_(settings),
      boxes_(std::move(boxes)),
      canvas_(canvas_of(format_, settings.tiles)),
      has_tlm_(settings.tlm.value_or(settings.profile != Profile::none)) {
  kSamples.check(canvas_.samples());
  require(settings.quality >= 0 && settings.quality <= 100, "quality must be from 1 to 100");
  require(settings.layers >= 1 && settings.layers <= kMostLayers, "layers must be from 1 to ", kMostLayers);
  parameters_.order = settings.order;
  parameters_.layers = settings.layers;
  parameters_.colour_transform = has_like_colours(format_);
  parameters_.components.assign(canvas_.components.size(),
                                {.coding = component_coding(settings, canvas_), .quantisation = {}});
  quantise(std::vector<double>(band_count()));
  choose_storage();
  check_profile(*this, boxes_.wrapping);
}

/// The first level is three quarters of the samples, and takes 16 bits unless its steps may be very fine.
void Coding::choose_storage() {
  constexpr size_t kSamplesForAByte = 5;
  stored_ = parameters_;
  if (settings_.max_bytes == 0) return;
  for (size_t c = 0; c < stored_.components.size(); ++c) {
    Quantisation& quantisation = stored_.components[c].quantisation;
    const bool narrow =
        canvas_.components[c].depth <= 12 && settings_.max_bytes * kSamplesForAByte < samples();
    for (int band = 0; band < quantisation.count; ++band) {
      const int exponent = narrow && band > 0 && band + 3 >= quantisation.count ? 15 : kLargestExponent;
      quantisation.steps[band] = exponent << 11 | quantisation.step(band).mantissa;
    }
  }
}

int Coding::least_octaves() const {
  int octaves = 0;
  for (size_t c = 0; c < stored_.components.size(); ++c) {
    const Quantisation& coded = parameters_.components[c].quantisation;
    for (int band = 0; band < coded.count; ++band)
      octaves = std::max(octaves,
                         coded.step(band).exponent - stored_.components[c].quantisation.step(band).exponent);
  }
  return octaves;
}

float Coding::weight(int component, int resolution, int band) const {
  // Steps are chosen so that their errors weigh alike.
  return settings_.is_lossless() ? reversible_weight(parameters_, component, resolution, band) : 1;
}

void Coding::quantise(std::span<const double> octaves) {
  const size_t bands = band_count() / canvas_.components.size();
  for (int c = 0; c < std::ssize(canvas_.components); ++c) {
    const Quantiser quantiser{canvas_.components[c], parameters_.components[c].coding.levels,
                              role_of(c, format_.colour_space, parameters_.colour_transform),
                              parameters_.colour_transform && c < 3};
    parameters_.components[c].quantisation =
        settings_.is_lossless()
            ? quantiser.reversible()
            : quantiser.irreversible(settings_.quality, octaves.subspan(c * bands, bands));
  }
  head_.clear();
  if (boxes_.wrapping == Wrapping::codestream_box) head_ = codestream_box_header(0);
  if (boxes_.wrapping >= Wrapping::jp2) head_ = file_header(canvas_, true, boxes_, 0);
  box_bytes_ = head_.size();
  head_.append_range(write_main_header(canvas_, parameters_));
}

void Coding::write_head(uint8_t* to, size_t rest) const {
  std::ranges::copy(head_, to);
  set_codestream_size({to, box_bytes_}, head_.size() - box_bytes_ + rest);
}

Coding Coding::coarser(std::span<const double> octaves) const {
  Coding copy = *this;
  copy.quantise(octaves);
  return copy;
}

}  // namespace cudaj2k::encode
