#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

namespace troupe::text {

/// What lies between two runs of text, from the best place for a break to the worst.
enum class Boundary {
  sentence,
  clause,
  phrase,  ///< Before a conjunction.
  word,
  tight,     ///< Between words that are read together, as an article and its noun.
  doubtful,  ///< It may lie inside a word, in a script that has no spaces.
  within_word
};

struct Break {
  std::size_t end = 0;  ///< In bytes. The spaces at a break come before it.
  Boundary boundary = Boundary::word;
};

/// Finds where a line may end, by ICU's rules and dictionaries. It is for one thread.
class BreakFinder {
 public:
  BreakFinder();
  ~BreakFinder();

  /// The last break is at the end of `text`, which is valid UTF-8 on one line. A word that is wider
  /// than `most_columns` also breaks between its characters. `language` is a code, or empty.
  std::vector<Break> find(std::string_view text, std::string_view language, int most_columns);

 private:
  struct Iterators;
  std::unique_ptr<Iterators> iterators_;
};

}  // namespace troupe::text
