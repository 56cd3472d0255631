#include "text/espeak/espeak.hpp"

#include "base/printable.hpp"
#include "text/espeak/program.hpp"

namespace troupe::text {
namespace {

/// A sentence takes about a millisecond, so further processes are only for when some are stuck.
/// The time allows for a first start from a slow disk; the program ends a busy loop sooner itself.
constexpr actors::ProcessPool::Limits limits{.processes = 4,
                                             .answer_time = std::chrono::seconds(5)};

Error unusable(const std::string& voice, const std::string& cause) {
  return {ErrorCode::model_unavailable,
          "cannot use eSpeak NG's voice \"" + base::printable(voice) + "\": " + cause};
}

EspeakAnswer answer_for(const std::string& voice, std::string_view bytes) {
  auto answer = from_bytes<EspeakAnswer>(bytes);
  if (!answer.voice_problem.empty()) throw unusable(voice, answer.voice_problem);
  return answer;
}

}  // namespace

Espeak::Espeak() : processes_({espeak_program, built_in_programs().at(espeak_program)}, limits) {}

Espeak::Installation Espeak::require_voice(const std::string& voice) {
  const auto [bytes, failure] = processes_.ask(to_bytes(EspeakQuestion{voice, ""}));
  if (!failure.empty()) throw unusable(voice, failure + "; is libespeak-ng installed?");
  EspeakAnswer answer = answer_for(voice, bytes);
  return {std::move(answer.version), std::move(answer.data_folder)};
}

ClauseReader Espeak::reader_for(std::string voice) {
  return [this, voice = std::move(voice)](std::string_view text) { return read(text, voice); };
}

Reading Espeak::read(std::string_view text, const std::string& voice) {
  auto [bytes, failure] = processes_.ask(to_bytes(EspeakQuestion{voice, std::string(text)}));
  if (!failure.empty()) return {.failure = std::move(failure)};
  return {answer_for(voice, bytes).clauses};
}

}  // namespace troupe::text
