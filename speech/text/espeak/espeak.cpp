#include "speech/text/espeak/espeak.hpp"

#include "format/printable.hpp"
#include "speech/text/espeak/program.hpp"

namespace troupe::speech {
namespace {

/// A sentence takes about a millisecond, so further processes are only for when some are stuck.
/// The time allows for a first start from a slow disk; the program ends a busy loop sooner itself.
constexpr actors::ProcessPool::Limits limits{.processes = 4,
                                             .answer_time = std::chrono::seconds(5)};

Error unusable(const std::string& voice, const std::string& cause) {
  return {ErrorCode::model_unavailable,
          "cannot use eSpeak NG's voice \"" + format::printable(voice) + "\": " + cause};
}

}  // namespace

Espeak::Espeak() : processes_({espeak_program, built_in_programs().at(espeak_program)}, limits) {}

void Espeak::require_voice(const std::string& voice) {
  const std::string failure = read("", voice).failure;
  if (!failure.empty()) throw unusable(voice, failure + "; is libespeak-ng installed?");
}

ClauseReader Espeak::reader_for(std::string voice) {
  return [this, voice = std::move(voice)](std::string_view text) { return read(text, voice); };
}

Reading Espeak::read(std::string_view text, const std::string& voice) {
  auto [bytes, failure] = processes_.ask(to_bytes(EspeakQuestion{voice, std::string(text)}));
  if (!failure.empty()) return {.failure = std::move(failure)};
  auto [clauses, voice_problem] = from_bytes<EspeakAnswer>(bytes);
  if (!voice_problem.empty()) throw unusable(voice, voice_problem);
  return {std::move(clauses)};
}

}  // namespace troupe::speech
