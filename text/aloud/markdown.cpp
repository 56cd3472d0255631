#include "text/aloud/markdown.hpp"

#include <md4c.h>

#include <optional>
#include <utility>
#include <vector>

#include "base/ascii.hpp"
#include "base/utf8.hpp"
#include "text/aloud/html.hpp"
#include "text/pattern.hpp"
#include "text/word_breaks.hpp"
#include "troupe/error.hpp"

namespace troupe::text {
namespace {

/// A short text can stand for a vast one: each row of a table is filled up to the width of its
/// head, and each use of a link's label repeats the address. It may grow by this many bytes.
constexpr std::ptrdiff_t most_growth = 4 << 20;

class Reader {
 public:
  std::string read(std::string_view text) {
    room_ = std::ssize(text) + most_growth;
    const MD_PARSER parser{
        // An ordinary text may have paragraphs that are indented.
        .flags = MD_FLAG_NOINDENTEDCODEBLOCKS | MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH |
                 MD_FLAG_TASKLISTS,
        .enter_block = [](MD_BLOCKTYPE type, void* detail,
                          void* self) { return static_cast<Reader*>(self)->enter(type, detail); },
        .leave_block =
            [](MD_BLOCKTYPE type, void*, void* self) {
              static_cast<Reader*>(self)->leave(type);
              return 0;
            },
        .enter_span = [](MD_SPANTYPE type, void* detail,
                         void* self) { return static_cast<Reader*>(self)->enter(type, detail); },
        .leave_span = [](MD_SPANTYPE, void*, void*) { return 0; },
        .text =
            [](MD_TEXTTYPE type, const char* first, MD_SIZE size, void* self) {
              static_cast<Reader*>(self)->take(type, {first, size});
              return 0;
            }};
    const int status = md_parse(text.data(), static_cast<MD_SIZE>(text.size()), &parser, this);
    if (room_ < 0) {
      throw Error(ErrorCode::invalid_input,
                  "the text's Markdown tables or links are over 4 MiB when written out");
    }
    if (status != 0) throw std::bad_alloc();
    return std::move(words_);
  }

 private:
  /// Returns what md4c expects of a callback: 0 to go on.
  int use_room(std::ptrdiff_t bytes) { return (room_ -= bytes) < 0 ? -1 : 0; }

  int enter(MD_SPANTYPE type, const void* detail) {
    const auto size_of = [](const MD_ATTRIBUTE& address, const MD_ATTRIBUTE& title) {
      return std::ptrdiff_t{address.size} + title.size;
    };
    if (type == MD_SPAN_A) {
      const auto* link = static_cast<const MD_SPAN_A_DETAIL*>(detail);
      return use_room(size_of(link->href, link->title));
    }
    if (type != MD_SPAN_IMG) return 0;
    const auto* image = static_cast<const MD_SPAN_IMG_DETAIL*>(detail);
    return use_room(size_of(image->src, image->title));
  }

  int enter(MD_BLOCKTYPE type, const void* detail) {
    if (type == MD_BLOCK_H || type == MD_BLOCK_HR) start_section();
    if (type == MD_BLOCK_UL) lists_.emplace_back();
    if (type == MD_BLOCK_OL)
      lists_.emplace_back(static_cast<const MD_BLOCK_OL_DETAIL*>(detail)->start);
    if (type == MD_BLOCK_UL || type == MD_BLOCK_OL) end_line(true);
    if (type == MD_BLOCK_LI) {
      if (auto& number = lists_.back()) words_.append(std::to_string((*number)++)).append(": ");
    }
    return use_room(type == MD_BLOCK_TD ? 1 : 0);
  }

  void leave(MD_BLOCKTYPE type) {
    end_html();
    if (type == MD_BLOCK_UL || type == MD_BLOCK_OL) lists_.pop_back();
    if (type == MD_BLOCK_TH || type == MD_BLOCK_TD) {
      if (!words_.ends_with(", ")) words_ += ", ";
      return;
    }
    if (type == MD_BLOCK_TR && words_.ends_with(", ")) words_.resize(words_.size() - 2);
    end_line(type == MD_BLOCK_H || type == MD_BLOCK_TR || !lists_.empty());
  }

  void take(MD_TEXTTYPE type, std::string_view text) {
    static const Pattern footnote_mark(R"(\[\^[\w-]{1,64}\]|(?<=[.,;])(?:\[\d{1,3}\])+)");
    if (type == MD_TEXT_HTML) {
      html_ += text;  // It comes a line at a time, and a comment may have many.
      return;
    }
    end_html();
    if (type == MD_TEXT_ENTITY) {
      words_ += words_of_html(text);
    } else if (type == MD_TEXT_NORMAL) {
      words_ += footnote_mark.substitute(text, "");
    } else if (text == "\n" && type == MD_TEXT_CODE) {
      end_line(false);
    } else {
      words_ += type == MD_TEXT_CODE ? text : " ";
    }
  }

