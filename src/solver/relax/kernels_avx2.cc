#if defined(__x86_64__)

// Without fused multiply-add, which would round unlike the other versions.
#define SHARDLENS_TARGET __attribute__((target("avx2")))

#include "solver/relax/kernel_body.h"

namespace shardlens::solver {

const Kernels& Avx2Kernels() {
  using Vector = float __attribute__((vector_size(32)));
  using Integers = int32_t __attribute__((vector_size(32)));
  static constexpr Kernels kKernels =
      KernelBody<Vector, Integers>::Make("avx2");
  return kKernels;
}

}  // namespace shardlens::solver

#endif
