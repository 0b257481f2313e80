// From an application's DCT blocks to codestreams or bands.
#include "cuda/api/context.h"
#include "cuda/codestream/limits.h"

namespace cudaj2k::api {
namespace {

/// The pictures of a call, checked.
class Batch {
 public:
  Batch(const cudaj2k_context* context, const cudaj2k_dct_picture* pictures, size_t count,
        const void* outputs, cudaj2k_results** results) {
    require(context != nullptr && results != nullptr &&
                (count == 0 || (pictures != nullptr && outputs != nullptr)),
            "an argument is null");
    *results = nullptr;
    for (const cudaj2k_dct_picture& picture : std::span(pictures, count)) {
      try {
        pictures_.push_back(read(picture));
      } catch (const Error& error) {
        throw Error(error.fault(), "picture ", pictures_.size(), ": ", error.what());
      }
    }
  }

  std::span<const jpeg::BlockPicture> pictures() const { return pictures_; }

 private:
  jpeg::BlockPicture read(const cudaj2k_dct_picture& source) {
    require(source.width > 0 && source.height > 0, "it is empty");
    require(source.depth == 8 || source.depth == 12, "its depth must be 8 or 12");
    require(source.component_count >= 1 && source.component_count <= 4, "it must have 1 to 4 components");
    limits::check_size({source.width, source.height});
    jpeg::BlockPicture picture{{{source.width, source.height},
                                source.component_count < 3 ? ColourSpace::grey : ColourSpace::ycbcr,
                                {},
                                true},
                               {}};
    for (int c = 0; c < static_cast<int>(source.component_count); ++c) {
      const cudaj2k_dct_component& component = source.components[c];
      check_grid(source, c);
      picture.format.components.push_back(
          {{static_cast<int>(source.depth), false, static_cast<int>(component.subsampling_x),
            static_cast<int>(component.subsampling_y)},
           c,
           {},
           0});
      picture.blocks.planes[c] = SourcePlane::of_blocks(aligned(component), component.columns);
    }
    return picture;
  }

  /// Whether a count of blocks is the one needed, or that rounded up to MCUs of `widest` blocks.
  static bool fits(int64_t blocks, int64_t needed, uint32_t subsampling, uint32_t widest) {
    return blocks >= needed && blocks <= round_up(needed, ceil_div(widest, subsampling));
  }

  static void check_grid(const cudaj2k_dct_picture& picture, int c) {
    const cudaj2k_dct_component& component = picture.components[c];
    uint32_t across = 2;
    uint32_t down = 2;
    for (const cudaj2k_dct_component& other : std::span(picture.components, picture.component_count)) {
      across = std::max(across, other.subsampling_x);
      down = std::max(down, other.subsampling_y);
    }
    const auto [finest, coarsest] = std::minmax(component.subsampling_x, component.subsampling_y);
    require(finest >= 1 && coarsest <= 4, "the subsampling of component ", c, " must be from 1 to 4");
    require(component.blocks != nullptr, "component ", c, " has no blocks");
    const int64_t columns = ceil_div(picture.width, 8 * component.subsampling_x);
    const int64_t rows = ceil_div(picture.height, 8 * component.subsampling_y);
    require(fits(component.columns, columns, component.subsampling_x, across) &&
                fits(component.rows, rows, component.subsampling_y, down),
            "a grid of ", component.columns, 'x', component.rows, " blocks does not fit component ", c,
            ", which needs ", columns, 'x', rows);
    limits::kSamples.check(columns * rows * jpeg::kBlockSamples);
  }

  std::span<const int16_t> aligned(const cudaj2k_dct_component& component) {
    const std::span blocks(component.blocks,
                           size_t{component.columns} * component.rows * jpeg::kBlockSamples);
    if (reinterpret_cast<uintptr_t>(component.blocks) % InputPiece::kAlignment == 0) return blocks;
    return copies_.emplace_back(blocks.begin(), blocks.end());
  }

