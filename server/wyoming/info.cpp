#include "base/ascii.hpp"
#include "server/replies.hpp"
#include "server/wyoming/tasks.hpp"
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

/// As far as its name tells.
std::vector<std::string> spoken_languages(const AllowedModel& model) {
  if (model.kind == synthesis_kind) return {model.id.substr(0, model.id.find('-'))};
  if (base::lower_case(model.id).find("audio8") != std::string::npos) return {"en", "zh"};
  return model.id.ends_with(".en") ? std::vector<std::string>{"en"} : language_codes();
}

}  // namespace

std::string wyoming_info(const Service& service) {
  const auto programs = [&](const char* kind, const char* list, const char* streaming,
                            bool streams) {
    std::vector<Json> models;
    for (const AllowedModel& model : service.catalogue.all()) {
      if (model.kind != kind) continue;
      const std::string source = model.kind == synthesis_kind ? "rhasspy/piper-voices" : model.id;
      const bool is_from_hub = source.find('/') != std::string::npos;
      models.push_back(
          described(model.id, credit(source, is_from_hub ? "https://huggingface.co/" + source : ""),
                    {{"languages", Json::list(spoken_languages(model))}}));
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
