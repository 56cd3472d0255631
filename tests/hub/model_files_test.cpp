#include <fstream>

#include <boost/test/unit_test.hpp>

#include "tests/hub/hub_fixture.hpp"

namespace troupe::test {

namespace fs = std::filesystem;

namespace {

std::string repository_for(const std::string& model) {
  return speech::repository_of(speech::asr_families(), model);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(model_files, HubFixture)

BOOST_AUTO_TEST_CASE(fetches_shards_and_the_three_file_tokenizer) {
  hub.files = {{"config.json", "{}"},
               {"vocab.json", R"({"a": 0})"},
               {"merges.txt", ""},
               {"added_tokens.json", R"({"<|en|>": 1})"},
               {"model.safetensors.index.json",
                R"({"weight_map": {"a": "1.safetensors", "b": "2.safetensors"}})"},
               {"1.safetensors", "one"},
               {"2.safetensors", "two"}};
  BOOST_TEST(has_every_file(fetch()));
  const auto requests = hub.requests().size();
  BOOST_TEST(fetch() == snapshot());
  BOOST_TEST(hub.requests().size() == requests);
}

BOOST_AUTO_TEST_CASE(completes_a_tokenizer_that_another_program_fetched_in_part) {
  hub.files.erase("tokenizer.json");
  for (const char* part : {"vocab.json", "merges.txt", "added_tokens.json"}) hub.files[part] = "{}";
  hub.files["tokenizer_config.json"] = "{}";
  fs::remove(fetch() / "tokenizer_config.json");
  BOOST_TEST(fs::exists(fetch() / "tokenizer_config.json"));

  hub.files["tokenizer.json"] = "{}";
  fs::remove_all(snapshot().parent_path().parent_path() / ".no_exist");
  BOOST_TEST(fs::exists(fetch() / "tokenizer.json"));
}

BOOST_AUTO_TEST_CASE(refuses_a_shard_outside_the_snapshot) {
  hub.files.erase(weights);
  hub.files["model.safetensors.index.json"] = R"({"weight_map": {"a": "../../escaped"}})";
  BOOST_TEST(fetch_fails({"model.safetensors.index.json", "not a file in this folder"}));
}

BOOST_AUTO_TEST_CASE(says_what_a_repository_lacks) {
  hub.files.erase(weights);
  BOOST_TEST(fetch_fails({"acme/whisper has no model.safetensors", "CTranslate2"}));
  BOOST_TEST(!fs::exists(ref));
}

BOOST_AUTO_TEST_CASE(downloads_no_weights_of_another_architecture) {
  hub.files["config.json"] = R"({"model_type": "bert"})";
  BOOST_TEST(fetch_fails({"config.json", "model_type"}));
  BOOST_TEST(hub.download_starts(weights).empty());
}

BOOST_AUTO_TEST_CASE(fetch_model_follows_the_environment) {
  variables.set("HF_HOME", scratch.path());
  variables.set("HF_ENDPOINT", hub.url() + "/");
  variables.set("HF_TOKEN", "secret");
  BOOST_TEST(fetch_model("acme/whisper") == snapshot());
  BOOST_TEST(hub.requests().front().authorization == "Bearer secret");
}

BOOST_AUTO_TEST_CASE(a_folder_wins_over_a_short_name_only_if_it_holds_a_model) {
  variables.set("HF_HOME", scratch.path());
  variables.set("HF_ENDPOINT", hub.url());
  fs::create_directory(scratch / "tiny");
  const fs::path original = fs::current_path();
  fs::current_path(scratch.path());
  BOOST_TEST(!names_folder("tiny"));
  BOOST_TEST(names_folder("./tiny"));
  std::ofstream("tiny/config.json") << "{}";
  BOOST_TEST(fetch_model("tiny") == "tiny");
  fs::current_path(original);
}

BOOST_AUTO_TEST_CASE(knows_short_names) {
  BOOST_TEST(repository_for("small.en") == "openai/whisper-small.en");
  BOOST_TEST(repository_for("large") == "openai/whisper-large-v3");
  BOOST_TEST(repository_for("turbo") == "openai/whisper-large-v3-turbo");
  BOOST_TEST(repository_for("distil-large-v3") == "distil-whisper/distil-large-v3");
  BOOST_TEST(repository_for("Acme_1/whisper-v2.5") == "Acme_1/whisper-v2.5");
}

BOOST_AUTO_TEST_CASE(says_why_a_name_is_no_model) {
  const auto is_refused = [](const std::string& name, std::string_view cause) {
    return is_unavailable({name, cause}, [&] { repository_for(name); });
  };
  for (const char* path : {"./absent", "../absent", "/absent", "~/absent", "a/b/c", "absent/"})
    BOOST_TEST(is_refused(path, "no such folder"));
  BOOST_TEST(is_refused("smal", "small.en"));
  BOOST_TEST(is_refused("", "small.en"));
  write_whole_file(scratch / weights, "");
  BOOST_TEST(is_refused(scratch / weights, "a file"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
