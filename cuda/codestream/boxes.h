// The JP2 and JPH file formats (T.800, Annex I), and the lone box that some containers put around a frame.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "cuda/codestream/bytes.h"

namespace cudaj2k {

enum class Wrapping : uint8_t { none, codestream_box, jp2, jph };
enum class ColourSpace : uint8_t { unknown, grey, rgb, ycbcr, cmyk, ycck, other };

/// Code points of ITU-T H.273, where 2 is "unspecified".
struct Colorimetry {
  uint16_t primaries = 2;
  uint16_t transfer = 2;
  uint16_t matrix = 2;
  bool full_range = false;
  /// It only follows from "sYCC", which FFmpeg writes for all YCbCr, so a container knows better.
  bool implied = false;

  bool operator==(const Colorimetry&) const = default;
};

/// pclr
struct Palette {
  struct Column {
    int depth;
    bool is_signed;

    bool operator==(const Column&) const = default;
  };

  std::vector<Column> columns;
  std::vector<uint16_t> codes;  ///< Entry by entry, offset by half the range where signed.

  bool operator==(const Palette&) const = default;
};

/// cmap: a channel is a component, or a column of the palette looked up by one.
struct ChannelSource {
  static constexpr int kDirect = -1;

  int component;
  int column = kDirect;

  bool operator==(const ChannelSource&) const = default;
};

/// What the boxes say about the picture.
struct BoxInfo {
  Wrapping wrapping = Wrapping::none;
  ColourSpace colour_space = ColourSpace::unknown;
  std::optional<Colorimetry> colorimetry;
  /// The channel that holds each colour, in the colour space's order, or -1 where none is named.
  std::array<int, 3> colours = {-1, -1, -1};
  int alpha = -1;
  std::vector<uint8_t> exif;         ///< From its TIFF header on.
  std::vector<uint8_t> icc_profile;  ///< These two are written, but never read.
  std::vector<uint8_t> xmp;
  double pixel_aspect = 1;  ///< Width over height.
  Palette palette;
  std::vector<ChannelSource> channels;  ///< Empty if they are just the components.

  bool operator==(const BoxInfo&) const = default;
};

/// The name of its uuid box, as ExifTool and Exiv2 know it.
inline constexpr std::string_view kExifUuid = "JpgTiffExif->JP2";

bool starts_with_codestream(Bytes data);
bool starts_with_codestream_box(Bytes data);
bool starts_with_signature_box(Bytes data);

/// Finds the codestream in a frame of any wrapping. The bytes decide, whatever the frame was labelled.
/// `first_boxes` gets those between ftyp and jp2c.
Bytes unwrap(Bytes frame, BoxInfo& info, Bytes* first_boxes = nullptr);

}  // namespace cudaj2k
