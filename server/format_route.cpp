#include <unistd.h>

#include <filesystem>

#include "config/units.hpp"
#include "server/job.hpp"
#include "server/routes.hpp"
#include "server/transcript_json.hpp"
#include "server/transcript_replies.hpp"
#include "text/utf8.hpp"

namespace troupe::server {
namespace {

/// An hour of speech, with its words and speakers, takes under 2 MiB.
constexpr std::size_t largest_transcript = std::size_t{48} << 20;

std::string content_of(Upload& upload) {
  const int descriptor = upload.descriptor();
  std::string content;
  std::string block(std::size_t{64} << 10, '\0');
  for (ssize_t size = 0; (size = read(descriptor, block.data(), block.size())) != 0;) {
    if (size < 0) throw HttpError(503, "the upload cannot be read back", nullptr, "no_room");
    content.append(block, 0, size);
  }
  return content;
}

Reply formatted(Upload& upload, const FormatOrder& order, const std::string& file_name) {
  const Transcript transcript = transcript_in(content_of(upload));
  if (!order.wants_rttm) return whole_reply(transcript, order.style);
  if (transcript.turns.empty() && !transcript.segments.empty())
    throw HttpError(400, "rttm needs a transcript with turns; ask for its speakers", "file");
  const std::string recording = text::valid_utf8(std::filesystem::path(file_name).stem().native());
  return {200, "text/plain; charset=utf-8", format_rttm(transcript, recording)};
}

/// Takes a transcript that the caller has corrected, and gives it back in another format.
class FormatHandler final : public Handler {
 public:
  explicit FormatHandler(Call& call)
      : service_(call.service),
        form_(service_.config, {service_.uploads, call.caller.holder}),
        parser_(call.head.header("content-type"), form_),
        job_(call) {
    require_size(call.head.body_bytes.value_or(0));
  }

  void take(std::string_view bytes) override {
    job_.require_wanted();
    require_size(received_ += bytes.size());
    parser_.take(bytes);
  }

  std::optional<Reply> next(const Wake& wake) override {
    job_.require_wanted();
    if (!task_) start(wake);
    if (reply_.wait_for(Milliseconds()) != std::future_status::ready) return std::nullopt;
    return reply_.get();
  }

 private:
  void require_size(std::uint64_t bytes) const {
    const std::size_t limit = std::min(largest_transcript, service_.config.max_upload);
    if (bytes <= limit) return;
    throw HttpError(413, "the transcript is larger than " + config::size_text(limit), "file",
                    "too_large");
  }

  void start(const Wake& wake) {
    parser_.finish();
    const FormatOrder order = read_format_order(form_.fields);
    if (!form_.file) throw HttpError(400, "the form has no field \"file\"", "file");
    task_ = std::make_shared<std::packaged_task<Reply()>>(
        [upload = std::move(form_.file), order, name = form_.file_name] {
          return formatted(*upload, order, name);
        });
    reply_ = task_->get_future();
    // If its caller leaves while it waits, the task goes, and its upload with it.
    service_.run_aside([waiting = std::weak_ptr(task_), wake] {
      if (const auto task = waiting.lock()) (*task)();
      wake();
    });
  }

  Service& service_;
  Form form_;
  MultipartParser parser_;
  std::uint64_t received_ = 0;
  std::shared_ptr<std::packaged_task<Reply()>> task_;
  std::future<Reply> reply_;
  Job job_;
};

}  // namespace

Handling format_transcript(Call& call) { return std::make_unique<FormatHandler>(call); }

}  // namespace troupe::server
