#include "tests/elements/recipes.h"

#include <fstream>

namespace cudaj2k::test {
namespace {

struct DocumentedRecipe {
  std::string script;
  std::string file;
  std::string description;  ///< As ffprobe gives it.
};

std::vector<DocumentedRecipe> read_recipes(const char* name) {
  std::ifstream page(fs::path(environment("CUDAJ2K_SOURCE")) / "docs" / name);
  std::vector<DocumentedRecipe> recipes;
  bool inside = false;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("```")) {
      inside = line == "```sh";
      if (inside) recipes.emplace_back();
    } else if (inside && line.starts_with("# ")) {
      std::getline(std::istringstream(line.substr(2)), recipes.back().file, ':');
      recipes.back().description = line.substr(line.find(": ") + 2);
    } else if (inside) {
      recipes.back().script += line + '\n';
    }
  }
  return recipes;
}

std::string described(const fs::path& file) {
  std::string streams = run({"ffprobe", "-v", "fatal", "-count_packets", "-show_entries",
                             "stream=width,height,pix_fmt,channels,nb_read_packets", "-of", "csv=p=0", file})
                            .output;
  std::ranges::replace(streams, '\n', ' ');
  return streams;
}

}  // namespace

void expect_recipes_to_work(const char* page, size_t least, const fs::path& folder) {
  if (kSanitized) GTEST_SKIP() << "gst-launch-1.0 cannot load a sanitized plugin";
  const std::vector<DocumentedRecipe> recipes = read_recipes(page);
  ASSERT_GE(recipes.size(), least);
  std::string plugins = "GST_PLUGIN_PATH=" + fs::path(environment("CUDAJ2K_PLUGIN")).parent_path().string();
  if (const char* cinema = std::getenv("CUDAJ2K_CINEMA_PLUGIN"))
    plugins += ':' + fs::path(cinema).parent_path().string();
  for (const auto& [script, file, description] : recipes) {
    if (script.contains("CUDAMemory") && output_caps().size() == 1) {
      std::cout << "Skipped, for want of CUDA memory: the recipe for " << file << '\n';
      continue;
    }
    const Finished finished = run(
        {"env", "-C", folder, plugins, "GST_REGISTRY=registry.bin", "timeout", "60", "bash", "-ec", script});
    EXPECT_EQ(finished.status, 0) << script << finished.output;
    if (!file.empty()) {
      EXPECT_EQ(described(folder / file), description + ' ') << script;
    }
  }
}

}  // namespace cudaj2k::test
