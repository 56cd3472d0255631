#include "hub/hub_settings.hpp"

#include <pwd.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <initializer_list>
#include <iomanip>
#include <optional>
#include <sstream>

#include "troupe/error.hpp"

namespace troupe::hub {
namespace {

namespace fs = std::filesystem;

constexpr int max_token_bytes = 8192;

/// The value of the first of `names` that has one.
std::optional<std::string> variable(std::initializer_list<const char*> names) {
  for (const char* name : names)
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') return value;
  return std::nullopt;
}

/// A service or a container may have neither HOME nor an entry in the user database.
std::optional<fs::path> home_folder() {
  if (const auto home = variable({"HOME"})) return *home;
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 16384> strings{};
  getpwuid_r(getuid(), &entry, strings.data(), strings.size(), &found);
  if (found == nullptr) return std::nullopt;
  return entry.pw_dir;
}

/// No shell has expanded the "~" in a value from a service file or a Dockerfile.
std::optional<fs::path> path_variable(std::initializer_list<const char*> names) {
  const auto value = variable(names);
  if (!value) return std::nullopt;
  if (*value == "~" || value->starts_with("~/"))
    if (const auto home = home_folder()) return home->string() + value->substr(1);
  return *value;
}

std::optional<fs::path> hugging_face_home() {
  if (auto folder = path_variable({"HF_HOME"})) return folder;
  if (const auto caches = path_variable({"XDG_CACHE_HOME"})) return *caches / "huggingface";
  if (const auto home = home_folder()) return *home / ".cache" / "huggingface";
  return std::nullopt;
}

fs::path cache_folder() {
  if (const auto folder = path_variable({"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"})) return *folder;
  if (const auto home = hugging_face_home()) return *home / "hub";
  throw Error(ErrorCode::model_unavailable, "there is no home folder for models; set HF_HOME");
}

std::string first_word(std::istream&& text) {
  std::string word;
  std::move(text) >> std::setw(max_token_bytes) >> word;
  return word;
}

/// One word only, so a token can carry no line break into a request.
std::string access_token() {
  if (const auto token = variable({"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"}))
    return first_word(std::istringstream(*token));
  if (const auto file = path_variable({"HF_TOKEN_PATH"})) return first_word(std::ifstream(*file));
  if (const auto home = hugging_face_home()) return first_word(std::ifstream(*home / "token"));
  return {};
}

bool is_true(const std::string& value) {
  return std::ranges::any_of(std::array{"1", "on", "yes", "true"},
                             [&](const char* yes) { return strcasecmp(value.c_str(), yes) == 0; });
}

std::chrono::milliseconds timeout_variable(const char* name, std::chrono::milliseconds fallback) {
  const std::chrono::seconds given(
      std::strtoll(variable({name}).value_or("").c_str(), nullptr, 10));
  if (given.count() <= 0) return fallback;
  return std::min(given, max_hub_timeout);
}

std::string endpoint_variable(const char* name, const std::string& fallback) {
  std::string endpoint = variable({name}).value_or(fallback);
  while (endpoint.ends_with('/')) endpoint.pop_back();
  return endpoint;
}

}  // namespace

fs::path assets_folder() {
  if (const auto folder = path_variable({"HF_ASSETS_CACHE"})) return *folder / "troupe";
  const auto home = hugging_face_home();
  return home ? *home / "assets" / "troupe" : fs::path();
}

HubSettings hub_settings_from_environment() {
  HubSettings settings;
  settings.cache = cache_folder();
  settings.endpoint = endpoint_variable("HF_ENDPOINT", settings.endpoint);
  if (!is_true(variable({"HF_HUB_DISABLE_IMPLICIT_TOKEN"}).value_or("")))
    settings.token = access_token();
  settings.ca_bundle =
      variable({"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"}).value_or("");
  settings.offline = is_true(variable({"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"}).value_or(""));
  settings.answer_timeout = timeout_variable("HF_HUB_ETAG_TIMEOUT", settings.answer_timeout);
  settings.stall_timeout = timeout_variable("HF_HUB_DOWNLOAD_TIMEOUT", settings.stall_timeout);
  return settings;
}

HubSettings modelscope_settings_from_environment() {
  HubSettings settings = hub_settings_from_environment();
  settings.endpoint = endpoint_variable("MODELSCOPE_ENDPOINT", "https://modelscope.cn") + "/models";
  settings.token.clear();
  return settings;
}

}  // namespace troupe::hub
