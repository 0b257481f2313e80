// Every kernel that a queue can launch.
#pragma once

#include <variant>

#include "kernels/ht_quads.h"
#include "kernels/ht_refinement.h"
#include "kernels/ht_samples.h"
#include "kernels/mq_passes.h"
#include "kernels/mq_samples.h"
#include "kernels/pixels.h"
#include "kernels/synthesis.h"

namespace cudaj2k {

using Kernel =
    std::variant<ht::QuadKernel, ht::RefinementKernel, ht::SampleKernel, mq::PassKernel, mq::SampleKernel,
                 SynthesisKernel<Reversible, int16_t, Result::plane>,
                 SynthesisKernel<Reversible, int32_t, Result::plane>,
                 SynthesisKernel<Reversible, int16_t, Result::pixels>,
                 SynthesisKernel<Reversible, int32_t, Result::pixels>,
                 SynthesisKernel<Reversible, int16_t, Result::colour>,
                 SynthesisKernel<Reversible, int32_t, Result::colour>,
                 SynthesisKernel<Irreversible, int16_t, Result::plane>,
                 SynthesisKernel<Irreversible, int32_t, Result::plane>,
                 SynthesisKernel<Irreversible, int16_t, Result::pixels>,
                 SynthesisKernel<Irreversible, int32_t, Result::pixels>,
                 SynthesisKernel<Irreversible, int16_t, Result::colour>,
                 SynthesisKernel<Irreversible, int32_t, Result::colour>, StoreKernel<Reversible, 1>,
                 StoreKernel<Reversible, 3>, StoreKernel<Irreversible, 1>, StoreKernel<Irreversible, 3>>;

}  // namespace cudaj2k
