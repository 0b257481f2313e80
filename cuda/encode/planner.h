// Turns pictures into the flat lists of jobs that encode them.
#pragma once

#include "cuda/encode/request.h"
#include "cuda/encode/stream_jobs.h"
#include "cuda/plan/planes.h"
#include "cuda/plan/stages.h"

namespace cudaj2k::encode {

/// Where a job has an address in a picture's plane.
struct PictureLink {
  static constexpr uint8_t kUnpacking = 255;

  uint32_t job;
  uint16_t frame;
  uint8_t plane;
  uint8_t source;  ///< Among those of a first level, or kUnpacking.
};

struct Jobs : StreamJobs {
  std::vector<UnpackJob> unpackings;
  std::vector<AnalysisJob> first_levels;
  std::vector<AnalysisJob> later_levels;
  std::vector<StagedJob> staged;
  std::vector<PictureLink> links;
  uint32_t band_count = 0;

  uintptr_t& address_at(const PictureLink& link) {
    return link.source == PictureLink::kUnpacking ? unpackings[link.job].source
                                                  : first_levels[link.job].sources[link.source].origin;
  }

  void clear();
};

/// Whether the jobs for one picture would differ from those for another in nothing but their links.
bool plans_alike(const DevicePicture& one, const DevicePicture& other);

/// A level's job with its area and its destinations: for the planes' `member`, and those after it.
AnalysisJob analysis_job(const Rect& area, bool flat, int member, const Planes& low, const Planes& high);

/// Has the job for an area read DCT blocks.
void read_blocks(AnalysisJob& job, const Rect& area, const DevicePlane& plane);

/// Appends a frame's steps, in the order that its blocks count them. Unless it is to be `coded`, they say to
/// skip it.
void list_steps(const Coding& coding, bool coded, std::vector<BandStep>& steps);

/// Keeps the layout of each tile from one frame to the next.
class Planner {
 public:
  /// Lays out the tiles, and returns the size of a frame with no blocks. Throws if it is past a limit.
  size_t lay_out(const Coding& coding);

  /// Appends the jobs of a frame that was just laid out.
  void plan(const Coding& coding, const DevicePicture& picture, Jobs& jobs) const;

 private:
  std::vector<TileLayout> layouts_;
};

}  // namespace cudaj2k::encode
