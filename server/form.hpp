#pragma once

#include <map>

#include "server/http/multipart.hpp"
#include "server/speaker_sample.hpp"
#include "troupe/server_config.hpp"

namespace troupe::server {

/// A form's values by name, without any "[]" at its end.
using Fields = std::map<std::string, std::vector<std::string>>;

/// Keeps the parts of a form, within the limits. "file" and "script" are its uploads.
class Form final : public MultipartParser::Sink {
 public:
  Form(const ServerConfig& config, UploadBudget budget)
      : config_(config), budget_(std::move(budget)) {}

  void begin_part(const std::string& name, const std::string& own_file_name) override;
  void add(std::string_view bytes) override;

  Fields fields;
  std::unique_ptr<Upload> file;
  std::string file_name;
  std::unique_ptr<Upload> script;
  std::vector<SpeakerSample> speaker_samples;

 private:
  const ServerConfig& config_;
  UploadBudget budget_;
  std::string name_;  // Of the part under way.
  int parts_ = 0;
  std::size_t field_bytes_ = 0;
  std::size_t keyword_bytes_ = 0;
};

}  // namespace troupe::server
