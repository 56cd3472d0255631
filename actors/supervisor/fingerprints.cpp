#include "actors/supervisor/fingerprints.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <sstream>
#include <vector>

#include "base/printable.hpp"
#include "messages/values.hpp"

namespace troupe::actors {
namespace {

constexpr std::size_t most_listed_bytes = 300;

std::set<std::string> lines_of(std::string_view text) {
  std::set<std::string> lines;
  std::istringstream stream{std::string(text)};
  for (std::string line; std::getline(stream, line);) lines.insert(line);
  return lines;
}

}  // namespace

Error fingerprint_mismatch(const std::string& model, std::string_view on_server,
                           std::string_view on_node) {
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
