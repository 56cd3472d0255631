#pragma once

#include <set>
#include <sstream>

#include "base/printable.hpp"
#include "messages/models.hpp"

namespace troupe::actors {

/// Why a node refuses a model whose fingerprint is not its server's. It starts as `other_weights`
/// does. Where the fingerprints are lines of "HASH NAME", it goes on to name those that differ.
inline Error fingerprint_mismatch(const std::string& model, const std::string& on_server,
                                  const std::string& on_node) {
  constexpr std::size_t most_listed_bytes = 300;
  const auto lines_of = [](const std::string& text) {
    std::set<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) lines.insert(line);
    return lines;
  };
  std::vector<std::string> unmatched;
  std::ranges::set_symmetric_difference(lines_of(on_server), lines_of(on_node),
                                        std::back_inserter(unmatched));
  std::set<std::string> names;
  for (const std::string& line : unmatched) {
    if (const auto space = line.find(' '); space != std::string::npos)
      names.insert(line.substr(space + 1));
  }
  Error error = messages::other_weights(model);
  if (names.empty()) return error;
  std::string list;
  for (const std::string& name : names) list.append(list.empty() ? "" : ", ").append(name);
  return {error.code(), std::string(error.what()) + ", or other settings: they differ in " +
                            base::printable(list.substr(0, most_listed_bytes))};
}

}  // namespace troupe::actors
