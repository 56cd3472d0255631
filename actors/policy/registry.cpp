#include "actors/policy/registry.hpp"

#include <algorithm>

namespace troupe::actors {

RequestRegistry::Active RequestRegistry::add(messages::RequestId number, RequestRecord record,
                                             double now) {
  record.status = Status::created;
  record.lifecycle_timestamps[Status::created] = record.updated_ts = record.submit_ts;
  const auto entry = active_.insert(active_.end(), {number, std::move(record)});
  by_id_.emplace(entry->record.request_id, entry);
  ++counts_[Status::created];
  advance(entry, Status::validated, now);
  return entry;
}

void RequestRegistry::adopt(Active parent, Active child) {
  RequestRecord& own = child->record;
  own.parent_id = parent->record.request_id;
  ++parent->record.child_count;
  std::vector<ChildRecord>& children = parent->record.children;
  if (children.size() == RequestRecord::listed_children) children.erase(children.begin());
  children.push_back({own.request_id, own.endpoint_kind, own.model_name, own.submit_ts});
}

void RequestRegistry::note_in_parent(const RequestRecord& child) {
  RequestRecord* parent = find(child.parent_id);
  if (parent == nullptr) return;
  for (ChildRecord& listed : parent->children) {
    if (listed.ended_ts || listed.request_id != child.request_id) continue;
    listed.ended_ts = child.updated_ts;
    listed.error = child.error;
    listed.finish_reason = child.finish_reason;
  }
}

std::optional<messages::RequestId> RequestRegistry::active_number(
    std::string_view request_id) const {
  const auto found = by_id_.find(request_id);
  if (found == by_id_.end()) return std::nullopt;
  return found->second->number;
}

void RequestRegistry::advance(Active entry, Status status, double now) {
  RequestRecord& record = entry->record;
  if (status <= record.status) return;
  --counts_[record.status];
  ++counts_[status];
  record.status = status;
  record.lifecycle_timestamps[status] = record.updated_ts = std::max(now, record.updated_ts);
}

void RequestRegistry::end(Active entry, Ending ending, double now) {
  advance(entry, ending.error ? Status::failed : Status::completed, now);
  RequestRecord& record = entry->record;
  if (ending.error) record.error = ending.error->what();
  if (!ending.finish_reason.empty()) record.finish_reason = std::move(ending.finish_reason);
  ending.profile.figures.merge(record.profile.figures);
  record.profile = std::move(ending.profile);
  by_id_.erase(record.request_id);
  if (!record.parent_id.empty()) {
    note_in_parent(record);
    active_.erase(entry);
    return;
  }
  recent_.splice(recent_.begin(), active_, entry);
  if (std::ssize(recent_) > config_.recent_limit) recent_.pop_back();
}

RequestRecord* RequestRegistry::find(std::string_view request_id) {
  if (const auto active = by_id_.find(request_id); active != by_id_.end())
    return &active->second->record;
  const auto ended = std::ranges::find_if(
      recent_, [&](const Entry& entry) { return entry.record.request_id == request_id; });
  return ended == recent_.end() ? nullptr : &ended->record;
}

void RequestRegistry::annotate(std::string_view request_id, const Annotation& annotation,
                               double now) {
  const auto& [figures, backend, finish_reason, error] = annotation;
  RequestRecord* record = find(request_id);
  if (record == nullptr || (figures.empty() && !backend && !finish_reason && !error)) return;
  if (backend) record->backend = *backend;
  if (finish_reason) record->finish_reason = *finish_reason;
  if (error) record->error = error;
  for (const auto& [name, value] : figures) record->profile.figures[name] = value;
  record->updated_ts = std::max(now, record->updated_ts);
}

RegistryState RequestRegistry::snapshot() const {
  RegistryState state{static_cast<int>(active_.size()), {}, {}, counts_};
  for (const Entry& entry : active_) {
    if (std::ssize(state.active_requests) == config_.listed_requests) break;
    state.active_requests.push_back(entry.record);
  }

  for (const Entry& entry : recent_) state.recent_requests.push_back(entry.record);
  return state;
}

std::vector<RequestRecord> RequestRegistry::look_up(std::vector<std::string> request_ids) {
  std::ranges::sort(request_ids);
  request_ids.erase(std::ranges::unique(request_ids).begin(), request_ids.end());
  std::vector<RequestRecord> records;
  for (const std::string& id : request_ids) {
    if (const RequestRecord* record = find(id)) records.push_back(*record);
  }
  return records;
}

}  // namespace troupe::actors
