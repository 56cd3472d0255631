#include <algorithm>

#include "gpu/blas.hpp"
#include "gpu/gpu.hpp"
#include "gpu/pool.hpp"
#include "gpu/status.hpp"

namespace troupe::gpu {
namespace {

constexpr int least_capability = 75;

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

/// NVIDIA numbers its drivers apart from CUDA, and it is that number that one installs by.
std::string driver_to_install() {
  constexpr int major = CUDART_VERSION / 1000;
  if (major > 13) return "";
  return major == 13 ? " (driver 580 or later)" : " (driver 525 or later)";
}

Survey without_cards(cudaError_t status) {
  if (status == cudaSuccess || status == cudaErrorNoDevice) return {{}, "the driver sees no GPU"};
  int driver = 0;
  if (status != cudaErrorInsufficientDriver || !succeeded(cudaDriverGetVersion(&driver))) {
    return {{}, std::string("the driver failed: ") + cudaGetErrorString(status), true};
  }
  if (driver == 0) return {{}, "no NVIDIA driver is installed"};
  return {{},
          "the driver is for CUDA " + version_text(driver) + ", and this build needs " +
              version_text(CUDART_VERSION) + driver_to_install(),
          true};
}

Card describe(int index) {
  cudaDeviceProp properties{};
  int kilohertz = 0;
  cudaError_t status = cudaGetDeviceProperties(&properties, index);
  if (succeeded(status)) {
    status = cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, index);
  }
  if (!succeeded(status))
    return {.index = index, .model = "GPU", .problem = cudaGetErrorString(status)};

  const double transfers_per_second = 2 * 1e3 * kilohertz;
  const bool too_old = 10 * properties.major + properties.minor < least_capability;
  return {.index = index,
          .model = properties.name,
          .memory_bytes = properties.totalGlobalMem,
          .memory_bytes_per_second = transfers_per_second * properties.memoryBusWidth / 8,
          .multiprocessors = properties.multiProcessorCount,
          .problem = too_old ? "its compute capability is below 7.5" : Blas::problem()};
}

}  // namespace

Survey find_cards() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (!succeeded(status) || count == 0) return without_cards(status);
  Survey survey;
  for (int index = 0; index < count; ++index) survey.cards.push_back(describe(index));
  return survey;
}

std::size_t free_bytes(int card) {
  select_card(card);
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for free memory");
  return free - std::min(free, earmarked_bytes(card));
}

}  // namespace troupe::gpu
