#include "cuda/cli/atomic_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <memory>
#include <system_error>

#include "cuda/codestream/error.h"

namespace cudaj2k::cli {
namespace {

namespace fs = std::filesystem;

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

/// Opens a file that no other run is writing, or has just given its final name, and empties it.
File claim(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
  File file(descriptor < 0 ? nullptr : fdopen(descriptor, "wb"), std::fclose);
  if (!file) return file;
  const bool taken = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  struct stat opened{};
  struct stat named{};
  require(!taken && fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
              opened.st_ino == named.st_ino,
          "another run is writing its result");
  if (opened.st_size != 0 && ftruncate(descriptor, 0) != 0) file.reset();
  return file;
}

bool write_all(FILE* file, Bytes bytes) {
  return std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() && std::fflush(file) == 0 &&
         fdatasync(fileno(file)) == 0;
}

bool give_name(const fs::path& part, const fs::path& path, bool overwrite) {
  if (renameat2(AT_FDCWD, part.c_str(), AT_FDCWD, path.c_str(), overwrite ? 0 : RENAME_NOREPLACE) == 0)
    return true;
  // Network file systems lack that flag, but a link does not replace either.
  return errno == EINVAL && link(part.c_str(), path.c_str()) == 0 && unlink(part.c_str()) == 0;
}

}  // namespace

void write_atomically(const fs::path& path, Bytes bytes, bool overwrite) {
  if (path.has_parent_path()) fs::create_directories(path.parent_path());
  // The same in every run, so that the next one clears away what an interrupted one left.
  const fs::path part =
      path.parent_path() / ('.' + std::to_string(fs::hash_value(path.filename())) + ".part");
  const File file = claim(part);
  if (file && write_all(file.get(), bytes) && give_name(part, path, overwrite)) return;
  const int cause = errno;
  unlink(part.c_str());
  throw std::system_error(cause, std::generic_category(), "cannot write " + path.string());
}

}  // namespace cudaj2k::cli
