#include "cuda/cli/image_files.h"

#include <png.h>

#include <cstring>
#include <format>
#include <fstream>

#include "cuda/cli/extension.h"

namespace cudaj2k::cli {
namespace {

namespace fs = std::filesystem;

/// Interleaves components as big-endian numbers, each passed through `convert(component, code)`.
template <class Convert>
std::string interleave(const Components& image, size_t first, size_t count, const Convert& convert) {
  const size_t bytes = image.info(first).depth > 8 ? 2 : 1;
  std::string body(image.codes(first).size() * count * bytes, 0);
  for (size_t c = 0; c < count; ++c) {
    size_t at = c * bytes;
    for (const uint16_t code : image.codes(first + c)) {
      const auto value = static_cast<uint16_t>(convert(first + c, code));
      body[at] = static_cast<char>(value >> 8);
      body[at + bytes - 1] = static_cast<char>(value);
      at += count * bytes;
    }
  }
  return body;
}

void write_pgx(const Components& image, const fs::path& path) {
  for (size_t c = 0; c < image.count(); ++c) {
    const std::string header = std::format("PG ML {}{} {} {}\n", image.info(c).is_signed ? '-' : '+',
                                           image.info(c).depth, image.width(c), image.height(c));
    fs::path name = path;
    name.replace_filename(path.stem().string() + "_" + std::to_string(c) + path.extension().string());
    write_file(name, header,
               interleave(image, c, 1, [bias = image.bias(c)](size_t, int code) { return code - bias; }));
  }
}

void write_pnm(const Components& image, const fs::path& path) {
  const std::string header = std::format("P{}\n{} {}\n{}\n", image.count() == 1 ? 5 : 6, image.width(0),
                                         image.height(0), (1 << image.info(0).depth) - 1);
  write_file(path, header, interleave(image, 0, image.count(), [](size_t, int code) { return code; }));
}

/// libpng's one-call writer takes 16-bit samples for linear light and alters them, hence the long way.
void write_png(const Components& image, const fs::path& path) {
  const int depth = image.info(0).depth;
  const int file_depth = depth > 8 ? 16 : 8;
  const uint32_t peak = (1U << depth) - 1;
  std::string body = interleave(image, 0, image.count(), [&](size_t, uint32_t code) {
    return (code * ((1U << file_depth) - 1) + peak / 2) / peak;
  });
  std::vector<png_bytep> rows(image.height(0));
  for (size_t y = 0; y < rows.size(); ++y)
    rows[y] = reinterpret_cast<png_bytep>(&body[y * (body.size() / rows.size())]);

  const auto fail = [](png_structp, png_const_charp message) { throw std::runtime_error(message); };
  const auto append = [](png_structp png, png_bytep data, size_t size) {
    static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<const char*>(data), size);
  };
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, nullptr);
  png_infop info = png_create_info_struct(png);
  const std::shared_ptr<void> release(nullptr, [&](void*) { png_destroy_write_struct(&png, &info); });
  std::string file;
  png_set_write_fn(png, &file, append, [](png_structp) {});
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  constexpr std::array kTypes = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                 PNG_COLOR_TYPE_RGBA};
  png_set_IHDR(png, info, image.width(0), image.height(0), file_depth, kTypes[image.count() - 1],
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  const auto bits = static_cast<png_byte>(depth);
  const png_color_8 significant{bits, bits, bits, bits, bits};
  png_set_sBIT(png, info, &significant);
  png_set_rows(png, info, rows.data());
  png_write_png(png, info, PNG_TRANSFORM_IDENTITY, nullptr);
  write_file(path, {}, file);
}

void require_alike(const Components& image, bool count_fits, const char* holds) {
  bool alike = count_fits;
  for (size_t c = 1; c < image.count(); ++c) {
    alike = alike && image.width(c) == image.width(0) && image.height(c) == image.height(0) &&
            image.info(c).depth == image.info(0).depth;
  }
  if (!alike)
    throw Error(Fault::unsupported, holds, " of one size and depth, and these ", image.count(),
                " are not that; write a .pgx file instead");
}

}  // namespace

void write_file(const fs::path& path, const std::string& header, const std::string& body) {
  std::ofstream file(path, std::ios::binary);
  file << header << body;
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

ImageWriter writer_for(const fs::path& path, const Components& image) {
  const std::string extension = extension_of(path);
  if (extension == ".pgx") return write_pgx;
  if (extension == ".png") {
    require_alike(image, image.count() <= 4, "PNG holds up to 4 components");
    return write_png;
  }
  if (extension == ".pnm" || extension == ".pgm" || extension == ".ppm") {
    require_alike(image, image.count() == 1 || image.count() == 3, "PNM holds 1 or 3 components");
    return write_pnm;
  }
  throw Error(Fault::unsupported, "the output ", path, " must end in .pgx, .pnm, .pgm, .ppm or .png");
}

}  // namespace cudaj2k::cli
