#include "gpu/status.hpp"

#include <string>

#include "troupe/error.hpp"

namespace troupe::gpu {

void fail(const char* action, const char* cause, bool out_of_memory) {
  const std::string message = std::string(action) + " failed on the GPU: ";
  cudaGetLastError();
  if (out_of_memory) throw Error(ErrorCode::overloaded, message + "out of memory");
  // An error that poisons the context comes back from every call, whichever library first met it.
  const cudaError_t lasting = cudaDeviceSynchronize();
  if (!succeeded(lasting)) throw DeviceLost(message + cudaGetErrorString(lasting));
  throw Error(ErrorCode::internal, message + cause);
}

void select_card(int card) {
  const cudaError_t status = cudaSetDevice(card);
  if (succeeded(status)) return;
  // `fail` is not used, since it would examine the card that is still current and not this one.
  const std::string message =
      std::string("selecting the card failed: ") + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) throw Error(ErrorCode::overloaded, message);
  throw DeviceLost(message);
}

}  // namespace troupe::gpu
