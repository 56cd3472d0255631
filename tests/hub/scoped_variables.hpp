#pragma once

#include <cstdlib>
#include <map>
#include <optional>
#include <string>

namespace troupe::test {

/// Changes the environment, and puts it back when destroyed.
class ScopedVariables {
 public:
  /// Starts with none of the host's hub settings, and no proxy in front of a mock.
  ScopedVariables() {
    for (const char* name : {"HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "XDG_CACHE_HOME",
                             "HF_ENDPOINT", "HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH",
                             "HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE", "HF_HUB_ETAG_TIMEOUT",
                             "HF_HUB_DOWNLOAD_TIMEOUT", "HF_HUB_DISABLE_IMPLICIT_TOKEN"})
      set(name, "");
    set("no_proxy", "*");
  }
  ScopedVariables(const ScopedVariables&) = delete;
  ScopedVariables& operator=(const ScopedVariables&) = delete;
  ~ScopedVariables() {
    for (const auto& [name, value] : originals_) {
      unsetenv(name.c_str());
      if (value) setenv(name.c_str(), value->c_str(), 1);
    }
  }

  void set(const std::string& name, const std::string& value) {
    const char* original = std::getenv(name.c_str());
    originals_.try_emplace(name, original ? std::optional<std::string>(original) : std::nullopt);
    setenv(name.c_str(), value.c_str(), 1);
  }

 private:
  std::map<std::string, std::optional<std::string>> originals_;
};

}  // namespace troupe::test
