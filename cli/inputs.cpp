#include "cli/inputs.hpp"

#include <unistd.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/sound_files.hpp"

namespace troupe::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_inputs = 1'000'000;

Input describe_file(const fs::path& path, const fs::path& relative) {
  Input input{.name = path, .relative = relative};
  std::error_code error;
  if (fs::is_regular_file(path, error)) input.size = fs::file_size(path, error);
  if (error) {
    input.problem = "cannot be opened: " + error.message();
    input.size = 0;
  }
  return input;
}

/// Entries that are not hidden, last name first.
std::vector<fs::directory_entry> list_backwards(const fs::path& folder, std::error_code& error) {
  std::vector<fs::directory_entry> entries;
  for (fs::directory_iterator it(folder, error), end; !error && it != end; it.increment(error)) {
    if (!it->path().filename().native().starts_with('.')) entries.push_back(*it);
  }
  std::ranges::sort(entries, std::greater{});
  return entries;
}

void add_folder(const fs::path& root, std::vector<Input>& inputs) {
  const std::size_t count_before = inputs.size();
  std::vector<fs::directory_entry> waiting;
  const auto enter = [&](const fs::path& folder) {
    std::error_code error;
    std::ranges::move(list_backwards(folder, error), std::back_inserter(waiting));
    if (error) {
      inputs.push_back(
          {.name = folder, .size = 0, .problem = "cannot be listed: " + error.message()});
    }
  };
  for (enter(root); !waiting.empty() && inputs.size() <= max_inputs;) {
    const fs::directory_entry entry = std::move(waiting.back());
    waiting.pop_back();
    std::error_code ignored;
    // Links to folders are not followed, because they can form a loop.
    if (entry.is_directory(ignored) && !entry.is_symlink(ignored)) {
      enter(entry);
    } else if (may_be_recording(entry)) {
      inputs.push_back(describe_file(entry, entry.path().lexically_relative(root)));
    }
  }
  if (inputs.size() == count_before) {
    inputs.push_back({.name = root, .size = 0, .problem = "is a folder with no recordings"});
  }
}

}  // namespace

std::vector<Input> find_inputs(const std::vector<std::string>& arguments) {
  if (std::ranges::count(arguments, standard_input) > 1) {
    throw UsageError("standard input (-) can be read only once");
  }
  std::vector<Input> inputs;
  for (const std::string& argument : arguments) {
    std::error_code ignored;
    if (argument == standard_input) {
      if (isatty(STDIN_FILENO) == 1) throw UsageError("standard input (-) is a terminal");
      inputs.push_back({.name = argument, .relative = "stdin"});
    } else if (fs::is_directory(argument, ignored)) {
      add_folder(argument, inputs);
    } else {
      inputs.push_back(describe_file(argument, fs::path(argument).filename()));
    }
    if (inputs.size() > max_inputs) {
      throw UsageError("one run takes at most " + std::to_string(max_inputs) + " files");
    }
  }
  return inputs;
}

}  // namespace troupe::cli
