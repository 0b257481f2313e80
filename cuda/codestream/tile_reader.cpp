#include "cuda/codestream/tile_reader.h"

namespace cudaj2k {

void TileReader::begin(Header& header) {
  const Rect tiles = header.canvas.all_tiles();
  header.check_decodable();
  const std::string damage = index_.scan(header, tiles);
  index_.check_limits(header, tiles);
  expect(damage.empty(), damage.c_str());
  layouts_.resize(header.canvas.tile_count());
}

const TileData& TileReader::read(const Header& header, size_t tile, Bytes frame) {
  const TileData& data = index_.open(header, tile);
  TileLayout& layout = layouts_[tile];
  layout.update(header.canvas, tile, *data.parameters);
  everything_.assign(layout.resolution_count(), {0, 0, header.canvas.image.x1, header.canvas.image.y1});
  packets_.read(layout, data, frame, {everything_, data.parameters->layers});
  return data;
}

std::string TileReader::find_damage(Header& header, Bytes frame) {
  try {
    begin(header);
    for (size_t tile = 0; tile < layouts_.size(); ++tile) read(header, tile, frame);
  } catch (const Error& error) {
    if (error.fault() == Fault::damaged) return error.what();
  }
  return {};
}

}  // namespace cudaj2k
