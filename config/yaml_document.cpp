#include "config/yaml_document.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>
#include <vector>

#include "base/printable.hpp"

namespace troupe::config {
namespace {

using YAML::anchor_t;
using YAML::Mark;

constexpr std::size_t most_values = 100'000;
constexpr std::size_t most_text_bytes = std::size_t{8} << 20;
constexpr std::size_t most_levels = 32;

[[noreturn]] void refuse(const Mark& mark, const std::string& why) {
  throw YAML::Exception(mark, why);
}

/// Adds up a file's size with each alias written out, since its reader will copy what they name.
class SizeCheck final : public YAML::EventHandler {
 public:
  void OnDocumentStart(const Mark& mark) override {
    // At a stray comma, yaml-cpp finds empty documents for ever without moving on.
    if (std::exchange(document_start_, mark.pos) == mark.pos)
      throw YAML::ParserException(mark, "no value can start here");
  }

  void OnDocumentEnd() override { anchors_.clear(); }
  void OnNull(const Mark& mark, anchor_t anchor) override { add_whole(mark, anchor, {1, 0}); }

  void OnScalar(const Mark& mark, const std::string& tag, anchor_t anchor,
                const std::string& value) override {
    // A tag counts too, since a %TAG directive can make a short one stand for a long one.
    add_whole(mark, anchor, {1, tag.size() + value.size()});
  }

  void OnAlias(const Mark& mark, anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) refuse(mark, "this alias is inside the value that it stands for");
    add(mark, found->second);
  }

  void OnSequenceStart(const Mark& mark, const std::string& tag, anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(mark, tag, anchor);
  }

  void OnMapStart(const Mark& mark, const std::string& tag, anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(mark, tag, anchor);
  }

  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Size {
    std::size_t values = 0;
    std::size_t bytes = 0;
  };

  struct OpenCollection {
    anchor_t anchor;
    Size total_before;
  };

  void add(const Mark& mark, Size size) {
    total_.values += size.values;
    total_.bytes += size.bytes;
    if (total_.values > most_values)
      refuse(mark, "with its aliases written out, the file has more than 100,000 keys and values");
    if (total_.bytes > most_text_bytes)
      refuse(mark, "with its aliases written out, the file has more than 8 MiB of text");
  }

  void add_whole(const Mark& mark, anchor_t anchor, Size size) {
    add(mark, size);
    if (anchor != YAML::NullAnchor) anchors_[anchor] = size;
  }

  void open(const Mark& mark, const std::string& tag, anchor_t anchor) {
    if (open_.size() == most_levels) refuse(mark, "lists and sections are nested over 32 deep");
    open_.push_back({anchor, total_});
    add(mark, {1, tag.size()});
  }

  void close() {
    const auto [anchor, before] = open_.back();
    open_.pop_back();
    if (anchor != YAML::NullAnchor)
      anchors_[anchor] = {total_.values - before.values, total_.bytes - before.bytes};
  }

  Size total_;
  std::map<anchor_t, Size> anchors_;  // Those whose values have ended.
  std::vector<OpenCollection> open_;
  int document_start_ = -1;
};

void check_size(const std::string& text) {
  // yaml-cpp may scan all of a list in brackets before its first event, at 250 bytes a bracket.
  const auto starts_value = [](char byte) { return byte == '[' || byte == '{' || byte == ','; };
  if (std::cmp_greater(std::ranges::count_if(text, starts_value), most_values))
    refuse(Mark::null_mark(), "the file has more than 100,000 commas and opening brackets");
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  SizeCheck check;
  while (parser.HandleNextDocument(check)) {
  }
}

/// For the usual faults of text that was typed or pasted, which yaml-cpp does not name.
const char* hint_for(const std::string& text) {
  if (text.starts_with("```")) return "; remove the lines of backticks around it";
  if (text.find("\n\t") != std::string::npos) return "; indent with spaces, not tabs";
  if (text.find("\u00A0") != std::string::npos) return "; replace no-break spaces with plain ones";
  return "";
}

}  // namespace

YAML::Node parse_yaml(const std::string& text) {
  try {
    check_size(text);
  } catch (const YAML::ParserException& error) {
    constexpr std::size_t longest_cause = 100;  // It may quote the file.
    refuse(error.mark, "this is not YAML: " + base::printable(error.msg.substr(0, longest_cause)) +
                           hint_for(text));
  }
  YAML::Node content;
  for (const YAML::Node& document : YAML::LoadAll(text)) {
    if (document.IsNull()) continue;
    if (!content.IsNull())
      refuse(document.Mark(), "a second document starts here; there may be only one");
    content.reset(document);
  }
  return content;
}

}  // namespace troupe::config
