#include "hub/files/json_file.hpp"

#include <sys/stat.h>

#include <boost/test/unit_test.hpp>

#include "hub/files/model_file.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/whole_files.hpp"

namespace troupe::hub {
namespace {

struct JsonFixture {
  test::ScratchFolder folder;
  std::filesystem::path file = folder / "config.json";

  auto is_refused(std::string_view cause) const {
    return test::is_unavailable({file.native(), cause}, [&] { read_json_object(file); });
  }
  auto is_refused(const std::string& content, std::string_view cause) const {
    test::write_whole_file(file, content);
    return is_refused(cause);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(json_file, JsonFixture)

BOOST_AUTO_TEST_CASE(reads_a_file_saved_on_windows) {
  test::write_whole_file(file, "\xEF\xBB\xBF{\r\n  \"d_model\": 384\r\n}\r\n");
  BOOST_TEST(read_json_object(file).at("d_model").as_int64() == 384);
}

BOOST_AUTO_TEST_CASE(names_the_fault_in_the_text) {
  BOOST_TEST(is_refused("", "cut off"));
  BOOST_TEST(is_refused(R"({"d_model": 3)", "cut off"));
  BOOST_TEST(is_refused("{\n\"a\": 1,\n}", "line 3"));
  BOOST_TEST(is_refused("{} {}", "invalid JSON"));
  BOOST_TEST(is_refused("[1]", "not an object"));
  BOOST_TEST(is_refused(std::string(100'000, '['), "too deep"));
}

BOOST_AUTO_TEST_CASE(refuses_a_missing_file_and_does_not_wait_on_a_pipe) {
  BOOST_TEST(is_refused("No such file"));
  BOOST_REQUIRE(mkfifo(file.c_str(), 0600) == 0);
  BOOST_TEST(is_refused("not a regular file"));
}

BOOST_AUTO_TEST_CASE(has_room_for_the_largest_tokenizer_and_not_for_endless_small_values) {
  std::string tokens = R"({"vocab": [)";
  for (int rank = 0; rank < 150'000; ++rank)
    tokens += R"({"rank": 1, "token_bytes": "YQ==", "token_str": "a"},)";
  test::write_whole_file(file, tokens + "{}]}");
  BOOST_TEST(read_json_object(file).at("vocab").as_array().size() == 150'001U);

  std::string zeros = R"({"vocab": [)";
  for (int count = 0; count < 2'000'000; ++count) zeros += "0,";
  BOOST_TEST(is_refused(zeros + "0]}", "more than 2000000 keys and values"));
}

BOOST_AUTO_TEST_CASE(refuses_a_huge_file) {
  test::write_whole_file(file, "{}");
  std::filesystem::resize_file(file, max_text_file_bytes + 1);
  BOOST_TEST(is_refused("limit"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::hub
