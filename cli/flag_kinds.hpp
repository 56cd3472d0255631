#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <string>
#include <vector>

#include "base/suggestion.hpp"
#include "cli/columns.hpp"
#include "cli/usage.hpp"
#include "config/schema.hpp"

// A header, so that CLI11 is compiled only once, with arguments.cpp.
namespace troupe::cli {

inline constexpr char between_choices = '|';

/// Limits an option to these values. The name of its type lists them, for help and completion.
inline CLI::Option* one_of(CLI::Option* option, const std::vector<std::string>& names) {
  option->type_name(joined(names, std::string(1, between_choices)));
  return option->check([names](const std::string& value) {
    if (std::ranges::count(names, value) > 0) return std::string();
    return '"' + value + "\" is not one of " + joined(names, ", ") + base::suggestion(value, names);
  });
}

/// The first of each pair.
template <class Pairs>
std::vector<std::string> names_in(const Pairs& pairs) {
  std::vector<std::string> names(pairs.size());
  std::ranges::transform(pairs, names.begin(), [](const auto& pair) { return pair.first; });
  return names;
}

template <class Value>
CLI::Option* add_choice(CLI::App& app, const std::string& flag, Value& value,
                        const config::Choices<Value>& choices, const std::string& help) {
  const auto store = [&value, &choices](const std::string& name) {
    value = std::ranges::find(choices, name, &std::pair<const char*, Value>::first)->second;
  };
  return one_of(app.add_option_function<std::string>(flag, store, help), names_in(choices));
}

/// Takes values with commas between them. The word after them is another argument.
template <class Value>
CLI::Option* add_list(CLI::App& app, const std::string& flag, std::vector<Value>& values,
                      const std::string& help) {
  return app.add_option(flag, values, help)->delimiter(',')->allow_extra_args(false);
}

}  // namespace troupe::cli
