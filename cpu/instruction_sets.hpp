#pragma once

#include <string>
#include <vector>

#include "cpu/kernels/float_kernels.hpp"
#include "cpu/kernels/int8_kernels.hpp"

namespace troupe::cpu {

struct InstructionSet {
  std::string name;
  const FloatKernels* floats;
  const Int8Kernel* int8;
  bool converts_float16;  ///< Without that in hardware, caches stay in float32.
};

/// Those that this CPU has, fastest first. The last is always "portable".
std::vector<InstructionSet> instruction_sets();

}  // namespace troupe::cpu
