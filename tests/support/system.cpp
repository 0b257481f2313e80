#include "tests/support/system.h"

#include <glib.h>
#include <sys/wait.h>

#include <algorithm>
#include <fstream>

namespace cudaj2k::test {

Data read_file(const fs::path& path) {
  Data data(fs::file_size(path));
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(data.data()), std::ssize(data));
  return data;
}

void write_file(const fs::path& path, const Data& data) {
  std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(data.data()), std::ssize(data));
}

fs::path temporary(const std::string& name) {
  static const std::shared_ptr<char> folder(g_dir_make_tmp("cudaj2k-XXXXXX", nullptr), [](char* path) {
    fs::remove_all(path);
    g_free(path);
  });
  return fs::path(folder.get()) / name;
}

Finished run(const std::vector<std::string>& command) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  g_autofree char* output = nullptr;
  g_autofree char* errors = nullptr;
  int status = 0;
  const auto flags = static_cast<GSpawnFlags>(G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN);
  if (!g_spawn_sync(nullptr, arguments.data(), nullptr, flags, nullptr, nullptr, &output, &errors, &status,
                    nullptr)) {
    throw std::runtime_error("cannot run " + command[0]);
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, std::string(output) + errors};
}

void run_checked(const std::vector<std::string>& command) {
  const Finished finished = run(command);
  if (finished.status != 0)
    throw std::runtime_error(testing::PrintToString(command) + " failed: " + finished.output);
}

std::string environment(const char* name) {
  const char* value = g_getenv(name);
  if (value == nullptr)
    throw std::runtime_error(std::string(name) + " is not set; run the tests through Meson");
  return value;
}

std::string backend() { return environment("CUDAJ2K_TEST_BACKEND"); }

fs::path data_folder() {
  const char* chosen = g_getenv("CUDAJ2K_TEST_DATA");
  return chosen != nullptr ? fs::path(chosen) : fs::path(environment("CUDAJ2K_SOURCE")) / "../shared";
}

void WithData::SetUp() {
  if (fs::exists(data_folder() / "conformance") && fs::exists(data_folder() / "samples")) return;
  ASSERT_EQ(g_getenv("CI"), nullptr) << "CI needs the test data in " << data_folder();
  GTEST_SKIP() << "no test data in " << data_folder() << "; set CUDAJ2K_TEST_DATA";
}

}  // namespace cudaj2k::test
