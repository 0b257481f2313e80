#include "cuda/codestream/markers.h"

#include <algorithm>
#include <utility>

#include "cuda/codestream/limits.h"

namespace cudaj2k {
namespace {

[[noreturn]] void refuse_part2(const char* feature) {
  throw Error(Fault::unsupported, "the stream uses ", feature, ", a feature of JPEG 2000 Part 2");
}

/// T.801, table A.2. Decoding without an extension that Rsiz declares would give a wrong picture.
void refuse_extensions(uint16_t profile) {
  constexpr std::array kExtensions = {"a variable DC offset",
                                      "variable scalar quantisation",
                                      "trellis-coded quantisation",
                                      "visual masking",
                                      "single-sample overlap",
                                      "an arbitrary wavelet decomposition",
                                      "an arbitrary wavelet kernel",
                                      "a symmetric custom wavelet kernel",
                                      "a multiple component transform",
                                      "a non-linear point transform",
                                      "a region of interest of arbitrary shape",
                                      "precinct-dependent quantisation"};
  if ((profile & 0x8000) == 0) return;
  for (size_t bit = 0; bit < kExtensions.size(); ++bit) {
    if ((profile >> bit & 1) != 0) refuse_part2(kExtensions[bit]);
  }
}

/// The same features, for streams whose Rsiz does not own up to them.
void refuse_extension_marker(uint16_t marker) {
  constexpr std::array<std::pair<uint16_t, int>, 9> kProfileBits = {{{0xFF70, 0},
                                                                     {0xFF71, 3},
                                                                     {0xFF72, 5},
                                                                     {0xFF73, 5},
                                                                     {0xFF74, 8},
                                                                     {0xFF75, 8},
                                                                     {0xFF76, 9},
                                                                     {0xFF77, 8},
                                                                     {0xFF79, 6}}};
  for (const auto& [code, bit] : kProfileBits) {
    if (code == marker) refuse_extensions(0x8000 | 1 << bit);
  }
}

int read_component_number(ByteReader& in, const TileParameters& parameters) {
  return parameters.components.size() > 256 ? in.u16() : in.u8();
}

ComponentParameters& read_component(ByteReader& in, TileParameters& parameters) {
  const size_t index = read_component_number(in, parameters);
  expect(index < parameters.components.size(), "a marker segment names a component that does not exist");
  return parameters.components[index];
}

Progression read_progression(ByteReader& in) {
  const uint8_t order = in.u8();
  expect(order <= static_cast<uint8_t>(Progression::cprl), "the progression order is not one of the five");
  return static_cast<Progression>(order);
}

ComponentCoding read_coding(ByteReader& in, bool has_precincts) {
  ComponentCoding coding;
  coding.levels = in.u8();
  expect(coding.levels <= kMaxLevels, "there are more than 32 wavelet levels");
  const int width_log2 = in.u8() + 2;
  const int height_log2 = in.u8() + 2;
  expect(width_log2 + height_log2 <= 12, "code-blocks have more than 4096 samples");
  coding.blocks = {static_cast<uint8_t>(width_log2), static_cast<uint8_t>(height_log2)};
  coding.block_style = in.u8();
  const uint8_t filter = in.u8();
  if (filter > 1) refuse_part2("an arbitrary wavelet kernel");
  coding.reversible = filter == 1;
  for (int r = 0; r <= coding.levels; ++r) {
    const uint8_t sides = has_precincts ? in.u8() : 0xFF;
    coding.precincts[r] = {static_cast<uint8_t>(sides & 15), static_cast<uint8_t>(sides >> 4)};
    expect(r == 0 || ((sides & 15) != 0 && sides >> 4 != 0), "a precinct is too small to split into bands");
  }
  return coding;
}

Quantisation read_quantisation(ByteReader& in) {
  enum : uint8_t { kNone, kDerived, kExpounded };
  const uint8_t first = in.u8();
  const int style = first & 31;
  if (style > kExpounded) refuse_part2("variable or trellis-coded quantisation");
  Quantisation quantisation{.derived = style == kDerived, .guard_bits = first >> 5};
  quantisation.count =
      static_cast<int>(std::min(in.left() / (style == kNone ? 1 : 2), quantisation.steps.size()));
  for (int i = 0; i < quantisation.count; ++i)
    quantisation.steps[i] = style == kNone ? in.u8() >> 3 << 11 : in.u16();
  return quantisation;
}

void set(ComponentParameters& component, const ComponentCoding& coding, Source source) {
  if (source < component.coding_source) return;
  component.coding = coding;
  component.coding_source = source;
}

void set(ComponentParameters& component, const Quantisation& quantisation, Source source) {
  if (source < component.quantisation_source) return;
  component.quantisation = quantisation;
  component.quantisation_source = source;
}

void read_cod(ByteReader& in, Source source, TileParameters& parameters) {
  const uint8_t style = in.u8();
  if ((style & 0x18) != 0) refuse_part2("a shifted code-block grid");
  parameters.has_eph = (style & 4) != 0;
  parameters.order = read_progression(in);
  parameters.layers = in.u16();
  expect(parameters.layers > 0, "COD declares no layers");
  limits::kLayers.check(parameters.layers);
  const uint8_t transform = in.u8();
  if (transform > 1) refuse_part2("a multiple component transform");
  parameters.colour_transform = transform == 1 && parameters.components.size() >= 3;
  const ComponentCoding coding = read_coding(in, (style & 1) != 0);
  for (ComponentParameters& component : parameters.components) set(component, coding, source);
}

void read_rgn(ByteReader& in, TileParameters& parameters) {
  ComponentParameters& component = read_component(in, parameters);
  if (in.u8() != 0) refuse_part2("a region of interest of arbitrary shape");
  component.roi_shift = in.u8();
}

void read_poc(ByteReader& in, bool in_tile, TileParameters& parameters) {
  if (in_tile && !parameters.volumes_from_tile) parameters.volumes.clear();
  parameters.volumes_from_tile = in_tile;
  while (in.left() > 0) {
    ProgressionVolume volume{};
    volume.first_resolution = in.u8();
    volume.first_component = read_component_number(in, parameters);
    volume.end_layer = in.u16();
    volume.end_resolution = in.u8();
    volume.end_component = read_component_number(in, parameters);
    if (volume.end_component == 0) volume.end_component = 1 << 14;
    volume.order = read_progression(in);
    parameters.volumes.push_back(volume);
  }
}

}  // namespace

MarkerSegment next_segment(ByteReader& header) {
  const uint16_t marker = header.u16();
  expect(marker >= kFirstMarker, "a header holds other bytes where a marker belongs");
  if (marker < kFirstMarkerWithSegment) return {marker, {}};  // Reserved, and without a segment.
  const uint16_t length = header.u16();
  expect(length >= 2, "a marker segment is shorter than its length field");
  return {marker, header.take(length - 2)};
}

void read_canvas(const MarkerSegment& siz, Canvas& canvas) {
  ByteReader in = siz.reader();
  canvas.profile = in.u16();
  refuse_extensions(canvas.profile);
  Rect& image = canvas.image;
  image.x1 = in.u32();
  image.y1 = in.u32();
  image.x0 = in.u32();
  image.y0 = in.u32();
  const Rect tile_size{0, 0, in.u32(), in.u32()};
  const int64_t tile_x0 = in.u32();
  canvas.first_tile = tile_size.moved(tile_x0, in.u32());
  expect(!image.empty(), "SIZ describes an empty image");
  expect(canvas.first_tile.x0 <= image.x0 && canvas.first_tile.y0 <= image.y0 &&
             !canvas.first_tile.clipped(image).empty(),
         "SIZ puts the first tile outside the image's corner");
  limits::check_size(image.size());
  limits::kTiles.check(static_cast<int64_t>(canvas.tile_count()));

  const size_t count = in.u16();
  expect(count > 0 && in.left() >= 3 * count, "SIZ has a wrong number of components");
  limits::kComponents.check(static_cast<int64_t>(count));
  canvas.components.resize(count);
  for (ComponentInfo& component : canvas.components) {
    const uint8_t format = in.u8();
    component = {.depth = (format & 0x7F) + 1, .is_signed = format >= 0x80, .dx = in.u8(), .dy = in.u8()};
    expect(component.dx > 0 && component.dy > 0, "SIZ has a subsampling factor of zero");
  }
}

void apply_segment(const MarkerSegment& segment, bool in_tile, TileParameters& parameters) {
  const Source for_all = in_tile ? Source::tile_default : Source::main_default;
  const Source for_one = in_tile ? Source::tile_component : Source::main_component;
  ByteReader in = segment.reader();
  // A header has one COD and one QCD. Repeats are passed over, as each would visit every component.
  if (segment.marker == kCod && std::exchange(parameters.cod_source, for_all) != for_all) {
    read_cod(in, for_all, parameters);
  } else if (segment.marker == kCoc) {
    ComponentParameters& component = read_component(in, parameters);
    const bool has_precincts = (in.u8() & 1) != 0;
    set(component, read_coding(in, has_precincts), for_one);
  } else if (segment.marker == kQcd && std::exchange(parameters.qcd_source, for_all) != for_all) {
    const Quantisation quantisation = read_quantisation(in);
    for (ComponentParameters& component : parameters.components) set(component, quantisation, for_all);
  } else if (segment.marker == kQcc) {
    ComponentParameters& component = read_component(in, parameters);
    set(component, read_quantisation(in), for_one);
  } else if (segment.marker == kRgn) {
    read_rgn(in, parameters);
  } else if (segment.marker == kPoc) {
    read_poc(in, in_tile, parameters);
  } else {
    refuse_extension_marker(segment.marker);
  }
}

void check_parameters(const Canvas& canvas, const TileParameters& parameters) {
  for (const ComponentParameters& component : parameters.components) {
    const Quantisation& quantisation = component.quantisation;
    expect(quantisation.count >= (quantisation.derived ? 1 : 3 * component.coding.levels + 1),
           "QCD or QCC has fewer steps than there are bands");
  }
  for (size_t c = 1; parameters.colour_transform && c < 3; ++c) {
    expect(canvas.components[c].dx == canvas.components[0].dx &&
               canvas.components[c].dy == canvas.components[0].dy &&
               parameters.components[c].coding.reversible == parameters.components[0].coding.reversible,
           "the components of the colour transform differ in size or wavelet");
  }
}

void SegmentSeries::add(const MarkerSegment& segment) {
  expect(!segment.content.empty(), "a marker segment lacks its index");
  pieces_.push_back(segment.content);
}

void SegmentSeries::append_to(std::vector<uint8_t>& joined) {
  std::ranges::sort(pieces_, {}, [](Bytes piece) { return std::pair(piece[0], piece.data()); });
  for (const Bytes piece : pieces_) joined.append_range(piece.subspan(1));
}

}  // namespace cudaj2k
