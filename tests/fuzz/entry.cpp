// libFuzzer's way in.
#include <gst/gst.h>

#include "tests/fuzz/target.h"

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  g_setenv("GST_REGISTRY_DISABLE", "yes", TRUE);
  gst_init(nullptr, nullptr);
  g_log_set_always_fatal(static_cast<GLogLevelFlags>(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING));
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace cudaj2k;
  constexpr int kNotWorthKeeping = -1;
  if (size < fuzz::Dials::kCount) return kNotWorthKeeping;
  const uint8_t* end = data + size - fuzz::Dials::kCount;
  fuzz::Dials dials({end, fuzz::Dials::kCount});
  try {
    fuzz::try_input({data, end}, dials);  // A copy, so that ASan sees a read past its end.
  } catch (const Error&) {                // NOLINT(bugprone-empty-catch): most inputs deserve it
  }
  return 0;
}
