#include "cuda/codestream/limits.h"

#include <charconv>
#include <cstdlib>
#include <string_view>

namespace cudaj2k {

int64_t AdjustableLimit::read_variable() const {
  const char* set = std::getenv(variable_);
  if (set == nullptr) return usual_.most;
  const std::string_view text(set);
  int64_t value = 0;
  const char* end = std::from_chars(text.begin(), text.end(), value).ptr;
  require(end == text.end() && value >= 1 && value <= highest_, variable_, " must be a number from 1 to ",
          highest_);
  return value;
}

void AdjustableLimit::refuse(int64_t amount) const {
  throw Error(Fault::unsupported, "the frame has ", amount, " ", usual_.what, "; the limit is ", most(), " (",
              variable_, ")");
}

}  // namespace cudaj2k
