#pragma once

#include <string>
#include <vector>

#include "speech/asr/pieces.hpp"
#include "text/token_table.hpp"
#include "text/written_language.hpp"

// Parakeet is told no language and names none. So a language that is asked for keeps it to that
// language's letters, and the language that it heard is read from its text.
namespace troupe::speech {

/// The 25 languages of the multilingual model.
std::vector<std::string> parakeet_languages();

/// No file lists a model's languages, but its letters tell. A model with other letters than the
/// published ones is taken to know any.
std::vector<std::string> languages_spelt_by(const text::TokenTable& tokens);

/// For each set of `text::Scripts` in turn, the ids that have no letters of another.
std::vector<std::vector<bool>> tokens_by_scripts(const text::TokenTable& tokens, int vocabulary);

/// Those of `known` that the options allow. Throws an `Error` if that is none.
std::vector<std::string> allowed_languages(const std::vector<std::string>& known,
                                           const TranscriptionOptions& options);

/// Sets the language of a text and of its words, to one of `allowed`. A text that is too short to
/// tell follows its neighbours, and the result is then false. Words that prove not to be Spanish
/// lose any ¿ and ¡.
bool name_languages(PieceText& text, std::vector<std::string> allowed,
                    const std::vector<std::string>& neighbours);

}  // namespace troupe::speech
