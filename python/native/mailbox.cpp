#include "python/native/mailbox.hpp"

#include <sys/eventfd.h>

#include <utility>

namespace troupe::python {

Mailbox::Mailbox() : event_(eventfd(0, EFD_CLOEXEC)) {
  if (!event_.is_open()) throw std::system_error(errno, std::generic_category(), "eventfd");
}

Mailbox& Mailbox::get() {
  static auto* const mailbox = new Mailbox;
  return *mailbox;
}

std::function<void()> Mailbox::ringer(Bell bell) {
  return [this, bell] { post([&] { mail_.rung.insert(bell); }); };
}

void Mailbox::notify(std::string notice) {
  post([&] {
    if (mail_.notices.size() < most_notices) mail_.notices.push_back(std::move(notice));
  });
}

Mailbox::Mail Mailbox::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(mail_, {});
}

void Mailbox::post(const std::function<void()>& add) {
  const std::scoped_lock lock(mutex_);
  add();
  eventfd_write(event_.get(), 1);
}

}  // namespace troupe::python
