#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <string>

#include "speech/asr/family.hpp"

namespace troupe::speech {

/// Which models want long pieces. A loaded model's files may have been removed, so the answer is
/// kept from the last time that they were read.
class PieceLengths {
 public:
  PieceLengths(AsrFamilies families, Padding padding) : families_(families), padding_(padding) {}

  void learn(const std::string& model, const std::filesystem::path& folder);
  bool are_long(const std::string& model) const;

 private:
  bool are_long_in(const std::filesystem::path& folder) const;

  AsrFamilies families_;
  Padding padding_;
  mutable std::mutex mutex_;
  std::map<std::string, bool> known_;
};

}  // namespace troupe::speech
