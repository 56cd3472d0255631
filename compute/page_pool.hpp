#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace troupe::compute {

/// A sequence's page table. The pages go back to their pool with its last copy, on any thread.
using Pages = std::shared_ptr<const std::vector<std::int32_t>>;

/// Lends out the pages of one KV cache, and must outlive the loans.
class PagePool {
 public:
  explicit PagePool(int pages);

  /// Throws if too few are free; the runtime's reservations see to it that there are enough.
  Pages take(int count);

 private:
  std::mutex mutex_;
  std::vector<std::int32_t> free_;  // A stack, so that pages never needed are never touched.
};

}  // namespace troupe::compute
