// The C interface, through its shared library.
#include <gmock/gmock.h>

#include <cmath>
#include <deque>
#include <numbers>

#include "cuda/api/cudaj2k.h"
#include "tests/support/decode.h"
#include "tests/support/jpeg.h"

namespace cudaj2k::test {
namespace {

using Numbers = std::vector<double>;

struct Source {
  explicit Source(const JpegRecipe& recipe) : jpeg(make_jpeg(recipe)), blocks(blocks_of(jpeg)) {
    const auto number = [](auto value) { return static_cast<uint32_t>(value); };
    picture = {number(recipe.size.x), number(recipe.size.y), number(recipe.depth), number(blocks.size()), {}};
    std::ranges::transform(blocks, picture.components, [&](const Blocks& own) {
      return cudaj2k_dct_component{own.coefficients.data(), number(own.grid.x), number(own.grid.y),
                                   number(own.subsampling.x), number(own.subsampling.y)};
    });
  }

  Data jpeg;
  std::vector<Blocks> blocks;
  cudaj2k_dct_picture picture{};
};

/// T.81, A.3.3, as it is written there.
Numbers samples_of(const Blocks& blocks, int depth) {
  const auto wave = [](int frequency, int place) {
    return std::cos((2 * (place % 8) + 1) * frequency * std::numbers::pi / 16) /
           (frequency == 0 ? std::sqrt(8) : 2);
  };
  Numbers samples;
  for (int y = 0; y < blocks.size.y; ++y) {
    for (int x = 0; x < blocks.size.x; ++x) {
      double sum = 0;
      for (int i = 0; i < 64; ++i)
        sum +=
            blocks.coefficients[64 * (y / 8 * blocks.grid.x + x / 8) + i] * wave(i % 8, x) * wave(i / 8, y);
      samples.push_back(std::clamp<double>(sum, -(1 << (depth - 1)), (1 << (depth - 1)) - 1));
    }
  }
  return samples;
}

/// T.800, F.4.8, along one line, which stays interleaved. The 9/7 filters are those of table J-3, not lifted.
void filter(double* line, int count, int stride, bool reversible) {
  if (count == 1) return;
  Numbers in(count);
  const auto at = [&](int i) {
    while (i < 0 || i >= count) i = i < 0 ? -i : 2 * (count - 1) - i;
    return in[i];
  };
  for (int i = 0; i < count; ++i) in[i] = line[i * stride];
  for (int i = 1; i < count && reversible; i += 2) in[i] -= std::floor((at(i - 1) + at(i + 1)) / 2);
  for (int i = 0; i < count && reversible; i += 2) in[i] += std::floor((at(i - 1) + at(i + 1) + 2) / 4);
  constexpr std::array<std::array<double, 5>, 2> kTaps = {
      {{0.602949018236, 0.266864118443, -0.078223266529, -0.016864118443, 0.026748757411},
       {1.115087052457, -0.591271763114, -0.057543526229, 0.091271763114, 0}}};
  for (int i = 0; i < count; ++i) {
    double sum = 0;
    for (int k = -4; k <= 4; ++k) sum += kTaps[i % 2][std::abs(k)] * at(i + k);
    line[i * stride] = reversible ? in[i] : sum;
  }
}

Numbers expected_bands(const Source& source, size_t c, bool reversible) {
  const auto [width, height] = source.blocks[c].size;
  Numbers samples = samples_of(source.blocks[c], static_cast<int>(source.picture.depth));
  if (reversible)
    std::ranges::transform(decode_with_libjpeg(source.jpeg)[c].samples, samples.begin(),
                           [&](int code) { return code - (1 << (source.picture.depth - 1)); });
  for (int x = 0; x < width; ++x) filter(&samples[x], height, width, reversible);
  for (int y = 0; y < height; ++y) filter(&samples[y * width], width, 1, reversible);
  return samples;
}

/// The largest difference.
double compare(const cudaj2k_band* bands, const Numbers& expected, Pair size, bool reversible,
               bool on_device) {
  double error = 0;
  for (int b = 0; b < 4; ++b) {
    const cudaj2k_band& band = bands[b];
    EXPECT_EQ(band.width, (size.x + 1 - b % 2) / 2);
    EXPECT_EQ(band.height, (size.y + 1 - b / 2) / 2);
    Data bytes(band.pitch * band.height + 1);
    if (on_device) {
      const std::unique_ptr<Queue> queue = device()->create_queue();
      queue->download(bytes.data(), static_cast<uint8_t*>(band.data), band.pitch, band.pitch, band.height);
      queue->finish(true);
    }
    for (size_t y = 0; y < band.height; ++y) {
      const uint8_t* row = (on_device ? bytes.data() : static_cast<uint8_t*>(band.data)) + y * band.pitch;
      for (size_t x = 0; x < band.width; ++x) {
        const double value = reversible ? reinterpret_cast<const int32_t*>(row)[x]
                                        : double{reinterpret_cast<const float*>(row)[x]};
        error = std::max(error, std::abs(value - expected[(2 * y + b / 2) * size.x + 2 * x + b % 2]));
      }
    }
  }
  return error;
}

class DctInterface : public testing::Test {
 protected:
  DctInterface() {
    EXPECT_EQ(cudaj2k_open(backend() == "cpu" ? CUDAJ2K_BACKEND_CPU : CUDAJ2K_BACKEND_CUDA, 0, &context_),
              CUDAJ2K_OK)
        << cudaj2k_last_error();
    for (const JpegRecipe& recipe : {JpegRecipe{.size = {271, 45}},
                                     {.size = {1, 1}},
                                     {.size = {1, 19}},
                                     {.size = {18, 1}, .components = 1},
                                     {.size = {40, 33}, .sampling = {2, 1}, .depth = 12}})
      pictures_.push_back(sources_.emplace_back(recipe).picture);
  }

