#include "text/sentences.hpp"

#include <algorithm>

#include "base/utf8.hpp"
#include "text/pattern.hpp"

namespace troupe::text {
namespace {

std::size_t first_length(std::string_view text) {
  // In doubt a sentence goes on: eSpeak NG still pauses at a real full stop within it.
  static const Pattern ending(
      // Not after a title, an initial, an abbreviation or what may be an ordinal;
      R"((?<![\p{L}\p{N}])(?:Mrs?|Ms|Dr|Prof|St|Sr|Jr|Mt|Gen|Col|Capt|Rev|Sen|Hon|No|Fig|Inc|Ltd|Co|vs)"
      R"(|Sgt|Lt|Maj|Adm|Cpl|Cmdr|Fr|Rep|Gov|Pres|Ft|Vs|[Cc]f|viz|[Aa]pprox|incl|excl|esp|eg|ie)"
      R"(|(?:[Nn]os?|[Ff]igs?|[Vv]ol|[Cc]h|Chap|Sec|Art|[Ee]q|pp|para|Apt|Ste|Rm|[Ee]xt|[Tt]el|Op|ver)"
      R"(|ca)(?=\. [+(]?\d|\. [IVX]{2,9}\b)|Mon|Tues?|Thu|Thurs|Fri)"
      R"(|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec|(?<!['’])\p{L}|(?<![:.,])\d\d?)\.(*SKIP)(*FAIL))"
      // otherwise at a mark, unless a small letter follows. A run of marks is read only once.
      R"(|[.!?…]++(*SKIP)["'”’»)\]]*+(?=[ \t]++\P{Ll})|[。！？।؟]++[」』”）]*+|\n)");
  std::size_t size = std::min(text.size(), longest_sentence);
  while (size < text.size() && base::is_continuation_byte(text[size])) --size;
  const std::string_view front = text.substr(0, size);
  if (const auto found = ending.find(front); !found.empty())
    return found[0].data() + found[0].size() - front.data();
  if (size == text.size()) return size;
  for (const char* pause : {"; ", ", ", " "}) {
    const std::size_t place = front.rfind(pause);
    if (place != std::string_view::npos && place > size / 2) return place + 1;
  }
  return size;
}

}  // namespace

std::string_view take_sentence(std::string_view& text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto skip_blanks = [&] {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  };
  skip_blanks();
  const std::string_view sentence = text.substr(0, first_length(text));
  text.remove_prefix(sentence.size());
  skip_blanks();
  return sentence.substr(0, sentence.find_last_not_of(blanks) + 1);
}

}  // namespace troupe::text
