#include "text/pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "troupe/error.hpp"

namespace troupe::text {

Pattern::Pattern(std::string_view expression) {
  int error = 0;
  PCRE2_SIZE error_offset = 0;
  code_ = {pcre2_compile(reinterpret_cast<PCRE2_SPTR>(expression.data()), expression.size(),
                         PCRE2_UTF, &error, &error_offset, nullptr),
           pcre2_code_free};
  if (!code_) {
    throw Error(
        ErrorCode::internal,
        "reading text needs PCRE2 10.40 with Unicode, for the pattern " + std::string(expression));
  }
}

Pattern::Groups Pattern::find(std::string_view text, std::size_t start) const {
  if (start >= text.size()) return {};
  const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
      pcre2_match_data_create_from_pattern(code_.get(), nullptr), pcre2_match_data_free);
  // Checking the rest of the text again for every match would take quadratic time.
  const int found = pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(),
                                start, PCRE2_NO_UTF_CHECK, match.get(), nullptr);
  if (found == PCRE2_ERROR_NOMATCH) return {};
  if (found < 0) throw Error(ErrorCode::invalid_input, "the text is too intricate to be searched");
  Groups groups(pcre2_get_ovector_count(match.get()));
  const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(match.get());
  for (int group = 0; group < found; ++group, bounds += 2) {
    if (bounds[0] != PCRE2_UNSET) groups[group] = text.substr(bounds[0], bounds[1] - bounds[0]);
  }
  return groups;
}

std::string Pattern::replace(std::string_view text,
                             const std::function<std::string(const Groups&)>& replacement) const {
  std::string result;
  std::size_t done = 0;
  for (Groups groups = find(text); !groups.empty(); groups = find(text, done)) {
    const std::size_t start = groups[0].data() - text.data();
    result.append(text.substr(done, start - done)).append(replacement(groups));
    done = start + groups[0].size();
  }
  return result.append(text.substr(done));
}

std::string Pattern::substitute(std::string_view text, std::string_view replacement) const {
  return replace(text, [&](const Groups& groups) {
    std::string result;
    for (std::size_t at = 0; at < replacement.size(); ++at) {
      result += replacement[at] == '$' ? groups.at(replacement.at(++at) - '0')
                                       : replacement.substr(at, 1);
    }
    return result;
  });
}

}  // namespace troupe::text
