#pragma once

#include <list>
#include <string_view>

#include "loadgen/target.hpp"

namespace troupe::load {

struct WordErrors {
  std::int64_t words = 0, errors = 0;
};

/// Without regard to case or punctuation. In scripts with no spaces, each character is a word.
WordErrors count_word_errors(std::string_view reference, std::string_view heard);

/// One line of UTF-8 with no control character, cut to 300 bytes: for text from outside.
std::string one_line(std::string_view bytes);
/// The same, between quotation marks.
std::string in_quotes(std::string_view bytes);

/// One of the texts that an input got.
class Heard {
 public:
  Heard(const Clip& clip, std::optional<std::string> text, bool is_first)
      : clip_(clip), text_(std::move(text)), is_first_(is_first) {}

  bool is(const std::string& text) const { return text_ == text; }
  bool is_first() const { return is_first_; }
  /// Counted on first use, which is between phases: for a long file it takes seconds.
  WordErrors word_errors();

 private:
  const Clip& clip_;
  std::optional<std::string> text_;
  bool is_first_;
  std::optional<WordErrors> word_errors_;
};

/// Keeps each different text once.
class Texts {
 public:
  /// The most texts kept for one input. Any further ones count as changed, and are not scored.
  static constexpr std::size_t most_kept = 16;

  Heard& note(const Call& call, const std::string& text);

 private:
  std::map<std::pair<const Traffic*, const Clip*>, std::list<Heard>> by_input_;
};

}  // namespace troupe::load
