#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace troupe::cpu {

/// Memory for tensors. Unlike malloc it keeps large blocks, so a turn causes no page faults; and
/// it hands out the oldest free address, so resident memory stays near the peak in use.
class Arena : public std::enable_shared_from_this<Arena> {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  /// Aligned to a cache line and not cleared. May be released from any thread.
  std::shared_ptr<void> allocate(std::size_t bytes);

 private:
  struct Region {
    std::span<std::byte> memory;
    std::map<std::size_t, std::size_t> gaps;  // Size by offset.
  };
  struct Block {
    std::size_t region;
    std::size_t offset;
    std::size_t size;
    std::byte* address;
  };

  Block take(std::size_t size);
  void give_back(const Block& block);

  std::mutex mutex_;
  std::vector<Region> regions_;
};

}  // namespace troupe::cpu
