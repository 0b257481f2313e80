// Which files cudaj2k transcode reads, and where each goes.
#pragma once

#include <filesystem>

#include "cuda/cli/progress.h"
#include "cuda/cli/transcode.h"
#include "cuda/transcode/request.h"

namespace cudaj2k::cli {

struct FileJob {
  std::string input;  ///< Not paths, which take several times the memory.
  std::string output;
  transcode::Kind kind;
  Wrapping wrapping;
  size_t size;  ///< When it was listed.
};

/// Tells `progress` of those that are not to be transcoded, and why.
std::vector<FileJob> list_files(const TranscodeOptions& options, bool bare_jpegs, Progress& progress);

}  // namespace cudaj2k::cli
