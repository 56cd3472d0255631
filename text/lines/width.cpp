#include "text/lines/width.hpp"

#include <unicode/uchar.h>

#include "base/utf8.hpp"

namespace troupe::text {
namespace {

int columns_of(UChar32 character) {
  // A decomposed Korean syllable is as wide as its first letter.
  const int jamo = u_getIntPropertyValue(character, UCHAR_HANGUL_SYLLABLE_TYPE);
  if (jamo == U_HST_VOWEL_JAMO || jamo == U_HST_TRAILING_JAMO) return 0;
  if ((U_GET_GC_MASK(character) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0) return 0;
  const int width = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

}  // namespace

int display_width(std::string_view text) {
  int width = 0;
  while (!text.empty())
    width += columns_of(static_cast<UChar32>(base::take_character(text).code.value_or(U'\uFFFD')));
  return width;
}

}  // namespace troupe::text
