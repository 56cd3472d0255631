#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <set>

#include "cli/flag_kinds.hpp"
#include "cli/guides.hpp"
#include "cli/usage.hpp"

// A header, so that CLI11 is compiled only once, with arguments.cpp.
namespace troupe::cli {

inline std::vector<std::string> sorted_names(const std::set<CLI::Option*>& options) {
  std::vector<std::string> names(options.size());
  std::ranges::transform(options, names.begin(), [](const auto* one) { return one->get_name(); });
  std::ranges::sort(names);
  return names;
}

inline Flag flag_of(const CLI::Option& option) {
  Flag flag{.name = option.get_name(),
            .description = option.get_description(),
            .usual = option.get_default_str(),
            .variable = option.get_envname(),
            .needs = sorted_names(option.get_needs()),
            .excludes = sorted_names(option.get_excludes()),
            .is_required = option.get_required(),
            .repeats = option.get_expected_max() > 1};
  if (!option.get_snames().empty()) flag.short_name = "-" + option.get_snames().front();
  if (option.get_items_expected_max() == 0) {
    flag.usual.clear();
    return flag;
  }
  // CLI11 puts a colon and its checks after the name of the type.
  flag.value = option.get_type_name().substr(0, option.get_type_name().find(':'));
  if (flag.value == "INT" || flag.value == "UINT" || flag.value == "FLOAT") flag.value = "N";
  if (flag.value.find(between_choices) != std::string::npos)
    flag.choices = CLI::detail::split(flag.value, between_choices);
  return flag;
}

// NOLINTNEXTLINE(misc-no-recursion): it goes only as deep as the commands do.
inline Usage usage_of(const CLI::App& app) {
  Usage usage{app.get_name(), app.get_name(), app.get_description()};
  for (const CLI::App* outer = app.get_parent(); outer != nullptr; outer = outer->get_parent())
    usage.path.insert(0, outer->get_name() + " ");
  const Guide& guide = guide_for(usage.path);
  usage.examples = guide.examples;
  for (const CLI::Option* option : app.get_options()) {
    Flag& flag = usage.flags.emplace_back(flag_of(*option));
    flag.is_common = flag.is_argument() || std::ranges::count(guide.common_flags, flag.name) > 0;
  }
  for (const CLI::App* command : app.get_subcommands(nullptr))
    usage.commands.push_back(usage_of(*command));
  return usage;
}

}  // namespace troupe::cli
