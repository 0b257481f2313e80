#include "cinema/keys.h"

#include <fstream>
#include <vector>

#include "cinema/uuid.h"
#include "cuda/codestream/error.h"

namespace cudaj2k::cinema {
namespace {

/// The groups of a pattern, or none if it does not match.
std::vector<std::string> groups_in(const std::string& text, const char* pattern) {
  g_autoptr(GRegex) regex =
      g_regex_new(pattern, static_cast<GRegexCompileFlags>(G_REGEX_CASELESS | G_REGEX_RAW), {}, nullptr);
  g_autoptr(GMatchInfo) match = nullptr;
  if (!g_regex_match(regex, text.c_str(), {}, &match)) return {};
  g_auto(GStrv) all = g_match_info_fetch_all(match);
  return {all, all + g_strv_length(all)};
}

}  // namespace

Keys::Keys(const std::string& one_key, const std::string& file) {
  if (!one_key.empty()) {
    const std::vector<std::string> groups = groups_in(one_key, R"(^\s*(?:0x)?([0-9a-f]{32})\s*$)");
    require(!groups.empty(), "key must be 32 hexadecimal digits");
    for_any_ = groups[1];
  }
  if (file.empty()) return;
  std::ifstream lines(file);
  require(lines.is_open(), "the key-file cannot be opened");
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    // Each part is optional: a byte order mark, an id with its key, and a comment.
    const std::vector<std::string> groups = groups_in(
        line,
        R"(^(?:\xEF\xBB\xBF)?\s*(?:(?:urn:uuid:)?([0-9a-f-]{32,36})[\s,;:=]+(?:0x)?([0-9a-f]{32})\s*)?(?:#.*)?$)");
    require(!groups.empty(), "line ", number,
            " of the key-file is not a key id followed by 32 hexadecimal digits");
    if (groups.size() > 2) by_id_[plain_uuid(groups[1])] = groups[2];
  }
}

std::optional<std::string> Keys::find(const std::string& id) const {
  const auto found = by_id_.find(id);
  return found != by_id_.end() ? found->second : for_any_;
}

}  // namespace cudaj2k::cinema
