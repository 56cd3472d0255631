#include "server/form_handler.hpp"

#include "config/units.hpp"

namespace troupe::server {

FormHandler::FormHandler(Call& call, const char* content, std::size_t largest)
    : service_(call.service),
      content_(content),
      largest_(std::min(largest, service_.config.max_upload)),
      form_(service_.config, {service_.uploads, call.caller.holder}),
      parser_(call.head.header("content-type"), form_),
      job_(call) {
  require_size(call.head.body_bytes.value_or(0));
}

void FormHandler::take(std::string_view bytes) {
  job_.require_wanted();
  require_size(received_ += bytes.size());
  parser_.take(bytes);
}

std::optional<Reply> FormHandler::next(const Wake& wake) {
  job_.require_wanted();
  if (!work_) start(wake);
  if (reply_.wait_for(Milliseconds()) != std::future_status::ready) return std::nullopt;
  return reply_.get();
}

void FormHandler::require_size(std::uint64_t bytes) const {
  if (bytes <= largest_) return;
  throw HttpError(413,
                  std::string("the ") + content_ + " is larger than " + config::size_text(largest_),
                  "file", "too_large");
}

void FormHandler::start(const Wake& wake) {
  parser_.finish();
  if (!form_.file) throw HttpError(400, "the form has no field \"file\"", "file");
  work_ = std::make_shared<Work>(work_for(form_));
  reply_ = work_->get_future();
  // If its caller leaves while it waits, the work goes, and its upload with it.
  service_.run_aside([waiting = std::weak_ptr(work_), wake] {
    if (const auto work = waiting.lock()) (*work)();
    wake();
  });
}

}  // namespace troupe::server
