#include <algorithm>
#include <array>

#include "base/printable.hpp"
#include "base/suggestion.hpp"
#include "cli/columns.hpp"
#include "cli/commands.hpp"
#include "cli/known_names.hpp"
#include "cli/model_store.hpp"
#include "cli/usage.hpp"
#include "speech/families/asr_table.hpp"
#include "speech/families/named_models.hpp"

namespace troupe::cli {
namespace {

using Kind = speech::NamedModel::Kind;

std::string size_in_words(std::uint64_t bytes) {
  if (bytes < 1000) return std::to_string(bytes) + " B";
  if (bytes < 999'500) return std::to_string((bytes + 500) / 1000) + " kB";
  if (bytes < 999'500'000) return std::to_string((bytes + 500'000) / 1'000'000) + " MB";
  const std::uint64_t tenths = (bytes + 50'000'000) / 100'000'000;
  return std::to_string(tenths / 10) + "." + std::to_string(tenths % 10) + " GB";
}

template <class Files>
std::uint64_t bytes_in(const Files& files) {
  std::uint64_t bytes = 0;
  for (const std::filesystem::path& file : files) {
    std::error_code gone;
    const std::uint64_t size = std::filesystem::file_size(file, gone);
    if (!gone) bytes += size;
  }
  return bytes;
}

std::string kind_in_words(Kind kind) {
  constexpr std::array words{"speech", "voice", "network", "speakers", "detector"};
  return words.at(static_cast<std::size_t>(kind));
}

std::string languages_in_words(const StoredModel& model) {
  constexpr std::size_t most_named = 3;
  if (model.languages.size() > most_named)
    return std::to_string(model.languages.size()) + " languages";
  if (!model.languages.empty()) return joined(model.languages, " ");
  return model.kind == Kind::transcriber ? "unknown" : "any";
}

/// Such as "one and other", by their short names.
std::string names_behind_default(const ModelStore& store) {
  std::vector<std::string> names = speech::auto_models().behind(default_model);
  for (std::string& name : names) name = store.find(name)->name();
  return joined(names, " and ");
}

std::string table_of(const std::vector<std::array<std::string, 6>>& rows) {
  std::array<std::size_t, 6> widths{};
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string table;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      const bool is_size = i == 3 || i == 4;
      line += "  " + (is_size ? padding + row[i] : row[i] + padding);
    }
    table += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return table;
}

std::string cached_models_in(const ModelStore& store) {
  std::vector<std::array<std::string, 6>> rows{{"NAME", "KIND", "LANGUAGES", "SIZE", "PACKED"}};
  std::set<std::filesystem::path> files;
  for (const StoredModel& model : store.models()) {
    if (!model.is_cached()) continue;
    files.insert(model.files.begin(), model.files.end());
    rows.push_back({base::printable(model.name()), kind_in_words(model.kind),
                    base::printable(languages_in_words(model)),
                    size_in_words(bytes_in(model.files)),
                    model.packed_files.empty() ? "" : size_in_words(bytes_in(model.packed_files)),
                    model.is_ready ? "" : "incomplete"});
  }
  const std::string folder = base::printable(store.cache().native());
  if (files.empty()) return "No model is cached in " + folder + ".\n";
  return "Cached in " + folder + ", " + size_in_words(bytes_in(files)) + ":\n" + table_of(rows);
}

std::string packed_weights_in(const ModelStore& store) {
  if (store.packed_files().empty()) return "";
  std::set<std::filesystem::path> others(store.packed_files().begin(), store.packed_files().end());
  for (const StoredModel& model : store.models())
    std::erase_if(others, [&](const auto& file) { return model.packed_files.contains(file); });
  std::string about = std::string("They make a start quick. `troupe models rm ") +
                      packed_weights_name +
                      "` removes them all, and a model's next start packs it again.";
  if (!others.empty()) about += " " + size_in_words(bytes_in(others)) + " are of no model above.";
  return "\nPacked weights in " + base::printable(store.packed_folder().native()) + ", " +
         size_in_words(bytes_in(store.packed_files())) + ":\n" + beside("", 2, about);
}

/// Those of one kind and the same languages share a line.
std::string models_to_be_had(const ModelStore& store) {
  constexpr std::size_t names_column = 26;
  std::vector<std::pair<std::string, std::string>> groups;
  for (const StoredModel& model : store.models()) {
    if (!model.is_offered) continue;
    std::string head = "  " + kind_in_words(model.kind);
    if (!model.languages.empty()) head += ", " + languages_in_words(model);
    auto group = std::ranges::find(groups, head, &std::pair<std::string, std::string>::first);
    if (group == groups.end()) group = groups.insert(group, {head, ""});
    for (const std::string& name : model.names) {
      if (name.find('/') == std::string::npos) group->second += name + " ";
    }
  }
  std::string text = "\nTo be had by name, with `troupe pull` or on first use:\n";
  text += beside("  the default", names_column,
                 std::string(default_model) + ", which is " + names_behind_default(store));
  for (const auto& [head, names] : groups)
    text += beside(base::printable(head), names_column, base::printable(names));
  for (const std::string& note : speech::unlisted_names())
    text += beside("  also", names_column, note);
  return text;
}

/// Throws `UsageError` unless `name` means one model of the cache and nothing else.
void require_model_name(const std::string& name, const ModelStore& store) {
  if (name.empty()) throw UsageError("a name is empty");
  if (name == default_model) {
    throw UsageError(name + " stands for " + names_behind_default(store) +
                     "; name those that you want removed");
  }
  const StoredModel* model = store.find(name);
  std::error_code absent;
  if (names_folder(name) || (model == nullptr && std::filesystem::exists(name, absent))) {
    throw UsageError(name + " is a file or folder of your own, and rm removes only cached models" +
                     (model == nullptr ? "" : "; for the cached one, run this in another folder"));
  }
  if (model == nullptr) {
    throw UsageError("\"" + name + "\" is not among those that `troupe models` lists as cached" +
                     base::suggestion(name, known_names(cached_value)));
  }
}

}  // namespace

ExitStatus run(const ListModelsCommand& /*command*/, Console& console) {
  const ModelStore store;
  console.print(cached_models_in(store) + packed_weights_in(store) + models_to_be_had(store));
  return ExitStatus::success;
}

ExitStatus run(const RemoveModelsCommand& command, Console& console) {
  ModelStore store;
  std::vector<const StoredModel*> models;
  for (const std::string& name : command.names) {
    if (name == packed_weights_name) continue;
    require_model_name(name, store);
    if (std::ranges::count(models, store.find(name)) == 0) models.push_back(store.find(name));
  }

  ExitStatus status = ExitStatus::success;
  const auto remove = [&](const std::string& name, const auto& action) {
    std::string problem;
    try {
      const std::uint64_t freed = action();
      return console.print("removed " + base::printable(name) + ", which freed " +
                           size_in_words(freed) + '\n');
    } catch (const Error& error) {
      problem = error.what();
    } catch (const std::filesystem::filesystem_error& error) {
      problem = error.path1().string() + ": " + error.code().message();
    }
    console.report("cannot remove " + name + ": " + problem);
    status = ExitStatus::failure;
  };
  for (const StoredModel* model : models) {
    remove(model->name(), [&] {
      if (!model->is_cached()) throw Error(ErrorCode::model_unavailable, "it is not cached");
      return store.remove(*model);
    });
  }
  if (std::ranges::count(command.names, packed_weights_name) > 0)
    remove("the packed weights", [&] { return store.remove_packed_files(); });
  return status;
}

}  // namespace troupe::cli
