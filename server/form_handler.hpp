#pragma once

#include "server/form.hpp"
#include "server/job.hpp"

namespace troupe::server {

/// For a route that takes a form with a file, and works out its reply away from the serving thread,
/// with no model.
class FormHandler : public Handler {
 public:
  /// `content` is what errors call the body, such as "transcript".
  FormHandler(Call& call, const char* content, std::size_t largest);

  void take(std::string_view bytes) final;
  std::optional<Reply> next(const Wake& wake) final;

 protected:
  using Work = std::packaged_task<Reply()>;

  /// Checks the form, which has a file. The work must own all that it needs.
  virtual Work work_for(Form& form) = 0;

 private:
  void require_size(std::uint64_t bytes) const;
  void start(const Wake& wake);

  Service& service_;
  const char* content_;
  std::size_t largest_;
  Form form_;
  MultipartParser parser_;
  std::uint64_t received_ = 0;
  std::shared_ptr<Work> work_;
  std::future<Reply> reply_;
  Job job_;
};

}  // namespace troupe::server
