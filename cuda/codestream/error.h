// The engine's one exception type.
#pragma once

#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string>

namespace cudaj2k {

enum class Fault : uint8_t {
  damaged,      ///< The input breaks the standard's syntax.
  unsupported,  ///< The input is legal, but past what we do.
  request,      ///< What is asked for cannot be done, as with a part that the frame does not have.
  memory,       ///< The budget or the machine has too little.
  device,       ///< The backend failed.
};

class Error : public std::runtime_error {
 public:
  /// The message is the parts, one after the other.
  template <class... Parts>
  explicit Error(Fault fault, const Parts&... parts) : std::runtime_error(join(parts...)), fault_(fault) {}

  /// Also for what the standard library throws.
  static Error from(const std::exception& failure) {
    if (const auto* own = dynamic_cast<const Error*>(&failure)) return *own;
    return dynamic_cast<const std::bad_alloc*>(&failure) != nullptr
               ? Error(Fault::memory, "the host is out of memory")
               : Error(Fault::device, failure.what());
  }

  Fault fault() const { return fault_; }

  /// The same input might work on another machine.
  bool blames_machine() const { return fault_ == Fault::memory || fault_ == Fault::device; }

 private:
  template <class... Parts>
  static std::string join(const Parts&... parts) {
    std::ostringstream text;
    (text << ... << parts);
    return text.str();
  }

  Fault fault_;
};

inline void expect(bool condition, const char* damage) {
  if (!condition) [[unlikely]] {
    throw Error(Fault::damaged, damage);
  }
}

template <class... Parts>
void require(bool condition, const Parts&... rule) {
  if (!condition) throw Error(Fault::request, rule...);
}

}  // namespace cudaj2k
