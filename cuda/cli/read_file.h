// Copies from a file. A mapping would kill the process if the file shrank or its disk failed.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <system_error>

#include "cuda/codestream/bytes.h"

namespace cudaj2k::cli {

/// Returns the part of `room` that the start of the file fills.
inline Bytes read_file(const std::string& path, std::span<uint8_t> room) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  const size_t size = file ? std::fread(room.data(), 1, room.size(), file.get()) : 0;
  if (!file || std::ferror(file.get()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot read it");
  return room.first(size);
}

}  // namespace cudaj2k::cli
