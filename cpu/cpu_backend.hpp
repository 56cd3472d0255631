#pragma once

#include <memory>

#include "compute/backend.hpp"
#include "compute/conformance.hpp"
#include "cpu/instruction_sets.hpp"

namespace troupe::cpu {

/// With `int8`, `Weights` and their inputs have 8 bits and caches 16; all else is float32.
std::unique_ptr<compute::Backend> make_backend(const InstructionSet& kernels, bool int8,
                                               int threads);

/// The errors that those formats allow. An int8 weight is within 1/63 of its range at worst.
constexpr compute::Tolerance tolerance(bool int8) {
  return int8 ? compute::Tolerance{0.03F, 3e-3F, 1e-5F} : compute::Tolerance{1e-5F, 1e-5F, 1e-5F};
}

}  // namespace troupe::cpu
