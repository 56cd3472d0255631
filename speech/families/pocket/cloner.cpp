#include "speech/families/pocket/cloner.hpp"

#include <algorithm>

#include "speech/families/pocket/voice_order.hpp"
#include "troupe/voice_recording.hpp"

namespace troupe::speech {

Cloner::Cloner(const layers::Loader& loader, const pocket::Shape& shape,
               pocket::LanguageModel& language_model, VoiceCache& cache)
    : shape_(shape), language_model_(language_model), cache_(cache), encoder_(loader, shape) {}

int Cloner::backbone_pages(const pocket::Shape& shape) {
  // The second more is for the pause at its end, and the mark at its start.
  return compute::pages_for((longest_recording_seconds + 1) * shape.sample_rate /
                            shape.samples_per_frame);
}

void Cloner::advance(const std::shared_ptr<SharedVoice>& voice,
                     const std::shared_ptr<const std::string>& order) {
  // Work that throws is dropped, since its state is then half updated.
  std::unique_ptr<Work> work = std::move(work_);
  if (work && work->voice == voice) work->order = order;
  std::shared_ptr<const std::string> bytes = work ? work->order.lock() : nullptr;
  if (!bytes) {
    bytes = order;
    work.reset();  // Its pages are needed for the next.
    work = std::make_unique<Work>(
        Work{voice, order, encoder_.open(), language_model_.open(backbone_pages(shape_))});
  }

  const VoiceOrder recording(*bytes);
  const int all_frames = recording.frames(shape_.samples_per_frame);
  const int frames = std::min(pocket::MimiEncoder::most_frames, all_frames - work->frames_done);
  const std::size_t frame_size = shape_.samples_per_frame;
  const auto samples = recording.samples(work->frames_done * frame_size, frames * frame_size);
  language_model_.listen(encoder_.encode(samples, work->encoder), work->backbone, work->prompt);
  work->frames_done += frames;
  if (work->frames_done == all_frames)
    return cache_.complete(*work->voice, std::move(work->prompt));
  work_ = std::move(work);
}

}  // namespace troupe::speech
