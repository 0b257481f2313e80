// cudaj2k transcode
#pragma once

#include <filesystem>

#include "cuda/device/device.h"
#include "cuda/encode/settings.h"

namespace CLI {
class App;
}

namespace cudaj2k::cli {

struct TranscodeOptions {
  std::vector<std::string> paths;  ///< The inputs, and last the output.
  bool overwrite = false;
  bool resume = false;
};

void add_transcode_options(CLI::App& command, TranscodeOptions& options);

/// Returns whether every file was done.
bool transcode_files(const TranscodeOptions& options, const encode::Settings& settings,
                     const std::function<std::shared_ptr<Device>()>& open_device);

}  // namespace cudaj2k::cli
