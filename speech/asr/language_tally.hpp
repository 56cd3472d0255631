#pragma once

#include <map>
#include <string>

namespace troupe::speech {

/// Which language has been spoken for longest. Of equals, the one that got there first.
class LanguageTally {
 public:
  void add(const std::string& language, double seconds) {
    const double total = seconds_[language] += seconds;
    if (leader_.empty() || total > seconds_[leader_]) leader_ = language;
  }

  /// Empty before anything is added.
  const std::string& leader() const { return leader_; }

 private:
  std::map<std::string, double> seconds_;
  std::string leader_;
};

}  // namespace troupe::speech
