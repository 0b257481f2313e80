#include "cuda/codestream/boxes.h"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "cuda/codestream/limits.h"

namespace cudaj2k {
namespace {

constexpr uint32_t box_type(std::string_view name) {
  return name[0] << 24 | name[1] << 16 | name[2] << 8 | name[3];
}

template <size_t kSize>
bool starts_with(Bytes data, const std::array<uint8_t, kSize>& prefix) {
  return data.size() >= kSize && std::ranges::equal(data.first(kSize), prefix);
}

struct Box {
  uint32_t type;
  ByteReader content;
};

Box next_box(ByteReader& in) {
  uint64_t length = in.u32();
  const uint32_t type = in.u32();
  size_t header = 8;
  if (length == 1) {
    length = in.number(8);
    header = 16;
  }
  // The codestream knows its own end, and writers get this length wrong.
  if (length == 0 || type == box_type("jp2c")) return {type, {in.take(in.left()), "a box"}};
  expect(length >= header, "a box is shorter than its header");
  return {type, {in.take(length - header), "a box"}};
}

enum ColourMethod : uint8_t { kEnumerated = 1, kCodePoints = 5 };

ColourSpace read_colour_space(ByteReader& in, std::optional<Colorimetry>& colorimetry) {
  const uint8_t method = in.u8();
  in.take(2);
  if (method == kCodePoints) {
    colorimetry = {in.u16(), in.u16(), in.u16(), in.u8() >= 0x80};
    return colorimetry->matrix == 0 ? ColourSpace::rgb : ColourSpace::ycbcr;
  }
  if (method != kEnumerated) return ColourSpace::unknown;
  const uint32_t space = in.u32();
  if (space == 3 || space == 18 || space == 24)
    colorimetry = {1, 13, 6, true, true};  // As in JPEG, not as in video.
  switch (space) {
    case 16:  // sRGB
    case 20:  // e-sRGB
    case 21:  // ROMM
      return ColourSpace::rgb;
    case 15:  // Bi-level, with 1 for white
    case 17:
      return ColourSpace::grey;
    case 1:  // YCbCr (1) to (3)
    case 3:
    case 4:
    case 18:  // sYCC
    case 22:  // YPbPr
    case 23:
    case 24:  // e-sYCC
      return ColourSpace::ycbcr;
    case 12:
      return ColourSpace::cmyk;
    case 13:
      return ColourSpace::ycck;
    case 11:  // CMY, CIELab
    case 14:
      return ColourSpace::other;
    default:
      return ColourSpace::unknown;
  }
}

void read_channel_definitions(ByteReader& in, BoxInfo& info) {
  enum : uint8_t { kColour, kOpacity, kPremultipliedOpacity };
  for (int count = in.u16(); count > 0; --count) {
    const int channel = in.u16();
    const int type = in.u16();
    const int colour = in.u16();
    if (type == kColour && colour >= 1 && colour <= 3) info.colours[colour - 1] = channel;
    if (type == kOpacity || type == kPremultipliedOpacity) info.alpha = channel;
  }
}

void read_palette(ByteReader& in, Palette& palette) {
  const int entries = in.u16();
  palette = {std::vector<Palette::Column>(in.u8()), {}};
  expect(entries > 0 && !palette.columns.empty(), "the palette is empty");
  for (Palette::Column& column : palette.columns) {
    const uint8_t format = in.u8();
    column = {(format & 0x7F) + 1, format >= 0x80};
    limits::kDepth.check(column.depth);
  }
  for (int entry = 0; entry < entries; ++entry) {
    for (const auto [depth, is_signed] : palette.columns) {
      palette.codes.push_back((in.number((depth + 7) / 8) + (is_signed ? 1 << (depth - 1) : 0)) %
                              (1 << depth));
    }
  }
}

void read_channel_sources(ByteReader& in, std::vector<ChannelSource>& channels) {
  for (channels.clear(); in.left() >= 4;) {
    const int component = in.u16();
    const bool looked_up = in.u8() != 0;
    const int column = in.u8();
    channels.push_back({component, looked_up ? column : ChannelSource::kDirect});
  }
}

/// The resolution for display outranks that of capture.
void read_resolutions(ByteReader& in, double& pixel_aspect) {
  constexpr size_t kResolutionBytes = 10;
  constexpr double kMostSkewed = 100;
  for (bool for_display = false; in.left() >= 8 + kResolutionBytes && !for_display;) {
    for_display = ByteReader(in.take(8).last(4), "").u32() == box_type("resd");
    const std::array<uint16_t, 4> ratios = {in.u16(), in.u16(), in.u16(),
                                            in.u16()};  // Vertical, then horizontal.
    const std::array exponents = {static_cast<int8_t>(in.u8()), static_cast<int8_t>(in.u8())};
    if (std::ranges::min(ratios) == 0) continue;
    const double aspect =
        std::pow(10, exponents[0] - exponents[1]) * ratios[0] / ratios[1] * ratios[3] / ratios[2];
    if (aspect > 1 / kMostSkewed && aspect < kMostSkewed) pixel_aspect = aspect;
  }
}

void read_header_box(ByteReader& in, BoxInfo& info) {
  while (in.left() >= 8) {
    Box box = next_box(in);
    // The first colour box that is understood counts, unless a later one has code points.
    if (box.type == box_type("colr") &&
        (info.colour_space == ColourSpace::unknown ||
         (box.content.left() >= 10 && box.content.rest()[0] == kCodePoints))) {
      info.colour_space = read_colour_space(box.content, info.colorimetry);
    } else if (box.type == box_type("cdef")) {
      read_channel_definitions(box.content, info);
    } else if (box.type == box_type("res ")) {
      read_resolutions(box.content, info.pixel_aspect);
    } else if (box.type == box_type("pclr")) {
      read_palette(box.content, info.palette);
    } else if (box.type == box_type("cmap")) {
      read_channel_sources(box.content, info.channels);
    }
  }
}

void read_uuid_box(ByteReader& in, BoxInfo& info) {
  if (in.left() >= kExifUuid.size() && std::ranges::equal(in.take(kExifUuid.size()), kExifUuid))
    info.exif.assign_range(in.rest());
}

}  // namespace

bool starts_with_codestream(Bytes data) { return starts_with<4>(data, {0xFF, 0x4F, 0xFF, 0x51}); }

bool starts_with_codestream_box(Bytes data) {
  if (data.size() < 8 || !starts_with_codestream(data.subspan(8))) return false;
  const uint32_t type = ByteReader(data.subspan(4), "").u32();
  return type == box_type("jp2c") || type == box_type("c2pj");  // Some write it backward.
}

bool starts_with_signature_box(Bytes data) {
  return starts_with<12>(data, {0, 0, 0, 12, 'j', 'P', ' ', ' ', 0x0D, 0x0A, 0x87, 0x0A});
}

Bytes unwrap(Bytes frame, BoxInfo& info, Bytes* first_boxes) {
  info = {};
  if (starts_with_codestream(frame)) return frame;
  if (starts_with_codestream_box(frame)) {
    info.wrapping = Wrapping::codestream_box;
    return frame.subspan(8);
  }
  expect(starts_with_signature_box(frame),
         "the data starts with neither a JPEG 2000 codestream nor a JP2 signature");
  info.wrapping = Wrapping::jp2;
  ByteReader in(frame, "the JP2 file");
  next_box(in);
  for (const uint8_t* first = in.rest().data();;) {
    if (first_boxes != nullptr) *first_boxes = {first, in.rest().data()};
    Box box = next_box(in);
    if (box.type == box_type("ftyp")) first = in.rest().data();
    if (box.type == box_type("jp2c")) return box.content.rest();
    if (box.type == box_type("ftyp") && box.content.u32() == box_type("jph ")) info.wrapping = Wrapping::jph;
    if (box.type == box_type("jp2h")) read_header_box(box.content, info);
    if (box.type == box_type("uuid")) read_uuid_box(box.content, info);
  }
}

}  // namespace cudaj2k
