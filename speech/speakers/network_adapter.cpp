#include "speech/speakers/network_adapter.hpp"

#include <algorithm>
#include <cmath>

#include "hub/files/fingerprint.hpp"
#include "speech/speakers/tasks.hpp"
#include "troupe/codec.hpp"

namespace troupe::speech {

// A change to any of these is a new version of the cluster's protocol.
TROUPE_FIELDS(SpeakerWindow, samples)
TROUPE_FIELDS(SpeakerActivity, log_probabilities)
TROUPE_FIELDS(VoiceClip, samples)
TROUPE_FIELDS(VoiceEmbedding, values)

namespace {

void require_samples(const std::vector<float>& samples, std::size_t least, std::size_t most) {
  if (samples.size() < least || samples.size() > most) {
    throw Error(ErrorCode::invalid_input, "the sound has " + std::to_string(samples.size()) +
                                              " samples, and this network takes " +
                                              std::to_string(least) + " to " +
                                              std::to_string(most));
  }
  if (!std::ranges::all_of(samples, [](float sample) { return std::isfinite(sample); }))
    throw Error(ErrorCode::invalid_input, "the sound has samples that are not numbers");
}

void require_valid_sound(const Payload& input) {
  if (const auto* window = std::any_cast<SpeakerWindow>(&input))
    return require_samples(window->samples, 0, SpeakerWindow::length);
  require_samples(std::any_cast<const VoiceClip&>(input).samples, VoiceClip::least_samples,
                  VoiceClip::most_samples);
}

template <class First, class Second>
std::string encode_either(const Payload& payload) {
  using Either = std::variant<First, Second>;
  const auto* first = std::any_cast<First>(&payload);
  return to_bytes(first != nullptr ? Either(*first)
                                   : Either(std::any_cast<const Second&>(payload)));
}

template <class First, class Second>
Payload decode_either(std::string_view bytes) {
  return std::visit([](auto held) { return Payload(std::move(held)); },
                    from_bytes<std::variant<First, Second>>(bytes));
}

class NetworkCodec final : public Codec {
 public:
  std::string encode_input(const Payload& input) const override {
    return encode_either<SpeakerWindow, VoiceClip>(input);
  }
  Payload decode_input(std::string_view bytes) const override {
    Payload input = decode_either<SpeakerWindow, VoiceClip>(bytes);
    require_valid_sound(input);
    return input;
  }
  std::string encode_output(const Payload& output) const override {
    return encode_either<SpeakerActivity, VoiceEmbedding>(output);
  }
  Payload decode_output(std::string_view bytes) const override {
    Payload output = decode_either<SpeakerActivity, VoiceEmbedding>(bytes);
    const auto* activity = std::any_cast<SpeakerActivity>(&output);
    bytes::require(activity == nullptr ||
                   activity->log_probabilities.size() ==
                       SpeakerActivity::frames * SpeakerActivity::classes.size());
    return output;
  }
};

class NetworkAdapter final : public Adapter {
 public:
  NetworkAdapter(SpeakerFamilies families, SpeakerNetworkOptions options)
      : families_(std::move(families)),
        options_(std::move(options)),
        choice_(choose_devices(options_.device, options_.on_devices)) {}

  Placement placement() const override { return choice_.placement(); }

  Plan plan(Request& request) override {
    const bool segments = request.model == segmentation_model;
    if (request.payload.type() != (segments ? typeid(SpeakerWindow) : typeid(VoiceClip))) {
      throw Error(ErrorCode::invalid_input,
                  request.model + (segments ? " takes only windows to find speakers in"
                                            : " takes only clips of one voice"));
    }
    require_valid_sound(request.payload);
    return {.way = Way::staged};
  }

  std::size_t memory_bytes(const Replica& replica) override {
    return family_of(replica.model).memory_bytes(open(replica.model), choice_.device_of(replica));
  }

  std::shared_ptr<Model> load(const Replica& replica) override {
    auto model = family_of(replica.model).load(open(replica.model), choice_.device_of(replica));
    choice_.tell_of_fallback(replica, options_.on_devices);
    return model;
  }

  std::shared_ptr<const Codec> codec() const override { return std::make_shared<NetworkCodec>(); }

  std::string fingerprint(const std::string& model) override {
    const std::filesystem::path path = open(model).path();
    return hub::fingerprint_files([&] { const hub::ModelFile file(path); });
  }

 private:
  const SpeakerFamily& family_of(const std::string& model) const {
    return model == segmentation_model ? families_.segmentation : families_.embedding;
  }

  hub::ModelFile open(const std::string& model) const {
    return hub::ModelFile(family_of(model).fetch(model, options_.on_download));
  }

  SpeakerFamilies families_;
  SpeakerNetworkOptions options_;
  DeviceChoice choice_;
};

}  // namespace

std::shared_ptr<Adapter> make_network_adapter(const SpeakerFamilies& families,
                                              SpeakerNetworkOptions options) {
  return std::make_shared<NetworkAdapter>(families, std::move(options));
}

}  // namespace troupe::speech
