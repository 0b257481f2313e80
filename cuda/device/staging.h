// Copies from ordinary memory into pinned memory, which one core does at a fraction of the bus's speed.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cudaj2k {

/// Large copies are shared among threads.
void stage(uint8_t* to, const uint8_t* from, size_t bytes);

/// Leaves what is between the rows alone.
void copy_rows(uint8_t* to, const uint8_t* from, size_t pitch, size_t row_bytes, size_t rows);

}  // namespace cudaj2k
