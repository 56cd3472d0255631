#include "compute/page_pool.hpp"

#include <numeric>
#include <stdexcept>

namespace troupe::compute {

PagePool::PagePool(int pages) : free_(pages) { std::iota(free_.rbegin(), free_.rend(), 0); }

Pages PagePool::take(int count) {
  std::unique_lock lock(mutex_);
  if (count > std::ssize(free_)) throw std::logic_error("the attention cache is overcommitted");
  auto taken = std::make_unique<std::vector<std::int32_t>>(free_.rbegin(), free_.rbegin() + count);
  free_.resize(free_.size() - count);
  lock.unlock();
  return {taken.release(), [this](const std::vector<std::int32_t>* pages) {
            const std::unique_ptr<const std::vector<std::int32_t>> owner(pages);
            const std::scoped_lock returning(mutex_);
            free_.insert(free_.end(), pages->rbegin(), pages->rend());
          }};
}

}  // namespace troupe::compute
