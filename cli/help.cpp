#include "cli/help.hpp"

#include <algorithm>

#include "cli/columns.hpp"

namespace troupe::cli {
namespace {

constexpr std::size_t command_column = 16;
constexpr std::size_t flag_column = 24;
constexpr std::size_t full_help_indent = 6;

std::string spelling_of(const Flag& flag) {
  if (flag.is_argument()) return flag.name + (flag.repeats ? "..." : "");
  return (flag.short_name.empty() ? "" : flag.short_name + ", ") + flag.name +
         (flag.value.empty() ? "" : " " + flag.value);
}

std::string synopsis_of(const Usage& usage) {
  std::string line = "Usage: " + usage.path + (usage.commands.empty() ? " [FLAGS]" : " [COMMAND]");
  for (const Flag& flag : usage.flags) {
    if (!flag.is_argument()) continue;
    line += flag.is_required ? " " + spelling_of(flag) : " [" + spelling_of(flag) + "]";
  }
  return line + '\n' + usage.summary + ".\n";
}

std::string examples_of(const Usage& usage) {
  return "Examples:\n  " + joined(usage.examples, "\n  ") + '\n';
}

std::string with_default(const Flag& flag) {
  return flag.description + (flag.usual.empty() ? "" : "; default " + flag.usual);
}

std::string all_about(const Flag& flag) {
  std::string text = with_default(flag) + ".";
  if (!flag.needs.empty()) text += " Needs " + joined(flag.needs, " and ") + ".";
  if (!flag.excludes.empty()) text += " Not with " + joined(flag.excludes, " or ") + ".";
  if (!flag.variable.empty()) text += " Variable: " + flag.variable + ".";
  return text;
}

bool is_about_help(const Flag& flag) { return flag.name.starts_with("--help"); }

}  // namespace

std::string short_help(const Usage& usage) {
  std::string list;
  for (const Usage& command : usage.commands)
    list += beside("  " + command.name, command_column, command.summary);
  for (const Flag& flag : usage.flags) {
    if (flag.is_common) list += beside("  " + spelling_of(flag), flag_column, with_default(flag));
  }
  if (!usage.commands.empty()) {
    list += "\nSee " + usage.path + " COMMAND --help, or --help-all for every flag.\n";
  } else if (std::ranges::any_of(usage.flags, [](const Flag& flag) {
               return !flag.is_common && !is_about_help(flag);
             })) {
    list += "\nFor every flag, see " + usage.path + " --help-all.\n";
  }
  return examples_of(usage) + '\n' + synopsis_of(usage) + (list.empty() ? "" : '\n' + list);
}

// NOLINTNEXTLINE(misc-no-recursion): it goes only as deep as the commands do.
std::string full_help(const Usage& usage) {
  std::string list;
  for (const Flag& flag : usage.flags) {
    if (!is_about_help(flag))
      list += beside("  " + spelling_of(flag), full_help_indent, all_about(flag));
  }
  std::string text = synopsis_of(usage) + '\n' + examples_of(usage);
  if (!list.empty()) text += '\n' + list;
  for (const Usage& command : usage.commands) text += '\n' + full_help(command);
  return text;
}

}  // namespace troupe::cli
