#include "server/own_voices.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>

#include "base/replace_file.hpp"
#include "hub/files/model_file.hpp"
#include "server/http/message.hpp"
#include "server/http/syntax.hpp"
#include "text/normal_forms.hpp"
#include "text/pattern.hpp"
#include "text/utf8.hpp"
#include "troupe/bytes.hpp"

namespace troupe::server {
namespace {

namespace fs = std::filesystem;

// A file is this signature, and then its samples as `to_bytes` gives them.
constexpr std::string_view voice_signature = "TRVOICE1";
constexpr const char* voice_extension = ".voice";
constexpr std::size_t longest_voice_name = 64;

fs::path usual_voice_folder() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value != nullptr ? value : "");
  };
  if (const fs::path state = variable("XDG_STATE_HOME"); state.is_absolute())
    return state / "troupe/voices";
  const fs::path home = variable("HOME");
  return home.is_absolute() ? home / ".local/state/troupe/voices" : fs::path();
}

OwnVoices::Voice voice_in(const fs::path& file) {
  struct stat status{};
  stat(file.c_str(), &status);
  return {file.stem(), status.st_mtime};
}

/// Its errors tell the caller nothing of the server's folders.
std::vector<float> recording_in(const fs::path& file) try {
  const std::string content = hub::read_text_file(file);
  bytes::require(content.starts_with(voice_signature));
  return from_bytes<std::vector<float>>(std::string_view(content).substr(voice_signature.size()));
} catch (const Error&) {
  const std::string voice = "the voice " + shown(file.stem().native());
  if (!hub::file_exists(file)) throw Error(ErrorCode::invalid_input, voice + " has been deleted");
  throw Error(ErrorCode::invalid_input,
              voice + " is damaged or cannot be read; delete it, and add it again");
}

[[noreturn]] void refuse_to_keep(const std::string& cause) {
  throw HttpError(503, "the server cannot keep voices: " + cause + "; see server.own_voices",
                  nullptr, "no_room");
}

}  // namespace

OwnVoices::OwnVoices(const ServerConfig& config)
    : folder_(config.own_voices.empty() ? usual_voice_folder() : fs::absolute(config.own_voices)),
      most_for_an_owner_(config.max_own_voices) {}

bool OwnVoices::is_name(const std::string& name) {
  static const text::Pattern form(R"(^[\p{L}\p{N}][\p{L}\p{M}\p{N} _-]*\z)");
  return name.size() <= longest_voice_name && !form.find(text::valid_utf8(name)).empty();
}

/// Keyboards differ in whether an accent is one with its letter.
fs::path OwnVoices::file_of(const std::string& owner, const std::string& name) const {
  if (folder_.empty() || !is_name(name)) return {};
  return folder_ / owner / (text::composed(name) + voice_extension);
}

std::vector<OwnVoices::Voice> OwnVoices::list(const std::string& owner) const {
  std::vector<Voice> voices;
  std::error_code error;
  if (folder_.empty()) return voices;
  for (fs::directory_iterator entry(folder_ / owner, error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    if (entry->path() == file_of(owner, entry->path().stem()))
      voices.push_back(voice_in(entry->path()));
  }
  std::ranges::sort(voices, {}, &Voice::name);
  return voices;
}

OwnVoices::Recording OwnVoices::find(const std::string& owner, const std::string& name) const {
  const fs::path file = file_of(owner, name);
  if (!hub::file_exists(file)) return {};
  return [file] { return recording_in(file); };
}

OwnVoices::Voice OwnVoices::add(const std::string& owner, const std::string& name,
                                std::span<const float> recording) const {
  const fs::path file = file_of(owner, name);
  if (file.empty()) refuse_to_keep("it has no home folder");
  if (hub::file_exists(file))
    throw HttpError(409, "you have a voice " + shown(name) + " already; delete it first", "name",
                    "voice_exists");
  if (std::ssize(list(owner)) >= most_for_an_owner_) {
    throw HttpError(409, "you are at max_own_voices (" + std::to_string(most_for_an_owner_) + ")",
                    nullptr, "too_many_voices");
  }
  // Other users of the machine must not read people's voices.
  std::error_code error;
  fs::create_directories(file.parent_path(), error);
  if (!error) fs::permissions(file.parent_path(), fs::perms::owner_all, error);
  const std::vector samples(recording.begin(), recording.end());
  if (!error) error = replace_file(file, std::string(voice_signature) + to_bytes(samples));
  if (error) refuse_to_keep(error.message());
  return voice_in(file);
}

void OwnVoices::remove(const std::string& owner, const std::string& name) const {
  const fs::path file = file_of(owner, name);
  if (!hub::file_exists(file))
    throw HttpError(404, "you have no voice " + shown(name) + " of your own", "voice",
                    "voice_not_found");
  std::error_code error;
  fs::remove(file, error);
  if (error)
    throw HttpError(500, "the voice cannot be deleted: " + error.message(), nullptr, "internal");
}

}  // namespace troupe::server
