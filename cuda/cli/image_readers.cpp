#include "cuda/cli/image_readers.h"

#include <png.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <memory>
#include <sstream>

#include "cuda/codestream/limits.h"

namespace cudaj2k::cli {
namespace {

/// `depths` are those of the channels, which lie in the top bits of `stored_bits`.
SourceImage blank_image(Size size, const std::vector<int>& depths, int stored_bits, bool is_signed = false) {
  expect(size.width > 0 && size.height > 0 && std::ranges::min(depths) > 0, "the image is empty");
  limits::check_size(size);
  limits::kSamples.check(size.width * size.height * std::ssize(depths));
  limits::kDepth.check(stored_bits);
  const uint8_t bytes = stored_bits > 8 ? 2 : 1;
  SourceImage image{{size, depths.size() < 3 ? ColourSpace::grey : ColourSpace::rgb, {}}, {}, {}};
  for (size_t c = 0; c < depths.size(); ++c) {
    const SampleField field{bytes, static_cast<uint8_t>(bytes * depths.size()),
                            static_cast<uint8_t>(bytes * c), static_cast<uint8_t>(stored_bits - depths[c]),
                            false};
    image.format.components.push_back({{depths[c], is_signed}, 0, field, 8 * bytes - field.shift});
  }
  image.boxes.colour_space = image.format.colour_space;
  if (depths.size() % 2 == 0) image.boxes.alpha = static_cast<int>(depths.size()) - 1;
  return image;
}

/// Passes each number of the raster through `convert`.
template <class Convert>
void read_raster(SourceImage& image, Bytes raster, bool big_endian, const Convert& convert) {
  const SampleField field = image.format.components[0].field;
  raster =
      ByteReader(raster, "the image").take(image.format.size.width * image.format.size.height * field.step);
  image.samples.resize(raster.size());
  for (size_t i = 0; i < raster.size(); i += field.word_bytes) {
    const size_t last = i + field.word_bytes - 1;
    const auto code = static_cast<uint16_t>(convert(last == i    ? raster[i]
                                                    : big_endian ? raster[i] << 8 | raster[last]
                                                                 : raster[last] << 8 | raster[i]));
    std::memcpy(&image.samples[i], &code, field.word_bytes);
  }
}

std::istringstream text_at_start(Bytes file) {
  constexpr size_t kLongestHeader = 1 << 16;
  return std::istringstream(
      std::string(reinterpret_cast<const char*>(file.data()), std::min(file.size(), kLongestHeader)));
}

SourceImage read_pnm(Bytes file) {
  std::istringstream header = text_at_start(file.subspan(2));
  std::array<int64_t, 3> numbers{};
  for (int64_t& number : numbers) {
    for (std::string comment; (header >> std::ws).peek() == '#';) std::getline(header, comment);
    header >> number;
  }
  const auto [width, height, peak] = numbers;
  expect(header.good() && peak > 0 && peak <= UINT16_MAX, "the PNM header is not complete");
  const int depth = std::bit_width(static_cast<uint32_t>(peak));
  SourceImage image = blank_image({width, height}, std::vector(file[1] == '5' ? 1 : 3, depth), depth);
  read_raster(image, file.subspan(3 + static_cast<size_t>(header.tellg())), true, [&](int value) {
    expect(value <= numbers[2], "a sample is larger than the header allows");
    // JPEG 2000 has no white but the largest code. No two values become one.
    return (value * ((int64_t{1} << depth) - 1) + numbers[2] / 2) / numbers[2];
  });
  return image;
}

SourceImage read_pgx(Bytes file) {
  std::string line;
  std::getline(text_at_start(file), line);
  const bool is_signed = line.contains('-');
  std::string numbers = line.substr(std::min<size_t>(5, line.size()));
  std::erase_if(numbers, [](char c) { return c == '+' || c == '-'; });
  int depth = 0;
  Size size;
  std::istringstream(numbers) >> depth >> size.width >> size.height;
  SourceImage image = blank_image(size, {depth}, depth, is_signed);
  const int bias = is_signed ? 1 << (depth - 1) : 0;
  read_raster(image, file.subspan(std::min(line.size() + 1, file.size())), line.starts_with("PG ML"),
              [&](int value) {
                const int code = (value + bias) & (depth > 8 ? UINT16_MAX : UINT8_MAX);
                expect(code >> depth == 0, "a sample is larger than the header allows");
                return code;
              });
  return image;
}

/// sBIT counts only if the bits below it are the filling that it allows for, so that nothing is lost.
bool only_scaled(const SourceImage& image, int depth, int stored_bits) {
  const uint32_t bytes = stored_bits / 8;
  const uint32_t peak = (1U << depth) - 1;
  for (size_t i = 0; i < image.samples.size(); i += bytes) {
    uint32_t stored = 0;
    std::memcpy(&stored, &image.samples[i], bytes);
    const uint32_t code = stored >> (stored_bits - depth);
    if (stored != (code * ((1U << stored_bits) - 1) + peak / 2) / peak) return false;
  }
  return true;
}

constexpr std::array<png_byte, 5> kCodePointsChunk = {"cICP"};

void read_png_colour(png_structp png, png_infop info, BoxInfo& boxes) {
  png_charp name = nullptr;
  png_bytep profile = nullptr;
  int compression = 0;
  if (png_unknown_chunkp chunk = nullptr; png_get_unknown_chunks(png, info, &chunk) > 0 && chunk->size == 4) {
    boxes.colorimetry = {chunk->data[0], chunk->data[1], chunk->data[2], chunk->data[3] != 0};
  } else if (png_uint_32 length = 0; png_get_iCCP(png, info, &name, &compression, &profile, &length) != 0) {
    boxes.icc_profile.assign(profile, profile + length);
  }
}

SourceImage read_png(Bytes file) {
  const auto fail = [](png_structp, png_const_charp message) { throw std::runtime_error(message); };
  png_structp png =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, [](png_structp, png_const_charp) {});
  png_infop info = png_create_info_struct(png);
  const std::shared_ptr<void> release(nullptr, [&](void*) { png_destroy_read_struct(&png, &info, nullptr); });
  ByteReader in(file, "the PNG file");
  png_set_read_fn(png, &in, [](png_structp reading, png_bytep to, size_t size) {
    std::ranges::copy(static_cast<ByteReader*>(png_get_io_ptr(reading))->take(size), to);
  });
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, kCodePointsChunk.data(), 1);
  png_read_info(png, info);
  png_set_expand(png);
  png_set_swap(png);
  png_set_interlace_handling(png);
  png_read_update_info(png, info);

