#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "speech/tts/voice_source.hpp"
#include "troupe/server_config.hpp"

namespace troupe::server {

struct AllowedModel {
  std::string id;        ///< What callers see.
  std::string name;      ///< What the operator gave, which requests name.
  std::string resident;  ///< The model that is in memory when this one is loaded.
  std::string kind;      ///< Of its requests.
  bool is_default = false;
  /// For a voice that shares its network: whether that has such a published speaker.
  bool (*names_speaker)(const std::string&) = nullptr;
  bool can_clone = false;
};

/// The models and voices that callers may name. A caller's text is only ever compared, never
/// opened or fetched.
class Catalogue {
 public:
  struct Speaker {
    const AllowedModel& voice;
    std::string name;  ///< What followed a # after the voice's.
  };

  /// Throws an `Error` if two would have one id, an alias stands for none, or there are none.
  Catalogue(const std::string& default_model, const ServerConfig& config);

  /// The first is the default model, or else the default voice.
  const std::vector<AllowedModel>& all() const { return all_; }
  /// Null if there is none of that kind.
  const AllowedModel* default_of(std::string_view kind) const;

  // Each throws an `HttpError` that lists the choices.
  const AllowedModel& find_model(const std::string& wanted) const;
  /// Some clients can set only `model`, so that picks the voice if `wanted` is one of OpenAI's.
  /// An allowed voice that shares its network brings the published speakers of that network.
  Speaker find_voice(const std::string& wanted, const std::string& model) const;
  /// The voice that speaks from callers' recordings: `model` if that can, or else the first that
  /// can.
  const AllowedModel& find_cloner(const std::string& model) const;
  const AllowedModel& find_either(const std::string& wanted) const;

  /// Whether `find_voice` takes this name.
  bool has_voice(const std::string& name) const;

  /// From the voice's own settings, which are read once, as soon as they are on this machine.
  const speech::VoiceFacts& facts_of(const AllowedModel& voice) const;
  /// Its files may have changed.
  void forget_facts(const AllowedModel& model) { voice_facts_.erase(model.id); }

 private:
  void allow(const std::string& name, const std::string& id, const char* kind);
  const AllowedModel* with_id(std::string_view id, std::string_view kind = {}) const;
  /// By its id, or the first that shares a network of that name.
  const AllowedModel* voice_named(const std::string& name) const;
  /// That which `model` names if it suits, or else the first that does.
  const AllowedModel* first_voice(const std::string& model,
                                  const std::function<bool(const AllowedModel&)>& suits) const;
  const AllowedModel* voice_with_speaker(const std::string& speaker,
                                         const std::string& model) const;
  const std::string& unaliased(const std::string& name) const;
  std::string choices(std::string_view kind) const;

  std::vector<AllowedModel> all_;
  std::map<std::string, std::string> aliases_;  // Each to an id, and perhaps a speaker.
  mutable std::map<std::string, speech::VoiceFacts> voice_facts_;
};

}  // namespace troupe::server
