#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <map>

#include "config/schema.hpp"

// A header, so that CLI11 is compiled only once, with arguments.cpp.
namespace troupe::cli {

template <class Value>
CLI::Option* add_choice(CLI::App& app, const std::string& flag, Value& value,
                        const config::Choices<Value>& choices, const std::string& help) {
  const auto store = [&value, &choices](const std::string& name) {
    value = std::ranges::find(choices, name, &std::pair<const char*, Value>::first)->second;
  };
  const std::map<std::string, Value> names(choices.begin(), choices.end());
  return app.add_option_function<std::string>(flag, store, help)->check(CLI::IsMember(names));
}

/// Takes values with commas between them. The word after them is another argument.
template <class Value>
CLI::Option* add_list(CLI::App& app, const std::string& flag, std::vector<Value>& values,
                      const std::string& help) {
  return app.add_option(flag, values, help)->delimiter(',')->allow_extra_args(false);
}

}  // namespace troupe::cli
