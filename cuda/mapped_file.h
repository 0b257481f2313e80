// A file's bytes, of which only the parts that are looked at are read.
#pragma once

#include <sys/mman.h>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "cuda/codestream/bytes.h"

namespace cudaj2k {

class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path) : size_(std::filesystem::file_size(path)) {
    if (size_ == 0) return;
    const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
    address_ = file ? mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0) : MAP_FAILED;
    if (address_ == MAP_FAILED)
      throw std::system_error(errno, std::generic_category(), "cannot read " + path.filename().string());
  }

  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile() { munmap(address_, size_); }

  Bytes bytes() const { return {static_cast<const uint8_t*>(address_), size_}; }

 private:
  size_t size_;
  void* address_ = nullptr;
};

}  // namespace cudaj2k
