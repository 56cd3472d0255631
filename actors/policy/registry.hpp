#pragma once

#include <list>
#include <memory_resource>
#include <unordered_map>

#include "messages/values.hpp"

namespace troupe::actors {

/// The record of every active request, and of the latest that have ended. A child that has ended is
/// only listed in its parent's record, so that children do not push the others out.
class RequestRegistry {
 public:
  struct Entry {
    messages::RequestId number = 0;
    RequestRecord record;
  };
  /// Valid until `end`.
  using Active = std::pmr::list<Entry>::iterator;

  explicit RequestRegistry(const ReportsConfig& config) : config_(config) {}

  /// Its id must not be active. It starts as validated.
  Active add(messages::RequestId number, RequestRecord record, double now);
  /// Lists a request that has just been added in its parent's record.
  static void adopt(Active parent, Active child);
  std::optional<messages::RequestId> active_number(std::string_view request_id) const;
  /// Ignores a status that is not further on.
  void advance(Active entry, Status status, double now);
  void end(Active entry, Ending ending, double now);
  void annotate(std::string_view request_id, const Annotation& annotation, double now);

  const ByStatus<std::int64_t>& counts() const { return counts_; }
  RegistryState snapshot() const;
  std::vector<RequestRecord> look_up(std::vector<std::string> request_ids);

 private:
  RequestRecord* find(std::string_view request_id);
  void note_in_parent(const RequestRecord& child);

  const ReportsConfig& config_;
  std::pmr::unsynchronized_pool_resource memory_;  // A long backlog would fragment the heap.
  std::pmr::list<Entry> active_{&memory_};         // Oldest first.
  std::pmr::list<Entry> recent_{&memory_};         // Newest first.
  std::pmr::unordered_map<std::string_view, Active> by_id_{&memory_};
  ByStatus<std::int64_t> counts_;
};

}  // namespace troupe::actors
