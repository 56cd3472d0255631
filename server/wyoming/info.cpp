#include "server/replies.hpp"
#include "server/wyoming/tasks.hpp"
#include "speech/families/asr_table.hpp"
#include "troupe/synthesis.hpp"
#include "troupe/transcription.hpp"

namespace troupe::server {
namespace {

Json described(const std::string& name, const Json& attribution, const Json::Members& more) {
  return Json::object({{"name", name},
                       {"description", name},
                       {"installed", true},
                       {"attribution", attribution}})
      .with(more);
}

Json credit(const std::string& name, const std::string& url) {
  return Json::object({{"name", name}, {"url", url}});
}

Json credit_for(const std::string& source) {
  const bool is_from_hub = source.find('/') != std::string::npos;
  return credit(source, is_from_hub ? "https://huggingface.co/" + source : "");
}

Json described_model(const AllowedModel& model) {
  return described(model.id, credit_for(model.id),
                   {{"languages", Json::list(speech::languages_by_name(model.id))}});
}

Json described_voice(const AllowedModel& voice, const speech::VoiceFacts& facts) {
  std::vector<std::string> languages;
  if (!facts.language.empty()) languages.push_back(facts.language);
  Json::Members members{{"languages", Json::list(languages)}};
  const auto named = [](const std::string& name) { return Json::object({{"name", name}}); };
  if (!facts.speakers.empty()) members.emplace_back("speakers", Json::list(facts.speakers, named));
  return described(voice.id, credit_for(facts.repository.empty() ? voice.id : facts.repository),
                   members);
}

}  // namespace

std::string wyoming_info(const Service& service) {
  const Catalogue& catalogue = service.catalogue;
  const auto programs = [&](const char* kind, const char* list, const char* streaming,
                            bool streams) {
    std::vector<Json> models;
    for (const AllowedModel& model : catalogue.all()) {
      if (model.kind != kind) continue;
      models.push_back(model.kind == synthesis_kind
                           ? described_voice(model, catalogue.facts_of(model))
                           : described_model(model));
    }
    if (models.empty()) return Json::written("[]");
    return Json::list(std::array{described("troupe", credit("Troupe", ""),
                                           {{list, Json::list(models)}, {streaming, streams}})});
  };
  return wyoming_frame(
      "info", {{"asr", programs(transcription_kind, "models", "supports_transcript_streaming",
                                service.config.partial_text)},
               {"tts", programs(synthesis_kind, "voices", "supports_synthesize_streaming", true)}});
}

}  // namespace troupe::server
