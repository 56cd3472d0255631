#include "troupe/config_file.hpp"

#include <boost/test/unit_test.hpp>

#include "config/schema.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/whole_files.hpp"

namespace troupe::config {
namespace {

using namespace std::chrono_literals;

Config read(const std::string& text) {
  const test::ScratchFolder folder;
  test::write_whole_file(folder / "a.yaml", text);
  return read_config(folder / "a.yaml");
}

bool refuses(const std::string& text, std::initializer_list<std::string_view> words) {
  return test::fails_with(ErrorCode::invalid_input, words, [&] { read(text); });
}

std::string all_values(Config config) {
  std::string values;
  for (const Setting& setting : settings_of(config)) {
    values += setting.key + "=";
    if (setting.list) values += std::to_string(setting.list->size());
    if (setting.names) values += std::to_string(setting.names->size());
    if (setting.text) values += setting.text();
    values += '\n';
  }
  return values;
}

BOOST_AUTO_TEST_CASE(the_example_gives_every_key_its_default) {
  Config changed;
  for (const Setting& setting : settings_of(changed)) {
    if (setting.list) setting.list->emplace_back("77");
    if (setting.names) setting.names->emplace("7", "7");
    if (!setting.set) continue;
    const auto changes_it = [&](const char* text) { return setting.set(text); };
    BOOST_TEST(std::ranges::any_of(
        std::array{"77", "777ms", "77kB", "false", "int8", "thin", "off"}, changes_it));
  }
  BOOST_TEST(all_values(read_config(EXAMPLE_FILE, changed)) == all_values(Config()));
}

BOOST_AUTO_TEST_CASE(values_are_read_in_their_units) {
  const Config config = read(
      "max_requests: 1_000\nturn_limit: 1.5 min\nstop_grace: 0\nscheduling.decode_burst: '3'\n"
      "admission: {enabled: False}\nmodels:\n  memory_budget: 1.5GiB\nreports:\nwhisper:\n  "
      "padding: full\n");
  BOOST_TEST(config.runtime.max_requests == 1000);
  BOOST_TEST((config.runtime.turn_limit == 90s && config.runtime.stop_grace == 0s));
  BOOST_TEST(config.runtime.scheduling.decode_burst == 3);
  BOOST_TEST(!config.runtime.admission.enabled);
  BOOST_TEST(config.runtime.models.memory_budget == 3U << 29);
  BOOST_TEST((config.whisper.padding == Padding::full));
  for (const char* empty : {"", "# nothing\n", "---\n"})
    BOOST_TEST(all_values(read(empty)) == all_values(Config()));
}

BOOST_AUTO_TEST_CASE(a_list_may_be_one_item_and_its_faults_show_no_secret) {
  const ServerConfig server = read(
                                  "server:\n  api_keys: 007\n  models:\n    - a\n    - b\n  "
                                  "allowed_hosts:\n  aliases: {x.y: a}")
                                  .server;
  BOOST_TEST((server.api_keys == std::vector<std::string>{"007"}));
  BOOST_TEST((server.models == std::vector<std::string>{"a", "b"}));
  BOOST_TEST(server.aliases.at("x.y") == "a");
  for (const std::string value : {"''", "[a, '']", "[[a]]", "{a: b}"}) {
    BOOST_TEST(refuses("server:\n  api_keys: " + value, {":2: server.api_keys must be one item"}),
               value);
  }
  BOOST_TEST(refuses("server:\n  aliases: [a]", {":2:", "name: model"}));
  BOOST_TEST(refuses("server:\n  aliases:\n    a: b\n    a: c", {":4:", "twice"}));
}

BOOST_AUTO_TEST_CASE(a_file_saved_on_windows_reads_the_same) {
  const std::u16string wide = u"\uFEFF# é\r\nmax_batch: 3\r\nwhisper:\r\n  model: C:\\modèle\r\n";
  std::string little;
  std::string big;
  for (const char16_t unit : wide) {
    little += {static_cast<char>(unit), static_cast<char>(unit >> 8)};
    big += {static_cast<char>(unit >> 8), static_cast<char>(unit)};
  }
  const std::string marked = "\xEF\xBB\xBFmax_batch: 3\r\nwhisper:\r\n  model: C:\\modèle\r\n";
  for (const std::string& text : {marked, little, big}) {
    BOOST_TEST(read(text).runtime.max_batch == 3);
    BOOST_TEST(read(text).model == "C:\\modèle");
  }
  BOOST_TEST(read("# old Mac\rmax_batch: 3\r").runtime.max_batch == 3);
  BOOST_TEST(refuses(marked + "nothing: 1\r\n", {"a.yaml:4:"}));
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int time = 0; time < times; ++time) all += text;
  return all;
}

BOOST_AUTO_TEST_CASE(anchors_and_aliases_stand_for_their_values) {
  const Config config = read(
      "whisper: {model: &usual base}\nserver:\n  aliases: {quick: *usual}\n"
      "  allowed_hosts: &names [a, *usual]\n  models: *names\n");
  BOOST_TEST(config.server.aliases.at("quick") == "base");
  BOOST_TEST((config.server.models == std::vector<std::string>{"a", "base"}));
}

BOOST_AUTO_TEST_CASE(a_file_that_would_grow_far_beyond_its_size_is_refused) {
  const std::string large = "server:\n  api_keys: [&a " + std::string(100'000, 'k');
  BOOST_TEST(read(large + repeated(",*a", 50) + "]").server.api_keys.size() == 51U);
  BOOST_TEST(refuses(large + repeated(",*a", 4000) + "]", {":2:", "aliases", "8 MiB of text"}));
  BOOST_TEST(refuses("%TAG ! " + std::string(100'000, 't') + "\n---\n[" + repeated("!a b,", 4000),
                     {":3:", "8 MiB of text"}));

  std::string lists = "0: &0 []\n";
  std::string merges = "0: &0 {}\n";
  for (int level = 1; level < 30; ++level) {
    const std::string anchor = std::to_string(level).append(": &").append(std::to_string(level));
    const std::string nine = repeated(std::string(" *").append(std::to_string(level - 1)) + ",", 9);
    lists.append(anchor).append(" [").append(nine).append("]\n");
    merges.append(anchor).append(" {<<: [").append(nine).append("]}\n");
  }
  for (const std::string& text : {lists, merges, repeated("- a\n", 200'000)})
    BOOST_TEST(refuses(text, {"more than 100,000 keys and values"}));

  BOOST_TEST(refuses("server: &a\n  models: [*a]", {":2:", "alias is inside the value"}));
  BOOST_TEST(refuses(repeated("[", 5000) + repeated("]", 5000), {":1:", "nested over 32 deep"}));
  BOOST_TEST(refuses(repeated("[", 500'000), {"100,000 commas and opening brackets"}));
  for (const char* endless : {",", "{max_batch: 1},\n"})
    BOOST_TEST(refuses(endless, {":1: this is not YAML"}));
}

BOOST_AUTO_TEST_CASE(a_fault_is_named_with_file_line_and_what_is_allowed) {
  BOOST_TEST(refuses("\nmax_bach: 2",
                     {"a.yaml:2: unknown key \"max_bach\"", "max_batch, ", "scheduling, "}));
  BOOST_TEST(
      refuses("models:\n  idle: 2s", {":2: unknown key \"models.idle\"", "are memory_budget, "}));
  BOOST_TEST(refuses("decode_burst: 2", {":1:", "belongs under scheduling"}));
  BOOST_TEST(refuses("models:\n  max_batch: 2", {":2:", "at the top"}));
  BOOST_TEST(refuses("max_batch: 2\nmax_batch: 3", {":2:", "twice"}));
  for (const std::string value : {"4097", "1.5", "many", "8 # \n  9", "nan", "1e99", "[1]", ""}) {
    BOOST_TEST(refuses("max_batch: " + value, {"a.yaml:"}), value);
  }
  BOOST_TEST(refuses("max_batch: 4097", {":1: max_batch is \"4097\"", "0 to 4096"}));
  BOOST_TEST(refuses("turn_limit: 30", {":1:", "ms, s, min or h"}));
  BOOST_TEST(refuses("stop_grace: 0.4ms", {":1:", "ms, s, min or h"}));
  BOOST_TEST(refuses("models:\n  memory_budget: -1GB", {":2:", "GiB"}));
  BOOST_TEST(refuses("whisper:\n  precision: int4", {":2:", "auto, int8, float32"}));
  BOOST_TEST(refuses("models:\n\tmax_models: 1\n\troom_wait: 1s", {"not tabs"}));
  BOOST_TEST(refuses("max_batch:\u00A01\nmax_requests: 2", {"no-break spaces"}));
  BOOST_TEST(refuses("```yaml\nmax_batch: 1\n```", {":1:", "backticks"}));
  BOOST_TEST(refuses("models: 3", {":1:", "memory_budget"}));
  BOOST_TEST(refuses("max_batch: [1\n", {"a.yaml:", "not YAML"}));
  BOOST_TEST(refuses("max_batch: 1\n---\nmax_batch: 2", {":3:", "second document"}));
  BOOST_TEST(refuses(std::string(2 << 20, '#'), {"larger than 1 MiB"}));
  BOOST_TEST(test::fails_with(ErrorCode::invalid_input, {"none.yaml: No such file"},
                              [] { read_config("none.yaml"); }));
  BOOST_TEST(
      test::fails_with(ErrorCode::invalid_input, {"Is a directory"}, [] { read_config("."); }));
}

}  // namespace
}  // namespace troupe::config
