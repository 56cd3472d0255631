#include "cli/columns.hpp"

#include <utility>

#include "base/ascii.hpp"

namespace troupe::cli {

std::string joined(std::span<const std::string> words, std::string_view between) {
  std::string text;
  for (const std::string& word : words)
    text.append(&word == words.data() ? "" : between).append(word);
  return text;
}

std::string beside(std::string head, std::size_t column, std::string_view text) {
  constexpr std::size_t least_gap = 2;
  std::string lines;
  std::string line = std::move(head);
  const auto end_line = [&] { lines += std::exchange(line, "") + '\n'; };
  if (line.size() + least_gap > column) end_line();
  while (!text.empty()) {
    const std::string_view word = base::take_until(text, ' ');
    if (line.size() > column && line.size() + 1 + word.size() > screen_columns) end_line();
    line.append(line.size() > column ? 1 : column - line.size(), ' ').append(word);
  }
  return lines + line + '\n';
}

}  // namespace troupe::cli
