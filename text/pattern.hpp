#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct pcre2_real_code_8;

namespace troupe::text {

/// A regular expression of PCRE2, for any number of threads. Its texts must be valid UTF-8.
class Pattern {
 public:
  /// The whole match and then each group, which is empty if it took no part.
  using Groups = std::vector<std::string_view>;

  explicit Pattern(std::string_view expression);

  /// The first match from `start` on; no groups if there is none.
  Groups find(std::string_view text, std::size_t start = 0) const;
  /// No match may be empty.
  std::string replace(std::string_view text,
                      const std::function<std::string(const Groups&)>& replacement) const;
  /// In `replacement`, "$1" is the first group.
  std::string substitute(std::string_view text, std::string_view replacement) const;

 private:
  std::shared_ptr<pcre2_real_code_8> code_;
};

}  // namespace troupe::text
