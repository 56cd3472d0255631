#pragma once

#include <filesystem>
#include <string>

#include "actors/children/process_pool.hpp"
#include "text/aloud/phonemes.hpp"

namespace troupe::text {

/// eSpeak NG, in child processes, since some texts make it crash. Any thread may use it.
class Espeak {
 public:
  struct Installation {
    std::string version;
    std::filesystem::path data_folder;
  };

  Espeak();

  /// Throws an `Error` if eSpeak NG or that voice of it is not installed.
  Installation require_voice(const std::string& voice);
  /// The reader blocks, throws as `require_voice` does, and must not outlive this object.
  ClauseReader reader_for(std::string voice);

 private:
  Reading read(std::string_view text, const std::string& voice);

  actors::ProcessPool processes_;
};

}  // namespace troupe::text
