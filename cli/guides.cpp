#include "cli/guides.hpp"

#include <map>

namespace troupe::cli {

const Guide& guide_for(const std::string& command) {
  static const std::map<std::string, Guide> guides{
      {"troupe",
       {{"troupe transcribe talk.mp3", "troupe speak \"Hello there.\" -o hello.mp3",
         "troupe serve"}}},
      {"troupe transcribe",
       {{"troupe transcribe talk.mp3", "troupe transcribe podcast/ -o out --format text,srt",
         "troupe transcribe meeting.mp4 --diarize --keywords glossary.txt",
         "arecord -f S16_LE -r 16000 | troupe transcribe --live -"},
        {"--live", "--language", "--translate", "--keywords", "--diarize", "--format", "--words",
         "--output", "--model"}}},
      {"troupe align",
       {{"troupe align talk.mp3 script.txt", "troupe align talk.mp3 script.txt -o talk.srt"},
        {"--language", "--diarize", "--format", "--output", "--model"}}},
      {"troupe speak",
       {{"troupe speak \"Hello there.\" -o hello.mp3",
         "troupe speak --file book.md --voice af_heart -o book.opus",
         "echo Hello there. | troupe speak - | aplay"},
        {"--file", "--output", "--format", "--voice", "--speed", "--lexicon", "--words"}}},
      {"troupe serve",
       {{"troupe serve", "troupe serve --model turbo --voice af_heart",
         "TROUPE_API_KEY=secret troupe serve --host 0.0.0.0"},
        {"--host", "--port", "--api-key", "--allow-model", "--allow-voice", "--wyoming-port",
         "--model", "--config", "--voice"}}},
      {"troupe node",
       {{"troupe node --join localhost:7000",
         "troupe node --join server:7000 --cluster-cert worker.pem"},
        {"--join", "--name", "--model", "--cluster-cert", "--device", "--threads", "--config"}}},
      {"troupe certificate",
       {{"troupe certificate server worker --dir certificates"}, {"--dir", "--days"}}},
      {"troupe load",
       {{"troupe load clips/ --clients 1,4,16",
         "troupe load clips/ --url http://localhost:8000 --rate 2 --p95 3s"},
        {"--scenario", "--url", "--clients", "--rate", "--duration", "--p95", "--search",
         "--report", "--model"}}},
      {"troupe pull", {{"troupe pull", "troupe pull turbo af_heart campplus"}, {"--vad-model"}}},
      {"troupe models", {{"troupe models", "troupe models rm turbo"}}},
      {"troupe models rm",
       {{"troupe models rm turbo en_US-john-medium", "troupe models rm packed"}}},
      {"troupe token-table",
       {{"troupe token-table tokenizer.json -o tokens"}, {"--output", "--vocabulary-size"}}},
      {"troupe devices", {{"troupe devices"}}}};
  return guides.at(command);
}

}  // namespace troupe::cli
