#pragma once

#include <span>
#include <vector>

#include "speech/asr/pieces.hpp"

// Where one model doubts its text, and when another's text takes its place.
namespace troupe::speech {

/// The parts of a text that the model was unsure of, or where it found no words for some sound.
/// Each reaches from one sure phrase to the next.
PieceTexts doubts_in(const PieceText& text);

/// Whether a text reads as one of `first_languages` that is not `expected`. The first model cannot
/// be told a language, and may take a few unclear words for another. Empty `expected` allows any.
bool is_astray(const PieceText& text, std::span<const std::string> expected,
               std::span<const std::string> first_languages);

/// Drops a draft's words from its first doubt on, however slight.
void keep_sure_opening(PieceText& draft);

/// The sound of a text that was made from `piece`, or from a part of it.
audio::Piece sound_of(const PieceText& text, const audio::Piece& piece);

/// Whether what the second model heard, in all or part of a doubt, is to be believed. The first
/// model is the better in `first_languages`, so there the second only fills holes.
bool settles(const PieceText& second, const PieceText& doubt,
             std::span<const std::string> first_languages);

/// The same for a doubt that is astray, where the second model may win in an `expected` language.
bool sets_right(const PieceText& second, const PieceText& doubt,
                std::span<const std::string> expected);

/// A text with `patches` in the place of what it had at their times. They are in order.
PieceTexts patched(PieceText text, PieceTexts patches);

}  // namespace troupe::speech
