#include <espeak-ng/espeak_ng.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "base/frames.hpp"
#include "base/utf8.hpp"
#include "text/espeak/program.hpp"

// Some texts make eSpeak NG write past its buffers, and not all of those make it crash. So this
// process only loads voices, and each text is read by a fork of it that is then thrown away. No
// text can change how the next is read.
namespace troupe::text {
namespace {

/// In seconds. The longest sentences take about a fiftieth of the first.
constexpr rlimit processor_time_for_text{.rlim_cur = 1, .rlim_max = 2};

constexpr int ipa_with_ties = espeakPHONEMES_IPA | espeakPHONEMES_TIE | phoneme_tie << 8;

std::string message_of(espeak_ng_STATUS status) {
  std::array<char, 256> message{};
  espeak_ng_GetStatusCodeMessage(status, message.data(), message.size());
  return message.data();
}

class Voices {
 public:
  /// Returns the problem, if there is one.
  std::string choose(const std::string& voice) {
    if (!has_started_) {
      espeak_ng_InitializePath(nullptr);
      if (const auto status = espeak_ng_Initialize(nullptr); status != ENS_OK)
        return "its data (espeak-ng-data) cannot be read: " + message_of(status);
      has_started_ = true;
    }
    if (!voice.empty() && voice == chosen_) return {};
    chosen_.clear();
    // It would take a name with dots for the path of a file.
    const bool is_name = !voice.empty() && voice.find('.') == std::string::npos;
    const auto status = is_name ? espeak_ng_SetVoiceByName(voice.c_str()) : ENS_VOICE_NOT_FOUND;
    if (status != ENS_OK) return message_of(status);
    chosen_ = voice;
    return {};
  }

 private:
  bool has_started_ = false;
  std::string chosen_;
};

/// eSpeak NG has always read one character of the next clause.
std::size_t before_last_character(std::string_view text, const char* end) {
  std::size_t length = std::max<std::ptrdiff_t>(end - text.data(), 1) - 1;
  while (length > 0 && base::is_continuation_byte(text[length])) --length;
  return length;
}

std::vector<Clause> clauses_of(std::string text) {
  text += "  ";  // Or a last character that it has read ahead would never be spoken.
  std::vector<Clause> clauses;
  std::string_view rest = text;
  for (const void* next = text.c_str(); next != nullptr;) {
    const char* phonemes = espeak_TextToPhonemes(&next, espeakCHARS_UTF8, ipa_with_ties);
    const std::size_t length =
        next == nullptr ? rest.size() : before_last_character(rest, static_cast<const char*>(next));
    clauses.push_back({std::string(rest.substr(0, length)), phonemes != nullptr ? phonemes : ""});
    rest.remove_prefix(length);
  }
  return clauses;
}

bool send_answer(EspeakAnswer answer) {
  const char* data_folder = nullptr;
  answer.version = espeak_Info(&data_folder);
  answer.data_folder = data_folder;
  return send_frame(STDIN_FILENO, to_bytes(answer));
}

/// Also while it hangs or is stopped, when it would not notice that its socket has closed.
void die_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

/// If the fork fails, this process ends in the same way, which tells its parent the cause.
bool answer_in_fork(const std::string& text) {
  const pid_t reader = fork();
  if (reader == 0) {
    die_with_parent();
    setrlimit(RLIMIT_CPU, &processor_time_for_text);
    std::_Exit(send_answer({clauses_of(text)}) ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  int status = 0;
  if (reader < 0 || waitpid(reader, &status, 0) < 0) return false;
  if (WIFSIGNALED(status)) std::raise(WTERMSIG(status));
  return status == 0;
}

int serve() {
  die_with_parent();
  prctl(PR_SET_NAME, espeak_program);
  prctl(PR_SET_DUMPABLE, 0);  // A core dump would be slow, and would put a caller's text on disk.
  Voices voices;
  while (const auto frame = receive_frame(STDIN_FILENO)) {
    const auto [voice, text] = from_bytes<EspeakQuestion>(*frame);
    const std::string problem = voices.choose(voice);
    if (!(problem.empty() ? answer_in_fork(text) : send_answer({.voice_problem = problem})))
      return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace troupe::text

int main() {
  try {
    return troupe::text::serve();
  } catch (const std::exception&) {
    return EXIT_FAILURE;
  }
}