  void end_html() {
    const std::string words = html_.empty() ? "" : words_of_html(std::exchange(html_, {}));
    for (std::string_view rest = words; !rest.empty();) {
      const bool ends_line = rest.find('\n') != std::string_view::npos;
      std::string_view line = base::take_until(rest, '\n');
      while (line.starts_with(' ') && (words_.empty() || words_.back() == '\n'))
        line.remove_prefix(1);
      if (line == section_mark) {
        start_section();
        continue;
      }
      words_ += line;
      if (ends_line) end_line(false);
    }
  }

  void start_section() {
    if (words_.ends_with('\n') && !words_.ends_with("\n\n")) words_ += '\n';
  }

  /// A heading or an item has no full stop, but should sound as if it had.
  void end_line(bool as_sentence) {
    while (words_.ends_with(' ')) words_.pop_back();
    if (words_.empty() || words_.back() == '\n') return;
    std::size_t last = words_.size() - 1;
    while (last > 0 && base::is_continuation_byte(words_[last])) --last;
    const auto code = base::first_character(std::string_view(words_).substr(last)).code;
    if (as_sentence && is_letter_or_digit(code.value_or(' '))) words_ += '.';
    words_ += '\n';
  }

  std::string words_;
  std::string html_;
  std::ptrdiff_t room_ = 0;
  std::vector<std::optional<unsigned>> lists_;  // The next number of each that has numbers.
};

/// The settings in YAML or TOML with which a site's page may begin. A text that only begins with a
/// rule has lines of another form.
std::string_view without_front_matter(std::string_view text) {
  static const Pattern setting(R"(^(?:["']?[\w.-]+["']?\s*[:=](?:\s|$|["'])|[\s#\[\]]|- |$))");
  static const Pattern first_setting(R"(^[\w.-]+\s*[:=])");
  std::string_view rest = text;
  const std::string_view fence = base::trimmed(base::take_until(rest, '\n'));
  if (fence != "---" && fence != "+++") return text;
  for (bool has_setting = false; !rest.empty();) {
    const std::string_view line = base::take_until(rest, '\n');
    if (base::trimmed(line) == fence || line == "...") return has_setting ? rest : text;
    if (!line.empty() && setting.find(line).empty()) break;
    has_setting = has_setting || !first_setting.find(line).empty();
  }
  return text;
}

/// Extensions of Markdown that md4c does not know: a footnote's text becomes a paragraph, a
/// heading loses its anchor, and an alert's kind becomes a word.
std::string in_common_markdown(std::string_view text) {
  static const Pattern extensions(
      R"((?m)^ {0,3}(\[\^[\w-]{1,64}\]:)| \{#[\w-]{1,200}\}$|(?<=^> )\[!([A-Z]{1,16})\])");
  // md4c would take "[Alice]: Hello!" for a link's definition, and "2*3*4" for emphasis.
  static const Pattern speaker(
      R"((?m)^ {0,3}\K\[([^\]\n^]{1,64})\](?=: (?!<|\S{0,64}(?:[/#]|[.:]\w))\S{1,64}(?:\s|$)))");
  static const Pattern product(R"((?<=\d)\*(?=\d))");
  const std::string plain =
      product.substitute(speaker.substitute(without_front_matter(text), "$1"), " * ");
  return extensions.replace(plain, [](const Pattern::Groups& found) {
    if (!found[2].empty()) return std::string(found[2]) + ':';
    return std::string(found[1].empty() ? "" : "\n");
  });
}

}  // namespace

std::string words_of_markdown(std::string_view text) {
  static const Pattern unspoken(
      // An address, less the punctuation that follows it,
      R"(\bhttps?://(?:www\.)?([\p{L}\p{N}.-]*[\p{L}\p{N}])(?:\S{0,2000}[^\s.,;:!?"')])?)"
      // emoji, with what joins and shades them,
      R"(|((?![©®™])[\p{Extended_Pictographic}\x{1F1E6}-\x{1F1FF}\x{1F3FB}-\x{1F3FF}])\x{200D}?)"
      R"(|[\x{FE0F}\x{FEFF}\x{20E3}\x{E0020}-\x{E007F}\x{AD}])"
      // and emphasis that has lost its other half.
      R"(|\*{2,}|(?<!\w)\*(?=\p{L})|(?<=\p{L})\*(?!\w))");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  return unspoken.replace(Reader().read(in_common_markdown(text)),
                          [](const Pattern::Groups& groups) {
                            return std::string(groups[2].empty() ? groups[1] : " ");
                          });
}

}  // namespace troupe::text
