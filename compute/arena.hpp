#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace troupe::compute {

/// An allocator for tensors, which never reads or writes their memory. It never gives a region
/// back, so a turn causes no page faults or calls to a driver. It hands out the first free address
/// of the oldest region that has room, so the memory in use stays compact.
class Arena : public std::enable_shared_from_this<Arena> {
 public:
  struct Source {
    std::size_t alignment = 0;
    std::size_t least_region = 0;
    std::function<std::shared_ptr<void>(std::size_t bytes)> new_region;
  };

  explicit Arena(Source source) : source_(std::move(source)) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  /// Not cleared. May be released from any thread.
  std::shared_ptr<void> allocate(std::size_t bytes);

 private:
  struct Region {
    std::shared_ptr<void> memory;
    std::size_t size;
    std::map<std::size_t, std::size_t> gaps;  // Size by offset.
  };
  struct Block {
    std::size_t region;
    std::size_t offset;
    std::size_t size;
    std::byte* address;
  };

  void grow(std::size_t size);
  Block take(std::size_t size);
  void give_back(const Block& block);

  Source source_;
  std::mutex mutex_;
  std::vector<Region> regions_;
};

}  // namespace troupe::compute
