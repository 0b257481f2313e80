#include "cuda/api/context.h"

namespace cudaj2k::api {
namespace {

thread_local std::array<char, 512> last_error;

}  // namespace

cudaj2k_status fail(cudaj2k_status status, std::string_view cause) noexcept {
  last_error = {};
  std::copy_n(cause.begin(), std::min(cause.size(), last_error.size() - 1), last_error.begin());
  return status;
}

cudaj2k_status guarded(const std::function<void()>& body) noexcept {
  try {
    body();
    return CUDAJ2K_OK;
  } catch (const std::exception& failure) {
    return fail(Error::from(failure).blames_machine() ? CUDAJ2K_FAILED : CUDAJ2K_REFUSED, failure.what());
  }
}

}  // namespace cudaj2k::api

const char* cudaj2k_last_error() { return cudaj2k::api::last_error.data(); }

cudaj2k_status cudaj2k_open(cudaj2k_backend backend, int cuda_device_id, cudaj2k_context** context) {
  using namespace cudaj2k;
  return api::guarded([&] {
    require(context != nullptr, "the place for the context is null");
    *context = nullptr;
    *context = new cudaj2k_context(backend == CUDAJ2K_BACKEND_CPU ? open_cpu_device()
                                                                  : open_cuda_device(cuda_device_id));
  });
}

cudaj2k_status cudaj2k_open_in(void* cuda_context, cudaj2k_context** context) {
  using namespace cudaj2k;
  return api::guarded([&] {
    require(cuda_context != nullptr && context != nullptr, "an argument is null");
    *context = nullptr;
    *context = new cudaj2k_context(adopt_cuda_context(cuda_context, nullptr));
  });
}

void cudaj2k_close(cudaj2k_context* context) { delete context; }

void cudaj2k_release(cudaj2k_results* results) { delete results; }
