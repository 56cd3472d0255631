#include "cli/completion.hpp"

#include <algorithm>
#include <utility>

#include "cli/known_names.hpp"

namespace troupe::cli {
namespace {

const Flag* flag_called(const Usage& usage, const std::string& word) {
  const auto found = std::ranges::find_if(usage.flags, [&](const Flag& flag) {
    return word.starts_with('-') && (flag.name == word || flag.short_name == word);
  });
  return found == usage.flags.end() ? nullptr : &*found;
}

std::string offer(const std::string& word, const std::string& whole, const std::string& about) {
  return whole.starts_with(word) ? whole + (about.empty() ? "" : '\t' + about) + '\n' : "";
}

/// The value follows any `--flag=`, and any earlier values of a list.
std::string offer_values(const Flag& flag, const std::string& word) {
  const std::string before = word.substr(0, word.find_last_of("=,") + 1);
  std::string lines;
  for (const std::string& value : flag.choices.empty() ? known_names(flag.value) : flag.choices)
    lines += offer(word, before + value, "");
  return lines;
}

}  // namespace

std::string completions(const Usage& program, std::span<const std::string> words) {
  if (words.empty()) return "";
  const Usage* usage = &program;
  const Flag* awaits_value = nullptr;
  for (const std::string& word : words.first(words.size() - 1)) {
    if (std::exchange(awaits_value, nullptr) != nullptr) continue;
    if (word == "--") return "";
    const auto command = std::ranges::find(usage->commands, word, &Usage::name);
    if (command != usage->commands.end()) usage = &*command;
    if (const Flag* flag = flag_called(*usage, word); flag != nullptr && !flag->value.empty())
      awaits_value = flag;
  }
  const std::string& word = words.back();
  if (awaits_value == nullptr && word.find('=') != std::string::npos)
    awaits_value = flag_called(*usage, word.substr(0, word.find('=')));
  if (awaits_value != nullptr) return offer_values(*awaits_value, word);

  std::string lines;
  for (const Usage& command : usage->commands) lines += offer(word, command.name, command.summary);
  for (const Flag& flag : usage->flags) {
    if (flag.is_argument()) {
      lines += offer_values(flag, word);
    } else if (word.starts_with('-')) {
      lines += offer(word, flag.name, flag.description);
    }
  }
  return lines;
}

}  // namespace troupe::cli
