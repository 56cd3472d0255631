#include "compute/packing.hpp"

#include <algorithm>
#include <stdexcept>

namespace troupe::compute {

void PackingBuilder::add(int rows, int keys, std::span<const std::int32_t> pages) {
  const int needed = pages_for(keys);
  if (needed > std::ssize(pages)) throw std::logic_error("a sequence has outgrown its pages");
  sequences_.insert(sequences_.end(), {rows_, rows, keys, static_cast<int>(pages_.size())});
  pages_.insert(pages_.end(), pages.begin(), pages.begin() + needed);
  rows_ += rows;
  most_rows_ = std::max(most_rows_, rows);
  most_keys_ = std::max(most_keys_, keys);
  for (const int page : pages.first(needed)) end_page_ = std::max(end_page_, page + 1);
}

Packing PackingBuilder::upload(Backend& backend) const {
  return {backend.upload(sequences_), backend.upload(pages_), most_rows_, most_keys_, end_page_};
}

Runs upload_runs(Backend& backend, std::span<const RowRun> runs) {
  std::vector<std::int32_t> fields;
  int most_rows = 0;
  for (const RowRun& run : runs) {
    fields.insert(fields.end(), {run.first_row, run.rows});
    most_rows = std::max(most_rows, run.rows);
  }
  return {backend.upload(fields), most_rows};
}

Runs one_run(Backend& backend, int rows) {
  const RowRun all{0, rows};
  return upload_runs(backend, {&all, 1});
}

Indices host_copy(std::span<const std::int32_t> values) {
  auto copy = std::make_shared<std::vector<std::int32_t>>(values.begin(), values.end());
  return {{copy, copy->data()}, static_cast<int>(values.size())};
}

std::vector<PackedSequence> host_sequences(const Packing& packing) {
  const auto fields = host_indices(packing.sequences);
  std::vector<PackedSequence> sequences;
  sequences.reserve(fields.size() / 4);
  for (std::size_t at = 0; at < fields.size(); at += 4) {
    sequences.push_back({fields[at], fields[at + 1], fields[at + 2], fields[at + 3]});
  }
  return sequences;
}

std::vector<RowRun> host_runs(const Runs& runs) {
  const auto fields = host_indices(runs.list);
  std::vector<RowRun> list(fields.size() / 2);
  for (std::size_t i = 0; i < list.size(); ++i) list[i] = {fields[2 * i], fields[2 * i + 1]};
  return list;
}

}  // namespace troupe::compute
