#pragma once

#include <boost/test/unit_test.hpp>
#include <functional>
#include <initializer_list>
#include <string_view>

#include "troupe/error.hpp"

namespace troupe::test {

/// For `BOOST_TEST`: whether `action` throws an `Error` of `code` that mentions all of `words`.
inline boost::test_tools::predicate_result fails_with(ErrorCode code,
                                                      std::initializer_list<std::string_view> words,
                                                      const std::function<void()>& action) {
  boost::test_tools::predicate_result result(false);
  try {
    action();
    result.message() << "nothing was thrown";
  } catch (const Error& error) {
    bool matches = error.code() == code;
    for (const std::string_view word : words)
      matches = matches && std::string_view(error.what()).find(word) != std::string_view::npos;
    result = matches;
    result.message() << "the error was: " << error.what();
  }
  return result;
}

inline boost::test_tools::predicate_result is_unavailable(
    std::initializer_list<std::string_view> words, const std::function<void()>& action) {
  return fails_with(ErrorCode::model_unavailable, words, action);
}

}  // namespace troupe::test
