// Keeps the compiler from turning the scalar twin into a vector version.
#if defined(__GNUC__) && !defined(__clang__)
#define SHARDLENS_TARGET __attribute__((optimize("no-tree-vectorize")))
#endif

#include "solver/relax/kernel_body.h"

namespace shardlens::solver {

const Kernels& ScalarKernels() {
  using Vector = float __attribute__((vector_size(4)));
  using Integers = int32_t __attribute__((vector_size(4)));
  static constexpr Kernels kKernels =
      KernelBody<Vector, Integers>::Make("scalar");
  return kKernels;
}

}  // namespace shardlens::solver
