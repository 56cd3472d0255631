#include "server/catalogue.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "server/http/message.hpp"
#include "server/http/syntax.hpp"
#include "speech/asr/model_files.hpp"
#include "speech/families/asr_table.hpp"
#include "speech/families/voice_table.hpp"
#include "troupe/error.hpp"
#include "troupe/models.hpp"
#include "troupe/synthesis.hpp"
#include "troupe/transcription.hpp"

namespace troupe::server {
namespace {

std::string id_for(const std::string& name) {
  return speech::public_model_name(speech::asr_families(), name);
}

std::string id_for_voice(const std::string& name) {
  if (const auto id_of = speech::source_of_voice(name).id_of) return id_of(name);
  const std::filesystem::path file =
      name.substr(0, name.size() - (name.ends_with(".json") ? 5 : 0));
  return file.extension() == ".onnx" ? file.stem().string() : id_for(name);
}

/// A name, and the speaker after its #.
std::pair<std::string, std::string> split_speaker(const std::string& text) {
  const std::size_t mark = text.find('#');
  return {text.substr(0, mark), mark == std::string::npos ? "" : text.substr(mark + 1)};
}

bool is_openais_voice(std::string_view name) {
  constexpr std::array<std::string_view, 13> names{"alloy", "ash",     "ballad", "cedar", "coral",
                                                   "echo",  "fable",   "marin",  "nova",  "onyx",
                                                   "sage",  "shimmer", "verse"};
  return std::ranges::count(names, name) > 0;
}

bool is_openais(std::string_view name) {
  constexpr std::array<std::string_view, 5> names{"whisper-1", "gpt-transcribe",
                                                  "gpt-4o-transcribe", "gpt-4o-mini-transcribe",
                                                  "gpt-4o-transcribe-diarize"};
  if (name.starts_with("gpt-live-transcribe") ||
      (name.starts_with("gpt-") && name.find("-realtime") != std::string_view::npos))
    return true;
  return std::ranges::any_of(names, [&](std::string_view own) {
    return name == own || (name.starts_with(own) && name.substr(own.size()).starts_with("-20"));
  });
}

}  // namespace

Catalogue::Catalogue(const std::string& default_model, const ServerConfig& config) {
  if (default_model != no_model) allow(default_model, id_for(default_model), transcription_kind);
  for (const std::string& name : config.models) allow(name, id_for(name), transcription_kind);
  if (with_id(troupe::default_model) != nullptr) {
    for (const std::string& name : speech::auto_models().behind(troupe::default_model))
      allow(name, name, transcription_kind);
  }
  for (const std::string& name : config.voices) allow(name, id_for_voice(name), synthesis_kind);
  if (all_.empty()) throw Error(ErrorCode::invalid_input, "the server has no model and no voice");
  for (const auto& [alias, target] : config.aliases) {
    const auto [name, speaker] = split_speaker(target);
    const std::string id = with_id(name) != nullptr ? name : id_for_voice(name);
    if (with_id(id) == nullptr) {
      throw Error(ErrorCode::invalid_input, "the alias " + shown(alias) + " stands for " +
                                                shown(name) +
                                                ", which is not an allowed model or voice");
    }
    aliases_[alias] = id + target.substr(name.size());
  }
}

void Catalogue::allow(const std::string& name, const std::string& id, const char* kind) {
  if (name.empty()) throw Error(ErrorCode::invalid_input, "a model's name is empty");
  const AllowedModel* earlier = with_id(id);
  if (earlier == nullptr) {
    AllowedModel model{id, name, speech::auto_models().behind(name).front(), kind,
                       default_of(kind) == nullptr};
    if (model.kind == synthesis_kind) {
      const speech::VoiceSource& source = speech::source_of_voice(name);
      model.resident = source.model_for(name);
      model.names_speaker = source.names_speaker;
      model.can_clone = source.can_clone;
    }
    return all_.push_back(std::move(model));
  }
  std::error_code no_folder;
  if (earlier->kind == kind && (full_model_name(earlier->name) == full_model_name(name) ||
                                std::filesystem::equivalent(earlier->name, name, no_folder)))
    return;
  throw Error(ErrorCode::invalid_input,
              "the models " + earlier->name + " and " + name + " would both be called " + id);
}

const AllowedModel* Catalogue::default_of(std::string_view kind) const {
  const auto found = std::ranges::find(all_, kind, &AllowedModel::kind);
  return found == all_.end() ? nullptr : &*found;
}

const AllowedModel* Catalogue::with_id(std::string_view id, std::string_view kind) const {
  const auto found = std::ranges::find(all_, id, &AllowedModel::id);
  return found == all_.end() || (!kind.empty() && found->kind != kind) ? nullptr : &*found;
}

const AllowedModel* Catalogue::voice_named(const std::string& name) const {
  if (const AllowedModel* voice = with_id(name, synthesis_kind)) return voice;
  const auto found = std::ranges::find_if(all_, [&](const AllowedModel& each) {
    return each.kind == synthesis_kind && each.resident != each.name && each.resident == name;
  });
  return found == all_.end() ? nullptr : &*found;
}

const AllowedModel* Catalogue::first_voice(
    const std::string& model, const std::function<bool(const AllowedModel&)>& suits) const {
  const AllowedModel* named = voice_named(split_speaker(unaliased(model)).first);
  if (named != nullptr && suits(*named)) return named;
  const auto found = std::ranges::find_if(all_, suits);
  return found == all_.end() ? nullptr : &*found;
}

const AllowedModel* Catalogue::voice_with_speaker(const std::string& speaker,
                                                  const std::string& model) const {
  return first_voice(model, [&](const AllowedModel& each) {
    return each.names_speaker != nullptr && each.names_speaker(speaker);
  });
}

const AllowedModel& Catalogue::find_cloner(const std::string& model) const {
  if (const AllowedModel* voice = first_voice(model, &AllowedModel::can_clone)) return *voice;
  throw HttpError(404, "this server has no model that can clone a voice", "voice",
                  "voice_not_found");
}

bool Catalogue::has_voice(const std::string& name) const {
  return voice_named(split_speaker(unaliased(name)).first) != nullptr ||
         voice_with_speaker(name, "") != nullptr || is_openais_voice(lower_case(name));
}

const std::string& Catalogue::unaliased(const std::string& name) const {
  const auto alias = aliases_.find(name);
  return alias != aliases_.end() ? alias->second : name;
}

std::string Catalogue::choices(std::string_view kind) const {
  std::string names;
  for (const AllowedModel& model : all_) {
    if (model.kind == kind) names.append(", ").append(model.id);
  }
  for (const auto& [name, id] : aliases_) {
    if (with_id(split_speaker(id).first, kind) != nullptr) names.append(", ").append(name);
  }
  return names;
}

const AllowedModel& Catalogue::find_model(const std::string& wanted) const {
  const AllowedModel* usual = default_of(transcription_kind);
  if (usual == nullptr)
    throw HttpError(404, "this server does not transcribe", "model", "model_not_found");
  const std::string lower = lower_case(wanted);
  for (const std::string& id : {unaliased(wanted), speech::original_model_name(lower)}) {
    if (const AllowedModel* model = with_id(id, transcription_kind)) return *model;
  }
  if (wanted.empty() || is_openais(lower)) return *usual;
  throw HttpError(404,
                  "there is no model " + shown(wanted) + " here; the choices are whisper-1" +
                      choices(transcription_kind),
                  "model", "model_not_found");
}

Catalogue::Speaker Catalogue::find_voice(const std::string& wanted,
                                         const std::string& model) const {
  const AllowedModel* usual = default_of(synthesis_kind);
  if (usual == nullptr)
    throw HttpError(404, "this server does not speak", "voice", "voice_not_found");
  for (const std::string& name : {wanted, model}) {
    const auto [id, speaker] = split_speaker(unaliased(name));
    if (const AllowedModel* voice = voice_named(id)) return {*voice, speaker};
    if (wanted.empty() || is_openais_voice(lower_case(wanted))) continue;
    if (const AllowedModel* voice = voice_with_speaker(id, model)) return {*voice, id};
    throw HttpError(404,
                    "there is no voice " + shown(wanted) + " here; the choices are alloy" +
                        choices(synthesis_kind),
                    "voice", "voice_not_found");
  }
  return {*usual};
}

const speech::VoiceFacts& Catalogue::facts_of(const AllowedModel& voice) const {
  speech::VoiceFacts& facts = voice_facts_[voice.id];
  if (!facts.is_from_settings) facts = speech::source_of_voice(voice.name).facts(voice.name);
  return facts;
}

const AllowedModel& Catalogue::find_either(const std::string& wanted) const {
  const bool means_voice = wanted.starts_with("tts-1") || wanted.starts_with("gpt-4o-mini-tts") ||
                           voice_named(split_speaker(unaliased(wanted)).first) != nullptr;
  return means_voice ? find_voice("", wanted).voice : find_model(wanted);
}

}  // namespace troupe::server
