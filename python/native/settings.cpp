#include "python/native/settings.hpp"

#include "config/schema.hpp"
#include "hub/download_log.hpp"
#include "python/native/mailbox.hpp"
#include "speech/device_news.hpp"

namespace troupe::python {
namespace {

constexpr config::Choices<const char*> keys_of_arguments{
    {"model", "whisper.model"},         {"voice", "piper.voice"},
    {"device", "whisper.device"},       {"precision", "whisper.precision"},
    {"padding", "whisper.padding"},     {"threads", "whisper.threads"},
    {"vad_model", "whisper.vad_model"}, {"speaker_model", "speakers.model"},
    {"max_batch", "max_batch"},         {"lexicon", "piper.lexicon"}};

}  // namespace

Config config_of(const std::optional<std::filesystem::path>& file, const nb::dict& arguments) {
  Config config = file ? read_config(*file) : Config();
  const std::vector<config::Setting> settings = config::settings_of(config);
  for (const auto& [name, key] : keys_of_arguments) {
    const auto text = field_of<std::optional<std::string>>(arguments, name);
    const config::Setting& setting = *std::ranges::find(settings, key, &config::Setting::key);
    if (text && !setting.set(*text))
      throw Error(ErrorCode::invalid_input, std::string(name) + " must be " + setting.allowed);
  }
  if (config.voice.empty()) config.voice = default_voice;
  config.whisper.on_download =
      hub::log_downloads([](std::string line) { Mailbox::get().notify(std::move(line)); });
  config.whisper.on_devices = [](const std::vector<DeviceReport>& tried) {
    for (std::string& line : speech::device_news(tried, false))
      Mailbox::get().notify(std::move(line));
  };
  config.runtime.on_device_lost = [](const std::string& device, const std::string& reason) {
    Mailbox::get().notify(device + " is retired: " + reason);
  };
  return config;
}

}  // namespace troupe::python
