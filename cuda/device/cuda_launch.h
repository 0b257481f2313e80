// The kernels as nvcc compiles them. Both calls act on the current context.
#pragma once

#include <cuda_runtime_api.h>

#include "kernels/kernels.h"

namespace cudaj2k {

/// Loads and configures every kernel. Fails if the build has no code for the GPU.
cudaError_t prepare_kernels();

cudaError_t launch_kernel(const Kernel& kernel, uint32_t warps, cudaStream_t stream);

}  // namespace cudaj2k
