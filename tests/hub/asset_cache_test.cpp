#include "hub/asset_cache.hpp"

#include <array>
#include <boost/test/unit_test.hpp>

#include "tests/support/scratch_folder.hpp"
#include "tests/support/whole_files.hpp"

namespace troupe::hub {
namespace {

using namespace std::chrono_literals;

void write_asset(const AssetCache& cache, const std::string& name, std::string_view content) {
  cache.write(name, std::array{content});
}

void set_age(const std::filesystem::path& file, std::chrono::minutes age) {
  std::filesystem::last_write_time(file, std::filesystem::file_time_type::clock::now() - age);
}

BOOST_AUTO_TEST_CASE(a_mapped_asset_stays_as_it_was_when_it_is_replaced) {
  const test::ScratchFolder folder;
  const AssetCache cache(folder / "assets");
  BOOST_TEST(cache.map("a").size == 0);
  write_asset(cache, "a", "first");
  const Mapping first = cache.map("a");
  write_asset(cache, "a", "the second");
  BOOST_TEST(first.bytes() == "first");
  BOOST_TEST(cache.map("a").bytes() == "the second");
}

BOOST_AUTO_TEST_CASE(the_assets_used_longest_ago_make_room) {
  const test::ScratchFolder folder;
  const AssetCache cache(folder.path(), 3 << 20);
  for (auto age = 30min; const char* name : {"a", "b", "c"}) {
    write_asset(cache, name, name);
    set_age(folder / name, age--);
  }
  test::write_whole_file(folder / "draft-abandoned", "half");
  set_age(folder / "draft-abandoned", 90min);
  BOOST_TEST(cache.map("a").bytes() == "a");
  write_asset(cache, "d", "d");
  write_asset(cache, "too-large", std::string(4 << 20, 'x'));

  std::set<std::string> left;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path()))
    left.insert(entry.path().filename());
  BOOST_TEST(left == (std::set<std::string>{"a", "c", "d"}), boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(a_hash_follows_the_content_and_not_the_name_or_date) {
  const test::ScratchFolder folder;
  const AssetCache cache(folder / "assets");
  const auto hash_with = [&](const char* name, std::string_view ending) {
    test::write_whole_file(folder / name, std::string(600'000, 'x').append(ending));
    std::filesystem::last_write_time(folder / name, {});
    return cache.content_hash(ModelFile(folder / name));
  };
  const std::string first = hash_with("a", "1");
  BOOST_TEST(hash_with("b", "1") == first);
  BOOST_TEST(hash_with("a", "2") != first);
}

}  // namespace
}  // namespace troupe::hub
