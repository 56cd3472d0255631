#include "base/parse/bounded_json.hpp"

#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/value_stack.hpp>
#include <cstdint>
#include <limits>

namespace troupe::base {
namespace {

namespace json = boost::json;
using boost::system::error_code;

/// A handler for Boost's parser that builds the usual value, and counts its keys and values.
class CountingBuilder {
 public:
  // The text's size bounds all four.
  static constexpr std::size_t max_array_size = std::numeric_limits<std::size_t>::max();
  static constexpr std::size_t max_object_size = max_array_size;
  static constexpr std::size_t max_key_size = max_array_size;
  static constexpr std::size_t max_string_size = max_array_size;

  explicit CountingBuilder(std::size_t most_values) : most_values_(most_values) { stack_.reset(); }

  bool has_too_many() const { return values_ > most_values_; }
  json::value release() { return stack_.release(); }

  // NOLINTBEGIN(readability-named-parameter)
  static bool on_document_begin(error_code&) { return true; }
  static bool on_document_end(error_code&) { return true; }
  static bool on_number_part(json::string_view, error_code&) { return true; }
  static bool on_comment_part(json::string_view, error_code&) { return true; }
  static bool on_comment(json::string_view, error_code&) { return true; }

  bool on_array_begin(error_code& error) { return count(error); }
  bool on_object_begin(error_code& error) { return count(error); }

  bool on_array_end(std::size_t size, error_code&) {
    stack_.push_array(size);
    return true;
  }

  bool on_object_end(std::size_t size, error_code&) {
    stack_.push_object(size);
    return true;
  }

  bool on_key_part(json::string_view part, std::size_t, error_code&) {
    stack_.push_chars(part);
    return true;
  }

  bool on_key(json::string_view last_part, std::size_t, error_code& error) {
    stack_.push_key(last_part);
    return count(error);
  }

  bool on_string_part(json::string_view part, std::size_t, error_code&) {
    stack_.push_chars(part);
    return true;
  }

  bool on_string(json::string_view last_part, std::size_t, error_code& error) {
    stack_.push_string(last_part);
    return count(error);
  }

  bool on_int64(std::int64_t number, json::string_view, error_code& error) {
    stack_.push_int64(number);
    return count(error);
  }

  bool on_uint64(std::uint64_t number, json::string_view, error_code& error) {
    stack_.push_uint64(number);
    return count(error);
  }

  bool on_double(double number, json::string_view, error_code& error) {
    stack_.push_double(number);
    return count(error);
  }
  // NOLINTEND(readability-named-parameter)

  bool on_bool(bool value, error_code& error) {
    stack_.push_bool(value);
    return count(error);
  }

  bool on_null(error_code& error) {
    stack_.push_null();
    return count(error);
  }

 private:
  /// Returning false stops the parser, which then wants an error.
  bool count(error_code& error) {
    if (++values_ <= most_values_) return true;
    error = json::error::array_too_large;
    return false;
  }

  json::value_stack stack_;
  std::size_t most_values_;
  std::size_t values_ = 0;
};

}  // namespace

ParsedJson parse_json(std::string_view text, std::size_t most_values) {
  using enum ParsedJson::Fault;
  json::basic_parser<CountingBuilder> parser(json::parse_options(), most_values);
  error_code error;
  ParsedJson parsed;
  parsed.position = parser.write_some(false, text.data(), text.size(), error);
  if (!error && parsed.position < text.size()) error = json::error::extra_data;
  if (parser.handler().has_too_many()) {
    parsed.fault = too_many_values;
    parsed.cause = "more than " + std::to_string(most_values) + " keys and values";
  } else if (error) {
    parsed.fault = error == json::error::incomplete ? cut_off : invalid;
    parsed.cause = error.message();
  } else {
    parsed.value = parser.handler().release();
  }
  return parsed;
}

std::optional<std::string> string_at(const json::value& value, std::string_view pointer) {
  error_code missing;
  const json::value* found = value.find_pointer(pointer, missing);
  if (found == nullptr || !found->is_string()) return std::nullopt;
  return std::string(found->get_string());
}

}  // namespace troupe::base
