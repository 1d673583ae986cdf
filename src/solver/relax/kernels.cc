#include "solver/relax/kernels.h"

#include <array>

#include "solver/relax/kernel_body.h"

namespace shardlens::solver {

const Kernels& PortableKernels() {
  using Vector = float __attribute__((vector_size(16)));
  using Integers = int32_t __attribute__((vector_size(16)));
  static constexpr Kernels kKernels =
      KernelBody<Vector, Integers>::Make("portable");
  return kKernels;
}

std::span<const Kernels* const> AvailableKernels() {
#if defined(__x86_64__)
  static const std::array kAll = {&ScalarKernels(), &PortableKernels(),
                                  &Avx2Kernels()};
  return std::span(kAll).first(__builtin_cpu_supports("avx2") ? 3 : 2);
#else
  static const std::array kAll = {&ScalarKernels(), &PortableKernels()};
  return kAll;
#endif
}

}  // namespace shardlens::solver
