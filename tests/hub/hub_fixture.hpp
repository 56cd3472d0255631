#pragma once

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <string>

#include "speech/asr/model_files.hpp"
#include "speech/families/asr_table.hpp"
#include "tests/hub/mock_hub.hpp"
#include "tests/hub/scoped_variables.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/whole_files.hpp"

namespace troupe::test {

/// A mock hub that has a model, and an empty cache. Paths are spelt out as Python has them.
struct HubFixture {
  using Starts = std::vector<std::size_t>;
  using Request = MockHub::Request;
  using Reply = MockHub::Reply;
  static constexpr const char* weights = "model.safetensors";
  static constexpr std::size_t weights_size = 300'000;

  HubFixture() {
    hub.files = {{"config.json", R"({"model_type": "whisper"})"},
                 {"generation_config.json", R"({"max_length": 448})"},
                 {"tokenizer.json", R"({"model": {}})"}};
    for (int number = 0; hub.files[weights].size() < weights_size; ++number)
      hub.files[weights] += std::to_string(number);
    hub.files[weights].resize(weights_size);
  }

  std::filesystem::path fetch(const DownloadObserver& observer = {}) const {
    return hub::fetch_snapshot("acme/whisper", speech::model_files(speech::asr_families()),
                               settings, observer);
  }
  auto fetch_fails(std::initializer_list<std::string_view> words) const {
    return is_unavailable(words, [&] { fetch(); });
  }
  bool has_every_file(const std::filesystem::path& folder) const {
    return std::ranges::all_of(hub.files, [&](const auto& file) {
      return read_whole_file(folder / file.first) == file.second;
    });
  }
  void tamper_with_weights(const std::function<void(const Request&, Reply&)>& change) {
    hub.tamper = [change](const Request& request, Reply& reply) {
      if (request.method == "GET" && request.file == weights) change(request, reply);
    };
  }

  std::filesystem::path snapshot() const { return repository / "snapshots" / hub.commit; }
  std::filesystem::path blob() const { return repository / "blobs" / hub.hash_of(weights); }
  std::filesystem::path partial() const { return blob().string() + ".incomplete"; }

  ScopedVariables variables;
  ScratchFolder scratch;
  MockHub hub;
  std::filesystem::path repository = scratch / "hub" / "models--acme--whisper";
  std::filesystem::path ref = repository / "refs" / "main";
  hub::HubSettings settings{
      .cache = scratch / "hub", .endpoint = hub.url(), .retry_pause = std::chrono::milliseconds(2)};
};

}  // namespace troupe::test