  ~DctInterface() override {
    cudaj2k_close(context_);
    cudaj2k_release(results_);
  }

  void expect_bands(bool reversible, bool on_device) {
    std::vector<cudaj2k_bands> bands(pictures_.size());
    cudaj2k_release(results_);
    ASSERT_EQ(cudaj2k_dct_to_bands(context_, pictures_.data(), pictures_.size(),
                                   reversible ? CUDAJ2K_WAVELET_5_3 : CUDAJ2K_WAVELET_9_7,
                                   on_device ? CUDAJ2K_MEMORY_DEVICE : CUDAJ2K_MEMORY_HOST, bands.data(),
                                   &results_),
              CUDAJ2K_OK);
    for (size_t i = 0; i < bands.size(); ++i) {
      for (size_t c = 0; c < sources_[i].blocks.size(); ++c)
        EXPECT_LE(compare(bands[i].components[c], expected_bands(sources_[i], c, reversible),
                          sources_[i].blocks[c].size, reversible, on_device),
                  reversible ? 0 : 4e-6 * (1 << pictures_[i].depth))
            << i;
    }
  }

  cudaj2k_context* context_ = nullptr;
  cudaj2k_results* results_ = nullptr;
  std::deque<Source> sources_;
  std::vector<cudaj2k_dct_picture> pictures_;
};

TEST_F(DctInterface, BandsAgreeWithTheStandardsFormulas) {
  for (const bool reversible : {true, false}) {
    expect_bands(reversible, false);
    expect_bands(reversible, true);
  }
}

TEST_F(DctInterface, GivesExactCodestreamsForThousandsOfPictures) {
  std::vector<int16_t> shifted(1);
  shifted.append_range(sources_[0].blocks[0].coefficients);
  pictures_[0].components[0].blocks = &shifted[1];
  while (pictures_.size() < 2000) pictures_.push_back(pictures_[1 + pictures_.size() % 4]);
  std::vector<cudaj2k_codestream> codestreams(pictures_.size());
  ASSERT_EQ(cudaj2k_dct_to_codestreams(context_, pictures_.data(), pictures_.size(), {}, codestreams.data(),
                                       &results_),
            CUDAJ2K_OK);
  const auto bytes = [&](size_t i) {
    return Data(codestreams[i].data, codestreams[i].data + codestreams[i].size);
  };
  for (size_t i = 0; i < sources_.size(); ++i)
    EXPECT_TRUE(agree(decode_whole(bytes(i)), decode_with_libjpeg(sources_[i].jpeg), 0)) << i;
  for (size_t i = sources_.size(); i < pictures_.size(); ++i) ASSERT_TRUE(bytes(i) == bytes(1 + i % 4)) << i;
}

TEST_F(DctInterface, RefusesWhatDoesNotFitAndGoesOn) {
  std::vector<cudaj2k_codestream> codestreams(pictures_.size());
  const auto refusal = [&](const auto& change, cudaj2k_rate rate = {}) {
    std::vector<cudaj2k_dct_picture> pictures = pictures_;
    change(pictures[4]);
    EXPECT_EQ(cudaj2k_dct_to_codestreams(context_, pictures.data(), pictures.size(), rate, codestreams.data(),
                                         &results_),
              CUDAJ2K_REFUSED);
    EXPECT_EQ(results_, nullptr);
    return std::string(cudaj2k_last_error());
  };
  using testing::HasSubstr;
  EXPECT_EQ(refusal([](auto& p) { --p.components[1].columns; }),
            "picture 4: a grid of 2x5 blocks does not fit component 1, which needs 3x5");
  EXPECT_THAT(refusal([](auto& p) { p.components[0].rows += 4; }), HasSubstr("does not fit"));
  EXPECT_THAT(refusal([](auto& p) { p.components[2].blocks = nullptr; }), HasSubstr("no blocks"));
  EXPECT_THAT(refusal([](auto& p) { p.components[2].subsampling_y = 0; }), HasSubstr("from 1 to 4"));
  EXPECT_THAT(refusal([](auto& p) { p.component_count = 5; }), HasSubstr("1 to 4 components"));
  EXPECT_THAT(refusal([](auto& p) { p.depth = 16; }), HasSubstr("8 or 12"));
  EXPECT_THAT(refusal([](auto&) {}, {0, 20}), HasSubstr("too small for the headers"));
  ASSERT_EQ(
      cudaj2k_dct_to_codestreams(context_, pictures_.data(), 1, {0, 3000}, codestreams.data(), &results_),
      CUDAJ2K_OK);
  EXPECT_NEAR(codestreams[0].size, 2955, 45);
}

}  // namespace
}  // namespace cudaj2k::test
