#include "server/transcription_order.hpp"
#include "tests/fuzz/fuzz.hpp"

// The input is lines: a field's name and its value in turn.
namespace troupe::fuzz {
namespace {

using namespace server;

void check_order(std::string_view lines, const UploadBudget& budget) {
  static const ServerConfig config{.max_field = 200, .max_fields = 20};
  Form form(config, budget);
  while (!lines.empty()) {
    form.begin_part(std::string(take_line(lines)), "");
    for (const std::string_view piece : pieces_of(take_line(lines), 50)) form.add(piece);
  }
  const auto [model, options, style, splits_channels, speakers] = read_order(form.fields);
  for (SpeakerSample& sample : form.speaker_samples)
    require(sample.finish() != nullptr, "a speaker's sample is kept");
  require(!speakers || (speakers->is_valid() && !splits_channels), "speakers can be told apart");
  require(model.size() <= config.max_field, "a field keeps to its limit");
  require(options.temperature >= 0 && options.temperature <= 1, "a temperature is in its range");
  require(options.language.empty() || options.language == "auto" ||
              !language_code(options.language).empty(),
          "a language is a known one");
  const bool is_subtitles =
      style.format == ResponseFormat::srt || style.format == ResponseFormat::vtt;
  require(!(style.stream && is_subtitles), "subtitles are not streamed");
}

}  // namespace

void try_input(std::string_view input) {
  const UploadBudget budget{std::make_shared<Allowance>(500, 1)};
  try {
    check_order(input, budget);
  } catch (const HttpError& error) {
    require(error.status != 400 || error.param != nullptr, "a wrong field is named");
  }
  require(budget.bytes->used() == 0, "an upload gives its room back");
}

}  // namespace troupe::fuzz
