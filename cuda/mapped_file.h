// A file's bytes. Of a large one, only the parts that are looked at are read.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>
#include <vector>

#include "cuda/codestream/bytes.h"

namespace cudaj2k {

class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path, size_t most_bytes = SIZE_MAX)
      : size_(std::min<size_t>(std::filesystem::file_size(path), most_bytes)) {
    if (size_ == 0) return;
    const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
    if (!file || !(size_ <= kLargestCopy ? copy(file.get()) : map(file.get())))
      throw std::system_error(errno, std::generic_category(), "cannot read " + path.filename().string());
  }

  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile() {
    if (mapping_ != MAP_FAILED) munmap(mapping_, size_);
  }

  Bytes bytes() const {
    return mapping_ == MAP_FAILED ? Bytes(copy_) : Bytes(static_cast<const uint8_t*>(mapping_), size_);
  }

 private:
  /// Unmapping interrupts all of the process's threads, which costs more than copying this much.
  static constexpr size_t kLargestCopy = 128 << 10;

  bool copy(FILE* file) {
    copy_.resize(size_);
    copy_.resize(std::fread(copy_.data(), 1, size_, file));
    return std::ferror(file) == 0;
  }

  bool map(FILE* file) {
    mapping_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, fileno(file), 0);
    return mapping_ != MAP_FAILED;
  }

  size_t size_;
  std::vector<uint8_t> copy_;
  void* mapping_ = MAP_FAILED;
};

}  // namespace cudaj2k