  std::vector<jpeg::BlockPicture> pictures_;
  std::vector<std::vector<int16_t>> copies_;
};

std::vector<std::shared_ptr<const encode::Coding>> codings_for(const Batch& batch,
                                                               const encode::Settings& settings) {
  std::vector<std::shared_ptr<const encode::Coding>> codings;
  for (const jpeg::BlockPicture& picture : batch.pictures()) {
    const bool as_before = !codings.empty() && codings.back()->format() == picture.format;
    codings.push_back(as_before ? codings.back()
                                : std::make_shared<encode::Coding>(picture.format, settings, BoxInfo()));
  }
  return codings;
}

/// Returns where the codestreams lie, in `frames`.
std::vector<cudaj2k_codestream> encode_all(cudaj2k_context& context, const Batch& batch,
                                           const encode::Settings& settings, std::vector<Memory>& frames) {
  const auto codings = codings_for(batch, settings);
  if (codings.empty()) return {};
  encode::Encoder& encoder = context.encoder;
  std::vector<cudaj2k_codestream> places(codings.size());
  frames.resize(codings.size());
  const encode::Coding& largest = **std::ranges::max_element(codings, {}, &encode::Coding::samples);
  const size_t depth = encoder.prepare(largest, {.host = largest.samples() * sizeof(int16_t)});
  const std::shared_ptr<void> stop(nullptr, [&](void*) { encoder.discard(); });
  for (size_t sent = 0, received = 0; received < codings.size(); ++received) {
    for (; sent < std::min(codings.size(), received + depth); ++sent) {
      encoder.submit(
          {codings[sent], codings[sent]->samples(), batch.pictures()[sent].blocks, [&, sent](size_t size) {
             frames[sent] = context.outputs->take_for_frame(size);
             places[sent] = {frames[sent].get(), size};
             return frames[sent].get();
           }});
    }
    if (const std::optional<Error> error = encoder.receive().error)
      throw Error(error->fault(), "picture ", received, ": ", error->what());
  }
  return places;
}

}  // namespace
}  // namespace cudaj2k::api

cudaj2k_status cudaj2k_dct_to_codestreams(cudaj2k_context* context, const cudaj2k_dct_picture* pictures,
                                          size_t count, cudaj2k_rate rate, cudaj2k_codestream* codestreams,
                                          cudaj2k_results** results) {
  using namespace cudaj2k;
  return api::guarded([&] {
    const api::Batch batch(context, pictures, count, codestreams, results);
    encode::Settings settings;
    settings.quality = rate.quality;
    settings.max_bytes = rate.max_bytes;
    auto owner = std::make_unique<cudaj2k_results>();
    std::ranges::copy(api::encode_all(*context, batch, settings, owner->codestreams), codestreams);
    *results = owner.release();
  });
}

cudaj2k_status cudaj2k_dct_to_bands(cudaj2k_context* context, const cudaj2k_dct_picture* pictures,
                                    size_t count, cudaj2k_wavelet wavelet, cudaj2k_memory memory,
                                    cudaj2k_bands* bands, cudaj2k_results** results) {
  using namespace cudaj2k;
  return api::guarded([&] {
    const api::Batch batch(context, pictures, count, bands, results);
    require(api::is_among(wavelet, CUDAJ2K_WAVELET_9_7) && api::is_among(memory, CUDAJ2K_MEMORY_DEVICE),
            "the wavelet or the memory is unknown");
    auto owner = std::make_unique<cudaj2k_results>();
    std::vector<jpeg::BandPlace> places;
    owner->bands = context->first_level.analyse(batch.pictures(), wavelet == CUDAJ2K_WAVELET_5_3,
                                                memory == CUDAJ2K_MEMORY_DEVICE, places);
    auto place = places.begin();
    for (size_t i = 0; i < count; ++i) {
      bands[i] = {};
      for (size_t band = 0; band < 4 * pictures[i].component_count; ++band, ++place) {
        bands[i].components[band / 4][band % 4] = {owner->bands.get() + place->offset, place->pitch,
                                                   static_cast<uint32_t>(place->size.width),
                                                   static_cast<uint32_t>(place->size.height)};
      }
    }
    *results = owner.release();
  });
}
