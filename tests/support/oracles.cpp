#include "tests/support/oracles.h"

#include "cuda/codestream/boxes.h"
#include "cuda/codestream/rect.h"
#include "tests/support/edits.h"

namespace cudaj2k::test {
namespace {

using Words = std::vector<std::string>;
using std::to_string;

void add(Words& command, const Words& more) { command.append_range(more); }

std::string plain(Pair pair) { return to_string(pair.x) + "," + to_string(pair.y); }
std::string braced(Pair pair) { return "{" + plain(pair) + "}"; }

Pair subsampling(const Recipe& recipe, int component) {
  return component == 1 || component == 2 ? recipe.chroma : Pair{1, 1};
}

/// The encoders read chroma planes of the size that they have with no offset, and use the top left.
fs::path write_planar(const Recipe& recipe, const Image& image, const std::string& name) {
  Data data;
  for (int c = 0; c < recipe.components; ++c) {
    const Plane& plane = image[c];
    const Rect stored = Rect{0, 0, recipe.size.x, recipe.size.y}.subsampled(subsampling(recipe, c).x,
                                                                            subsampling(recipe, c).y);
    for (int y = 0; y < plane.height; ++y) {
      for (int x = 0; x < stored.x1; ++x) {
        const int sample = x < plane.width ? plane.samples[y * plane.width + x] : 0;
        data.push_back(static_cast<uint8_t>(sample));
        if (plane.depth > 8) data.push_back(static_cast<uint8_t>(sample >> 8));
      }
    }
  }
  write_file(temporary(name), data);
  return temporary(name);
}

fs::path write_ppm(const Image& image) {
  const Plane& first = image[0];
  const std::string header = "P6\n" + to_string(first.width) + " " + to_string(first.height) + "\n" +
                             to_string((1 << first.depth) - 1) + "\n";
  Data data(header.begin(), header.end());
  for (size_t i = 0; i < first.samples.size(); ++i) {
    for (const Plane& plane : image) {
      if (plane.depth > 8) data.push_back(static_cast<uint8_t>(plane.samples[i] >> 8));
      data.push_back(static_cast<uint8_t>(plane.samples[i]));
    }
  }
  write_file(temporary("source.ppm"), data);
  return temporary("source.ppm");
}

/// Signed streams differ from unsigned ones in SIZ alone, and the encoders' signed input is unreliable.
Stream finish(const Recipe& recipe, const fs::path& file, Image source) {
  Stream stream{read_file(file), std::move(source)};
  for (size_t c = 0; recipe.is_signed && c < stream.source.size(); ++c) {
    stream.bytes[kSsiz + 3 * c] |= 0x80;
    for (int& sample : stream.source[c].samples) sample -= 1 << (recipe.depth - 1);
  }
  return stream;
}

Data codestream_of(const Data& frame) {
  BoxInfo boxes;
  const Bytes codestream = unwrap(frame, boxes);
  return {codestream.begin(), codestream.end()};
}

fs::path write_input(const Data& codestream) {
  write_file(temporary("oracle.j2c"), codestream);
  return temporary("oracle.j2c");
}

bool is_subsampled(const Data& codestream, const Image& shape) {
  return shape.size() > 1 &&
         slice(codestream, kSsiz + 1, kSsiz + 3) != slice(codestream, kSsiz + 4, kSsiz + 6);
}

Data segment_content(const Data& codestream, uint16_t marker) {
  ByteReader in(Bytes{codestream}.subspan(2), "the header");
  while (!in.at(marker)) next_segment(in);
  const Bytes content = next_segment(in).content;
  return {content.begin(), content.end()};
}

/// ojph_compress takes one or three components.
Stream encode_components_apart(const Recipe& recipe) {  // NOLINT(misc-no-recursion): one level deep
  std::vector<Stream> streams;
  for (int c = 0; c < recipe.components; ++c) {
    const Pair step = subsampling(recipe, c);
    streams.push_back(encode_with_openjph(
        {.size = {(recipe.size.x + step.x - 1) / step.x, (recipe.size.y + step.y - 1) / step.y},
         .components = 1,
         .depth = recipe.depth,
         .order = "CPRL",
         .seed = recipe.seed + c}));
    streams.back().bytes = overwritten(streams.back().bytes, kSsiz + 1,
                                       {static_cast<uint8_t>(step.x), static_cast<uint8_t>(step.y)});
  }
  return combine(streams);
}

}  // namespace

Image make_source(const Recipe& recipe) {
  if (!recipe.source.empty()) return recipe.source;
  Image image;
  for (int c = 0; c < recipe.components; ++c) {
    const Pair step = subsampling(recipe, c);
    const Rect area = Rect{0, 0, recipe.size.x, recipe.size.y}
                          .moved(recipe.offset.x, recipe.offset.y)
                          .subsampled(step.x, step.y);
    image.push_back(make_plane(static_cast<int>(area.width()), static_cast<int>(area.height()), recipe.depth,
                               recipe.seed * 7 + c));
  }
  return image;
}

Stream combine(const std::vector<Stream>& streams) {
  const Data& first = streams[0].bytes;
  Data siz = join({slice(first, kRsiz, kSsiz - 2), big_endian(streams.size(), 2)});
  Data own_parameters;
  Data packets;
  Image source;
  for (const Stream& stream : streams) {
    const Data& bytes = stream.bytes;
    const Data index = big_endian(source.size(), 1);
    const Data cod = segment_content(bytes, kCod);
    siz = join({siz, slice(bytes, kSsiz, kSsiz + 3)});
    own_parameters = join({own_parameters, segment(kCoc, join({index, {cod[0]}, slice(cod, 5, cod.size())})),
                           segment(kQcc, join({index, segment_content(bytes, kQcd)}))});
    packets = join({packets, slice(bytes, find_marker(bytes, kSod) + 2, bytes.size() - 2)});
    source.push_back(stream.source[0]);
  }
  const auto copy = [&](uint16_t marker) { return segment(marker, segment_content(first, marker)); };
  return {join({big_endian(kSoc, 2), segment(kSiz, siz), copy(kCap), copy(kCod), copy(kQcd), own_parameters,
                tile_part(0, {}, packets), big_endian(kEoc, 2)}),
          source};
}

Stream encode_with_openjph(const Recipe& recipe) {  // NOLINT(misc-no-recursion): one level deep
  if (recipe.components != 1 && recipe.components != 3) return encode_components_apart(recipe);
  Image source = make_source(recipe);
  const fs::path file = temporary("made.j2c");
  Words command = {"ojph_compress",
                   "-o",
                   file,
                   "-num_decomps",
                   to_string(recipe.levels),
                   "-block_size",
                   braced(recipe.blocks),
                   "-reversible",
                   recipe.reversible ? "true" : "false",
                   "-prog_order",
                   recipe.order,
                   "-image_offset",
                   braced(recipe.offset),
                   "-tile_offset",
                   braced(recipe.tile_offset)};
  if (recipe.colour_transform) {
    add(command, {"-i", write_ppm(source)});
  } else {
    std::string steps = "{1,1}";
    for (int c = 1; c < recipe.components; ++c) steps += "," + braced(subsampling(recipe, c));
    add(command, {"-i", write_planar(recipe, source, "source.yuv"), "-dims", braced(recipe.size),
                  "-num_comps", to_string(recipe.components), "-signed", "false", "-bit_depth",
                  to_string(recipe.depth), "-downsamp", steps});
  }
  if (recipe.precincts.x > 0) add(command, {"-precincts", braced(recipe.precincts)});
  if (recipe.tiles.x > 0) add(command, {"-tile_size", braced(recipe.tiles)});
  add(command, recipe.options);
  run_checked(command);
  return finish(recipe, file, std::move(source));
}

Stream encode_with_openjpeg(const Recipe& recipe) {
  Image source = make_source(recipe);
  const fs::path file = temporary("made.j2c");
  std::string shape = plain(recipe.size) + "," + plain({recipe.components, recipe.depth}) + ",u";
  for (int c = 0; c < recipe.components && recipe.chroma.x > 1; ++c)
    shape += (c == 0 ? "@" : ":") + to_string(subsampling(recipe, c).x) + "x" +
             to_string(subsampling(recipe, c).y);
  Words command = {"opj_compress",
                   "-i",
                   write_planar(recipe, source, "source.rawl"),
                   "-F",
                   shape,
                   "-o",
                   file,
                   "-n",
                   to_string(recipe.levels + 1),
                   "-b",
                   plain(recipe.blocks),
                   "-p",
                   recipe.order,
                   "-mct",
                   recipe.colour_transform ? "1" : "0",
                   "-d",
                   plain(recipe.offset),
                   "-T",
                   plain(recipe.tile_offset)};
  if (!recipe.reversible) add(command, {"-I"});
  std::string precincts = "[" + plain(recipe.precincts) + "]";
  for (int level = 0; level < recipe.levels; ++level) precincts += ",[" + plain(recipe.precincts) + "]";
  if (recipe.precincts.x > 0) add(command, {"-c", precincts});
  if (recipe.tiles.x > 0) add(command, {"-t", plain(recipe.tiles)});
  add(command, recipe.options);
  run_checked(command);
  return finish(recipe, file, std::move(source));
}

Image decode_with_openjph(const Data& frame, const Image& shape, int reduce) {
  // Its signed output wraps instead of clamping, so it gets the unsigned twin of the stream.
  Data codestream = codestream_of(frame);
  const int bias = codestream[kSsiz] >= 0x80 ? 1 << (shape[0].depth - 1) : 0;
  for (size_t c = 0; c < shape.size(); ++c) codestream[kSsiz + 3 * c] &= 0x7F;
  const bool interleaved = shape.size() == 3 && !is_subsampled(codestream, shape);
  const fs::path file = temporary(interleaved ? "oracle.ppm" : "oracle.yuv");
  run_checked({"ojph_expand", "-i", write_input(codestream), "-o", file, "-skip_res", to_string(reduce)});
  const Data data = read_file(file);
  const size_t bytes = shape[0].depth > 8 ? 2 : 1;
  const size_t start = interleaved ? data.size() - 3 * bytes * shape[0].samples.size() : 0;
  Image image = shape;
  size_t planar_index = 0;
  for (size_t c = 0; c < image.size(); ++c) {
    for (size_t i = 0; i < image[c].samples.size(); ++i) {
      const size_t at = start + bytes * (interleaved ? 3 * i + c : planar_index++);
      const int value = bytes == 1    ? data.at(at)
                        : interleaved ? data.at(at) << 8 | data.at(at + 1)
                                      : data.at(at + 1) << 8 | data.at(at);
      image[c].samples[i] = value - bias;
    }
  }
  return image;
}

Image decode_with_ffmpeg(const Data& frame, const Image& shape) {
  run_checked({"ffmpeg", "-v", "error", "-y", "-i", write_input(codestream_of(frame)), "-f", "rawvideo",
               "-pix_fmt", shape.size() == 1 ? "gray" : "rgb24", temporary("oracle.raw")});
  const Data data = read_file(temporary("oracle.raw"));
  Image image = shape;
  for (size_t i = 0; i < shape.size() * shape[0].samples.size(); ++i)
    image[i % shape.size()].samples[i / shape.size()] = data.at(i);
  return image;
}

Image decode_with_openjpeg(const Data& frame, const Image& shape, int reduce, int layers) {
  const Data codestream = codestream_of(frame);
  const fs::path file = write_input(codestream);
  const bool subsampled = is_subsampled(codestream, shape);
  Image image;
  for (size_t c = 0; c < shape.size(); ++c) {
    Words command = {"opj_decompress", "-i", file, "-o", temporary("oracle.pgx"), "-r", to_string(reduce)};
    if (layers > 0) add(command, {"-l", to_string(layers)});
    if (subsampled) add(command, {"-c", to_string(c)});
    if (subsampled || c == 0) run_checked(command);
    image.push_back(read_pgx(temporary("oracle_" + to_string(subsampled ? 0 : c) + ".pgx")));
  }
  return image;
}

}  // namespace cudaj2k::test
