#include "gpu/gpu.hpp"
#include "troupe/error.hpp"

namespace troupe::gpu {
namespace {

constexpr const char* no_support = "this build has no GPU support";

}  // namespace

Survey find_cards() { return {.why_none = no_support}; }

std::size_t free_bytes(int /*card*/) { throw Error(ErrorCode::invalid_input, no_support); }

std::unique_ptr<compute::Backend> make_backend(int /*card*/, Pooling /*pooling*/) {
  throw Error(ErrorCode::invalid_input, no_support);
}

}  // namespace troupe::gpu
