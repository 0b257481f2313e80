#include "cuda/codestream/box_writer.h"

#include <algorithm>
#include <string_view>

namespace cudaj2k {
namespace {

class Writer {
 public:
  Writer& number(uint64_t value, int bytes) {
    while (bytes-- > 0) bytes_.push_back(static_cast<uint8_t>(value >> 8 * bytes));
    return *this;
  }

  Writer& text(std::string_view letters) {
    for (const char letter : letters) bytes_.push_back(letter);
    return *this;
  }

  Writer& box_header(std::string_view type, size_t content_bytes) {
    return number(content_bytes + 8, 4).text(type);
  }

  Writer& box(std::string_view type, const Writer& content) {
    box_header(type, content.bytes_.size());
    bytes_.insert(bytes_.end(), content.bytes_.begin(), content.bytes_.end());
    return *this;
  }

  std::vector<uint8_t> take() { return std::move(bytes_); }

 private:
  std::vector<uint8_t> bytes_;
};

uint8_t format_of(const ComponentInfo& component) {
  return (component.depth - 1) | (component.is_signed ? 0x80 : 0);
}

Writer header_box(const Canvas& canvas, ColourSpace colour_space) {
  constexpr uint8_t kVaries = 255;
  constexpr uint8_t kWaveletCompression = 7;
  const uint8_t first = format_of(canvas.components[0]);
  const bool alike =
      std::ranges::all_of(canvas.components, [&](const ComponentInfo& c) { return format_of(c) == first; });
  Writer boxes;
  boxes.box("ihdr", Writer()
                        .number(canvas.image.height(), 4)
                        .number(canvas.image.width(), 4)
                        .number(canvas.components.size(), 2)
                        .number(alike ? first : kVaries, 1)
                        .number(kWaveletCompression, 1)
                        .number(0, 2));
  Writer formats;
  for (const ComponentInfo& component : canvas.components) formats.number(format_of(component), 1);
  if (!alike) boxes.box("bpcc", formats);
  const uint32_t enumerated = colour_space == ColourSpace::grey    ? 17
                              : colour_space == ColourSpace::ycbcr ? 18
                                                                   : 16;
  return boxes.box("colr", Writer().number(1, 1).number(0, 2).number(enumerated, 4));
}

}  // namespace

std::vector<uint8_t> codestream_box_header(size_t codestream_bytes) {
  return Writer().box_header("jp2c", codestream_bytes).take();
}

std::vector<uint8_t> file_header(const Header& header, ColourSpace colour_space, size_t codestream_bytes) {
  const std::string_view brand = header.ht_magnitude_bound > 0 ? "jph " : "jp2 ";
  return Writer()
      .box("jP  ", Writer().number(0x0D0A870A, 4))
      .box("ftyp", Writer().text(brand).number(0, 4).text(brand))
      .box("jp2h", header_box(header.canvas, colour_space))
      .box_header("jp2c", codestream_bytes)
      .take();
}

}  // namespace cudaj2k
