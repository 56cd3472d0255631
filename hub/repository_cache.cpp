#include "hub/repository_cache.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <iomanip>
#include <random>

#include "hub/content_hash.hpp"
#include "hub/files/model_file.hpp"

namespace troupe::hub {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_name_part_length = 96;
constexpr int max_ref_bytes = 128;
constexpr const char* models_prefix = "models--";

bool is_name_part(std::string_view part) {
  const auto is_allowed = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '-' || c == '.';
  };
  return !part.empty() && part.size() <= max_name_part_length && part.front() != '.' &&
         part.front() != '-' && part.back() != '-' && std::ranges::all_of(part, is_allowed) &&
         part.find("--") == std::string_view::npos && part.find("..") == std::string_view::npos;
}

std::string folder_name(std::string repository) {
  return models_prefix + repository.replace(repository.find('/'), 1, "--");
}

void write_file(const fs::path& file, const std::string& content) {
  fs::create_directories(file.parent_path());
  std::ofstream stream(file);
  stream << content;
  stream.close();
  if (!stream) throw fs::filesystem_error("write", file, {errno, std::generic_category()});
}

}  // namespace

bool is_repository_name(std::string_view name) {
  const std::size_t slash = name.find('/');
  return slash != std::string_view::npos && is_name_part(name.substr(0, slash)) &&
         is_name_part(name.substr(slash + 1));
}

std::optional<std::string> repository_in_folder(std::string folder) {
  if (!folder.starts_with(models_prefix)) return std::nullopt;
  folder.erase(0, std::string_view(models_prefix).size());
  if (const std::size_t dashes = folder.find("--"); dashes != std::string::npos)
    folder.replace(dashes, 2, "/");
  return is_repository_name(folder) ? std::optional(folder) : std::nullopt;
}

RepositoryCache::RepositoryCache(const fs::path& cache, const std::string& repository)
    : root_(cache / folder_name(repository)), locks_(cache / ".locks" / folder_name(repository)) {}

std::vector<fs::path> RepositoryCache::snapshots() const {
  std::vector<fs::path> folders;
  std::error_code error;
  for (fs::directory_iterator entry(snapshots_folder(), error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    if (is_hash(entry->path().filename().string())) folders.push_back(entry->path());
  }
  std::ranges::sort(folders);
  return folders;
}

bool RepositoryCache::has(const std::string& file) const {
  return std::ranges::any_of(snapshots(),
                             [&](const fs::path& each) { return file_exists(each / file); });
}

bool RepositoryCache::has_unfinished_download() const {
  std::error_code no_blobs;
  return std::ranges::any_of(
      fs::directory_iterator(blobs_folder(), no_blobs),
      [](const auto& entry) { return entry.path().extension() == ".incomplete"; });
}

std::optional<std::string> RepositoryCache::main_commit() const {
  std::string commit;
  std::ifstream(root_ / "refs" / "main") >> std::setw(max_ref_bytes) >> commit;
  if (!is_hash(commit)) return std::nullopt;
  return commit;
}

void RepositoryCache::record_main_commit(const std::string& commit) const {
  if (main_commit() == commit) return;
  // Python takes every file in refs/ for a branch, so the draft lies outside it.
  const fs::path draft = root_ / ("main." + std::to_string(std::random_device()()) + ".tmp");
  fs::create_directories(root_ / "refs");
  write_file(draft, commit);
  fs::rename(draft, root_ / "refs" / "main");
}

bool RepositoryCache::known_absent(const std::string& commit, const std::string& file) const {
  return file_exists(root_ / ".no_exist" / commit / file);
}

void RepositoryCache::record_absent(const std::string& commit, const std::string& file) const {
  write_file(root_ / ".no_exist" / commit / file, "");
}

void RepositoryCache::link(const std::string& commit, const std::string& file,
                           const std::string& hash) const {
  const fs::path entry = snapshot(commit) / file;
  // A link that was left dangling has come back to life with its blob.
  if (file_exists(entry)) return;
  fs::create_directories(entry.parent_path());
  fs::remove(entry);
  std::error_code no_links_here;
  fs::create_symlink(blob(hash).lexically_relative(entry.parent_path()), entry, no_links_here);
  // On exFAT and some network shares, Python too keeps the file itself in the snapshot.
  if (no_links_here && !file_exists(entry)) fs::rename(blob(hash), entry);
}

}  // namespace troupe::hub
