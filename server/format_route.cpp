#include <unistd.h>

#include <filesystem>

#include "server/form_handler.hpp"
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
class FormatHandler final : public FormHandler {
 public:
  explicit FormatHandler(Call& call) : FormHandler(call, "transcript", largest_transcript) {}

 private:
  Work work_for(Form& form) override {
    const FormatOrder order = read_format_order(form.fields);
    return Work([upload = std::move(form.file), order, name = form.file_name] {
      return formatted(*upload, order, name);
    });
  }
};

}  // namespace

Handling format_transcript(Call& call) { return std::make_unique<FormatHandler>(call); }

}  // namespace troupe::server
