#pragma once

#include <string>
#include <string_view>
#include <vector>

// How much a keyword is favoured over the words that a model wrote in its place.
namespace troupe::speech {

/// A key's characters. One that stands for a syllable counts as two, of which the first is always
/// the same, since syllables that sound alike need not look alike.
std::u32string sounds_of(std::string_view key);

/// The most edits by which a text may differ from a term of this length, and still be taken for it.
int most_edits(std::size_t length);

/// For each beginning of `text`, from the empty one, the edits that make `term` of it. Counts above
/// `most_edits` are not exact. Empty if all are above it.
std::vector<int> edits_to_beginnings(std::u32string_view term, std::u32string_view text);

/// Whether both have digits, and not the same. A number is heard, and has no spelling to guess.
bool numbers_differ(std::string_view term, std::string_view text);

/// Whether two keys differ only as the spellings of one name do: "John" and "Jon", but not "Jan"
/// and "Jane".
bool sound_alike(std::string_view key, std::string_view other);

/// A term beside the words that it might replace.
struct Likeness {
  std::size_t length = 0;  ///< The term's, in sounds.
  int edits = 0;
  bool has_ending = false;    ///< The words are the term and more, as a plural is.
  bool is_same_name = false;  ///< The model wrote a name that sounds alike.
  float logprob = 0;          ///< The model's, for the words.
};

/// What is added to a term's log-probability, when it is one of `list_size`.
float keyword_bonus(const Likeness& likeness, std::size_t list_size);

}  // namespace troupe::speech
