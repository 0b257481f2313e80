#include "cuda/codestream/box_writer.h"

#include <algorithm>
#include <cmath>

#include "cuda/codestream/byte_writer.h"

namespace cudaj2k {
namespace {

ByteWriter code_points_box(const Colorimetry& colour) {
  ByteWriter content;
  return content.number(5, 1)
      .number(0, 2)
      .number(colour.primaries, 2)
      .number(colour.transfer, 2)
      .number(colour.matrix, 2)
      .number(colour.full_range ? 0x80 : 0, 1);
}

/// Profiles of a matrix and curves, which connect through XYZ, have a method that every reader knows.
ByteWriter profile_box(Bytes profile) {
  constexpr size_t kConnectionSpace = 20;
  const bool restricted = profile.size() > kConnectionSpace && profile[kConnectionSpace] == 'X';
  return ByteWriter().number(restricted ? 2 : 3, 1).number(0, 2).bytes(profile);
}

ByteWriter enumerated_colour_box(ColourSpace space) {
  constexpr std::array<uint8_t, 7> kNumbers = {0, 17, 16, 18, 12, 13, 0};
  return ByteWriter().number(1, 1).number(0, 2).number(kNumbers[static_cast<int>(space)], 4);
}

/// Readers take the first box that they understand. A profile describes the components only if they are grey
/// or RGB. Otherwise it comes last, for those who know to apply it to the result.
void add_colour_boxes(ByteWriter& boxes, const BoxInfo& info, bool is_jph) {
  const bool has_profile = !info.icc_profile.empty();
  if (!has_profile || info.colour_space > ColourSpace::rgb || info.colorimetry) {
    // JP2 has to name a colour space first, and its plain readers pass over the code points that follow. In
    // JPH those come first, but a reader that passes over them must not take YCbCr for RGB.
    const bool named_first = !is_jph || !info.colorimetry;
    const ByteWriter name = enumerated_colour_box(info.colour_space);
    if (named_first && info.colour_space != ColourSpace::unknown) boxes.box("colr", name);
    if (info.colorimetry) boxes.box("colr", code_points_box(*info.colorimetry));
    if (!named_first && info.colour_space == ColourSpace::ycbcr) boxes.box("colr", name);
  }
  if (has_profile) boxes.box("colr", profile_box(info.icc_profile));
}

void add_palette_boxes(ByteWriter& boxes, const BoxInfo& info) {
  const std::vector<Palette::Column>& columns = info.palette.columns;
  ByteWriter palette;
  palette.number(info.palette.codes.size() / columns.size(), 2).number(columns.size(), 1);
  for (const Palette::Column& column : columns) palette.number(column.depth - 1, 1);
  for (size_t i = 0; i < info.palette.codes.size(); ++i)
    palette.number(info.palette.codes[i], (columns[i % columns.size()].depth + 7) / 8);
  ByteWriter map;
  for (const ChannelSource& channel : info.channels)
    map.number(channel.component, 2).number(1, 1).number(channel.column, 1);
  boxes.box("pclr", palette).box("cmap", map);
}

ByteWriter file_start(bool is_jph) {
  const std::string_view brand = is_jph ? "jph " : "jp2 ";
  return ByteWriter()
      .box("jP  ", ByteWriter().number(0x0D0A870A, 4))
      .box("ftyp", ByteWriter().text(brand).number(0, 4).text(brand));
}

ByteWriter channels_box(const BoxInfo& info) {
  const int colours = info.colour_space == ColourSpace::grey ? 1 : 3;
  ByteWriter content;
  content.number(colours + (info.alpha > 0 ? 1 : 0), 2);
  for (int c = 0; c < colours; ++c)
    content.number(info.colours[c] < 0 ? c : info.colours[c], 2).number(0, 2).number(c + 1, 2);
  if (info.alpha > 0) content.number(info.alpha, 2).number(1, 2).number(0, 2);
  return content;
}

/// The vertical resolution over the horizontal one is the pixel's aspect. The horizontal one is a pixel a
/// millimetre.
ByteWriter resolution_box(double pixel_aspect) {
  int64_t best = 1;
  const auto error = [&](int64_t denominator) {
    return std::abs(std::remainder(pixel_aspect * static_cast<double>(denominator), 1));
  };
  for (int64_t denominator = 2; denominator <= 600; ++denominator)
    best = error(denominator) < error(best) - 1e-6 ? denominator : best;
  ByteWriter content;
  content.number(std::llround(pixel_aspect * static_cast<double>(best)), 2)
      .number(best, 2)
      .number(1, 2)
      .number(1, 2)
      .number(0x0303, 2);
  return ByteWriter().box("resd", content);
}

ByteWriter header_box(const Canvas& canvas, const BoxInfo& info, bool is_jph) {
  constexpr uint8_t kVaries = 255;
  constexpr uint8_t kWaveletCompression = 7;
  const uint8_t first = canvas.components[0].format();
  const bool alike =
      std::ranges::all_of(canvas.components, [&](const ComponentInfo& c) { return c.format() == first; });
  ByteWriter boxes;
  boxes.box("ihdr", ByteWriter()
                        .number(canvas.image.height(), 4)
                        .number(canvas.image.width(), 4)
                        .number(canvas.components.size(), 2)
                        .number(alike ? first : kVaries, 1)
                        .number(kWaveletCompression, 1)
                        .number(info.colour_space == ColourSpace::unknown ? 1 : 0, 1)
                        .number(0, 1));
  ByteWriter formats;
  for (const ComponentInfo& component : canvas.components) formats.number(component.format(), 1);
  if (!alike) boxes.box("bpcc", formats);
  add_colour_boxes(boxes, info, is_jph);
  if (!info.palette.columns.empty()) add_palette_boxes(boxes, info);
  if (info.alpha > 0 || info.colours[0] > 0) boxes.box("cdef", channels_box(info));
  if (info.pixel_aspect != 1) boxes.box("res ", resolution_box(info.pixel_aspect));
  return boxes;
}

}  // namespace

std::vector<uint8_t> codestream_box_header(size_t codestream_bytes) {
  return ByteWriter().box_header("jp2c", codestream_bytes).take();
}

std::vector<uint8_t> file_header(const Canvas& canvas, bool is_jph, const BoxInfo& info,
                                 size_t codestream_bytes) {
  // The name that XMP's specification gives.
  constexpr std::string_view kXmp = "\xBE\x7A\xCF\xCB\x97\xA9\x42\xE8\x9C\x71\x99\x94\x91\xE3\xAF\xAC";
  ByteWriter file = file_start(is_jph);
  file.box("jp2h", header_box(canvas, info, is_jph));
  if (!info.exif.empty()) file.box("uuid", ByteWriter().text(kExifUuid).bytes(info.exif));
  if (!info.xmp.empty()) file.box("uuid", ByteWriter().text(kXmp).bytes(info.xmp));
  return file.box_header("jp2c", codestream_bytes).take();
}

std::vector<uint8_t> jph_header(Bytes boxes) {
  return file_start(true).bytes(boxes).box_header("jp2c", 0).take();
}

void set_codestream_size(std::span<uint8_t> header, size_t codestream_bytes) {
  if (!header.empty()) std::ranges::copy_backward(codestream_box_header(codestream_bytes), header.end());
}

}  // namespace cudaj2k
