// cudaj2k info
#pragma once

#include <ostream>

#include "cuda/codestream/bytes.h"

namespace cudaj2k::cli {

void describe(Bytes frame, std::ostream& out);

}  // namespace cudaj2k::cli
