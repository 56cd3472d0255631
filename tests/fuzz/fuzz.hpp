#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

namespace troupe::fuzz {

/// Each target defines this.
void try_input(std::string_view input);

struct Parser {
  std::string_view name;
  void (*check)(std::string_view input);
};

/// For a target with several parsers: the input's first line names the one that gets the rest.
void try_named_parser(std::string_view input, std::initializer_list<Parser> parsers);

/// Ends the run, so that libFuzzer keeps the input.
void require(bool holds, const char* promise);

/// Takes the text up to a line feed, and drops that.
std::string_view take_line(std::string_view& text);
/// In pieces of 1 to `longest` bytes, which are the same for the same text.
std::vector<std::string_view> pieces_of(std::string_view text, std::size_t longest);
/// The descriptor of a file that has just these bytes until the next call.
int file_with(std::string_view bytes);

}  // namespace troupe::fuzz
