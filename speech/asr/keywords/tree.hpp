#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace troupe::speech {

/// What two ways to write the same words have in common.
struct Spelling {
  /// `text` may end in a part of a character, as tokens do.
  explicit Spelling(std::string_view text);

  /// In lower case, and without accents, spaces, hyphens and dots.
  std::string key;
  /// The places in `key`, after its start, where spaces, hyphens or dots were.
  std::vector<std::uint32_t> breaks;
};

struct Keyword {
  explicit Keyword(std::string term);

  /// Whether the model may be on its way to it. "Open AI" is "OpenAI", but "and over" is not
  /// "Andover".
  bool begins_with(const Spelling& heard) const;
  /// Whether `heard` is all of it. A short term must have its capitals too, so that "us" and "will"
  /// are not taken for "US" and "Will".
  bool is_written_as(std::string_view heard) const;

  std::string text;
  Spelling spelling;      ///< With a break also wherever a capital or a number may start a word.
  std::u32string sounds;  ///< Those of its key, by `sounds_of`.
};

/// A prefix tree, laid flat: the terms are sorted by key, so those under a node follow one another.
class KeywordTree {
 public:
  /// The terms come from `checked_keywords`.
  explicit KeywordTree(std::vector<std::string> terms);

  std::size_t size() const { return keywords_.size(); }
  bool empty() const { return keywords_.empty(); }
  /// Those whose keys start with `prefix`.
  std::span<const Keyword> under(std::string_view prefix) const;
  /// The term that `heard` is, or null. Of several, one in the very same letters comes first.
  const Keyword* find(std::string_view heard) const;

 private:
  std::vector<Keyword> keywords_;
};

}  // namespace troupe::speech
