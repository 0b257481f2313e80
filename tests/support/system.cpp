#include "tests/support/system.h"

#include <fcntl.h>
#include <glib.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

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

namespace {

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

/// GLib would fork, and copying a sanitized process takes far longer than most of these programs do.
pid_t spawn(const std::vector<std::string>& command, const File& output, const File& errors) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, fileno(output.get()), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(errors.get()), STDERR_FILENO);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, command[0].c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw std::runtime_error("cannot run " + command[0]);
  return child;
}

std::string text_in(const File& file) {
  const Data text = read_file("/proc/self/fd/" + std::to_string(fileno(file.get())));
  return {text.begin(), text.end()};
}

}  // namespace

Finished run(const std::vector<std::string>& command) {
  const File output(std::tmpfile(), std::fclose);
  const File errors(std::tmpfile(), std::fclose);
  if (!output || !errors) throw std::runtime_error("cannot make a temporary file");
  int status = 0;
  const bool exited = waitpid(spawn(command, output, errors), &status, 0) > 0 && WIFEXITED(status);
  return {exited ? WEXITSTATUS(status) : -1, text_in(output) + text_in(errors)};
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
