// Turns a Part 1 codestream into the jobs that decode its blocks and code them again as HT.
#pragma once

#include "cuda/codestream/header_writer.h"
#include "cuda/codestream/tile_reader.h"
#include "cuda/encode/stream_jobs.h"
#include "cuda/plan/block_planner.h"

namespace cudaj2k::transcode {

/// A recoded block's BlockJob::band counts its band's bit-planes down to the last that it has, and selects
/// one of these.
std::span<const encode::BandStep> recoding_steps();

/// A block's HT passes end where its Part 1 passes did, which gives each coefficient the same interval.
/// All its layers become one. It keeps the layout of each tile from one frame to the next.
class Recoder {
 public:
  /// Appends the jobs of a frame whose header has been read, and returns its new main header. If it throws,
  /// it has added none that write.
  std::vector<uint8_t> plan(Header& header, const FrameInput& input, JobLists& reading,
                            encode::StreamJobs& writing);

  /// Reads a frame's packet headers, and returns the first damage in them, or nothing.
  std::string find_damage(Header& header, Bytes frame) { return source_.find_damage(header, frame); }

 private:
  struct Tile {
    Progression order;
    std::vector<uint8_t> markers;  ///< If it has parameters of its own.
  };

  void read_tile(const Header& header, size_t index, const FrameInput& input, JobLists& reading);
  void add_band(const Resolution& resolution, int band, const BandCoding& coding, BlockPlanner& planner,
                uint16_t frame, JobLists& reading);
  static encode::BlockJob recode(MqBlockJob& source, int magnitude_bits, JobLists& reading);

  TileReader source_;
  std::vector<TileLayout> layouts_;
  std::vector<Tile> tiles_;
  TileParameters defaults_;
  TileParameters own_;
  HtCapabilities capabilities_;
  bool has_plt_ = false;
  std::vector<encode::BlockJob> blocks_;
};

}  // namespace cudaj2k::transcode