  const Size size{png_get_image_width(png, info), png_get_image_height(png, info)};
  const int bits = png_get_bit_depth(png, info);
  SourceImage image = blank_image(size, std::vector(png_get_channels(png, info), bits), bits);
  image.samples.resize(png_get_rowbytes(png, info) * size.height);
  std::vector<png_bytep> rows(size.height);
  for (size_t y = 0; y < rows.size(); ++y) rows[y] = &image.samples[y * png_get_rowbytes(png, info)];
  png_read_image(png, rows.data());

  if (png_color_8p significant = nullptr; png_get_sBIT(png, info, &significant) != 0) {
    const int depth = image.format.colour_space == ColourSpace::grey ? significant->gray : significant->green;
    if (depth > 0 && depth < bits && only_scaled(image, depth, bits))
      image.format = blank_image(size, std::vector(png_get_channels(png, info), depth), bits).format;
  }
  read_png_colour(png, info, image.boxes);
  return image;
}

}  // namespace

SourceImage read_image(Bytes file) {
  const std::string_view start(reinterpret_cast<const char*>(file.data()), std::min<size_t>(file.size(), 4));
  if (start == "\x89PNG") return read_png(file);
  if (start.starts_with("P5") || start.starts_with("P6")) return read_pnm(file);
  if (start.starts_with("PG ")) return read_pgx(file);
  throw Error(Fault::unsupported, "it is not a PNG, binary PGM or PPM, or PGX file");
}

}  // namespace cudaj2k::cli
