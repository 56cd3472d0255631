#include "speech/asr/memory_plan.hpp"

#include <algorithm>

#include "troupe/error.hpp"

namespace troupe::speech {
namespace {

/// The cache holds this many full windows for each sequence that a CPU encodes at once.
constexpr std::size_t windows_on_cpu = 5;
/// On a GPU it holds up to the first number. It leaves half of the card to a reload or another
/// model, unless it would then hold fewer than the second.
constexpr std::size_t most_windows_on_gpu = 128;
constexpr std::size_t enough_windows_on_gpu = 16;
/// For the kernels that the driver loads at their first use.
constexpr std::size_t left_to_the_driver = std::size_t{256} << 20;
constexpr std::size_t most_streams = 256;

std::size_t less(std::size_t bytes, std::size_t taken) { return bytes - std::min(bytes, taken); }

[[noreturn]] void refuse(std::size_t needed, const std::string& what_there_is) {
  throw Error(ErrorCode::model_unavailable,
              "the model needs " + mebibytes(needed) + " of memory, and " + what_there_is);
}

MemoryPlan plan_for_cpu(const MemoryNeeds& needs, const Device& device, std::size_t wanted) {
  const std::size_t needed = needs.fixed + std::max(needs.window, wanted);
  if (needed > device.memory_bytes) {
    refuse(needed,
           "this process may use " + mebibytes(device.memory_bytes) + "; choose a smaller one");
  }
  const std::size_t by_default = std::min(windows_on_cpu * device.parallel_sequences * needs.window,
                                          (device.memory_bytes - needs.fixed) / 2);
  const std::size_t cache = std::max(needs.window, wanted != 0 ? wanted : by_default);
  return {static_cast<int>(cache / needs.page), needs.fixed + cache};
}

/// A batch is so large here that what each member has outside the cache counts too.
MemoryPlan plan_for_gpu(const MemoryNeeds& needs, const Device& device, std::size_t wanted) {
  const std::size_t each = needs.window + needs.beside_window;
  const std::size_t overhead = needs.fixed + left_to_the_driver;
  const std::size_t least = (std::max(needs.window, wanted) + needs.window - 1) / needs.window;
  const std::size_t free = device.free_bytes();
  if (overhead + least * each > free) {
    refuse(overhead + least * each, device.name + " has " + mebibytes(free) +
                                        " free; choose a smaller one, or the device cpu");
  }
  const std::size_t in_half = less(device.memory_bytes / 2, overhead) / each;
  const std::size_t usual = std::clamp(in_half, enough_windows_on_gpu, most_windows_on_gpu);
  const std::size_t windows = wanted != 0 ? least : std::min(usual, (free - overhead) / each);
  return {static_cast<int>(windows * needs.window / needs.page), needs.fixed + windows * each,
          static_cast<int>(std::min(windows, most_windows_on_gpu))};
}

MemoryPlan plan_for_streams(const MemoryNeeds& needs, const Device& device, std::size_t wanted) {
  const std::size_t there = device.is_gpu() ? device.free_bytes() : device.memory_bytes;
  const std::size_t cache = wanted != 0 ? wanted : less(there, needs.fixed) / 2;
  const std::size_t streams = std::clamp<std::size_t>(cache / needs.window, 2, most_streams);
  const std::size_t total = needs.fixed + streams * needs.window;
  if (total > there) refuse(total, device.name + " has " + mebibytes(there));
  return {.total_bytes = total, .batch = static_cast<int>(streams)};
}

}  // namespace

MemoryPlan plan_memory(AsrInput input, const MemoryNeeds& needs, const Device& device,
                       std::size_t wanted_bytes) {
  if (input == AsrInput::streams) return plan_for_streams(needs, device, wanted_bytes);
  if (wanted_bytes != 0 && wanted_bytes < needs.window) {
    throw Error(ErrorCode::model_unavailable,
                "this model needs a cache of at least " + mebibytes(needs.window));
  }
  return device.is_gpu() ? plan_for_gpu(needs, device, wanted_bytes)
                         : plan_for_cpu(needs, device, wanted_bytes);
}

}  // namespace troupe::speech
