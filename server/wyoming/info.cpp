#include "server/replies.hpp"
#include "server/wyoming/tasks.hpp"
#include "speech/families/asr_table.hpp"
#include "speech/families/voice_facts.hpp"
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

}  // namespace

std::string wyoming_info(const Service& service) {
  const auto programs = [&](const char* kind, const char* list, const char* streaming,
                            bool streams) {
    std::vector<Json> models;
    for (const AllowedModel& model : service.catalogue.all()) {
      if (model.kind != kind) continue;
      const bool is_voice = model.kind == synthesis_kind;
      const std::string source = is_voice ? speech::voices_repository : model.id;
      const auto languages = is_voice ? std::vector{speech::language_of_voice(model.id)}
                                      : speech::languages_by_name(model.id);
      const bool is_from_hub = source.find('/') != std::string::npos;
      models.push_back(
          described(model.id, credit(source, is_from_hub ? "https://huggingface.co/" + source : ""),
                    {{"languages", Json::list(languages)}}));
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
