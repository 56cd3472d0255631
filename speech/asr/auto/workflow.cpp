#include "speech/asr/auto/workflow.hpp"

#include <utility>

#include "base/ascii.hpp"
#include "speech/asr/auto/doubts.hpp"
#include "speech/asr/parts.hpp"

namespace troupe::speech {
namespace {

/// The languages that the options allow. Empty allows any.
std::vector<std::string> languages_asked(const TranscriptionOptions& options) {
  return options.language.empty() ? options.candidate_languages : std::vector{options.language};
}

Request child(const std::string& model, PieceTask task) {
  return {.kind = transcription_kind, .model = model, .payload = std::move(task)};
}

PieceTexts texts_of(Reply& reply, const std::string& model) {
  auto texts = std::any_cast<PieceTexts>(std::move(reply.data.at(0)));
  for (PieceText& text : texts) text.model = model;
  return texts;
}

WorkflowStep result(PieceTexts texts) { return {.outputs = {std::move(texts)}}; }

/// One piece's way through the two models. Each step's functions share it.
class Hearing : public std::enable_shared_from_this<Hearing> {
 public:
  Hearing(const ModelPair& pair, bool is_live, PieceTask task)
      : pair_(pair), is_live_(is_live), task_(std::move(task)) {}

  WorkflowStep start() {
    if (pair_.needed_for(task_.options) == pair_.second)
      return ask(pair_.second, [](PieceTexts texts) { return result(std::move(texts)); });
    const auto& around =
        task_.neighbours.empty() ? std::vector{task_.earlier_language} : task_.neighbours;
    const auto is_foreign = [this](const std::string& code) { return this->is_foreign(code); };
    if (!std::ranges::all_of(around, is_foreign)) return ask_first();
    return ask(pair_.second, [self = shared_from_this()](PieceTexts texts) {
      return self->is_surely_foreign(texts) ? result(std::move(texts)) : self->ask_first();
    });
  }

 private:
  bool is_foreign(const std::string& language) const {
    return !language.empty() && !pair_.first_knows(language);
  }

  /// Those that the caller allows, or else those spoken nearby.
  std::vector<std::string> expected_languages() const {
    const auto asked = languages_asked(task_.options);
    return asked.empty() ? task_.neighbours : asked;
  }

  bool is_astray(const PieceText& text) const {
    return speech::is_astray(text, expected_languages(), pair_.first_languages);
  }

  bool is_surely_foreign(const PieceTexts& texts) const {
    bool has_words = false;
    for (const PieceText& text : texts) {
      for (const DecodedWord& decoded : text.words) {
        if (text.doubtful_sound || !is_foreign(decoded.language)) return false;
        has_words = true;
      }
    }
    return has_words;
  }

  WorkflowStep ask(const std::string& model, std::function<WorkflowStep(PieceTexts)> then) const {
    return {.children = {child(model, task_)},
            .then = [&model, then = std::move(then)](std::vector<Reply> replies) {
              return then(texts_of(replies.front(), model));
            }};
  }

  WorkflowStep ask_first() {
    return ask(pair_.first, std::bind_front(&Hearing::ask_about_doubts, shared_from_this()));
  }

  WorkflowStep ask_about_doubts(PieceTexts texts) {
    const auto asked = languages_asked(task_.options);
    const bool may_be_foreign =
        asked.empty() || std::ranges::any_of(asked, std::bind_front(&Hearing::is_foreign, this));
    if (task_.is_draft) {
      for (PieceText& text : texts) {
        if (may_be_foreign ||
            std::ranges::any_of(doubts_in(text), std::bind_front(&Hearing::is_astray, this)))
          keep_sure_opening(text);
      }
      return result(std::move(texts));
    }
    WorkflowStep step;
    for (PieceText& text : texts) {
      PieceTexts doubts = doubts_in(text);
      if (!may_be_foreign)
        std::erase_if(doubts, [&](const PieceText& doubt) {
          return !doubt.words.empty() && !is_astray(doubt);
        });
      for (const PieceText& doubt : doubts) {
        PieceTask task{sound_of(doubt, task_.piece), task_.options, false, task_.neighbours};
        if (!doubt.words.empty() && !is_astray(doubt))
          task.languages_to_skip = pair_.first_languages;
        step.children.push_back(child(pair_.second, std::move(task)));
      }
      heard_.push_back({std::move(text), std::move(doubts)});
    }
    if (step.children.empty()) return settle_doubts({});
    step.then = std::bind_front(&Hearing::settle_doubts, shared_from_this());
    step.on_failure = [self = shared_from_this()](std::size_t /*child*/, const Error& error) {
      return self->do_without_second(error);
    };
    return step;
  }

  WorkflowStep settle_doubts(std::vector<Reply> replies) {
    return patch_doubts([this, reply = replies.begin()](const PieceText& doubt) mutable {
      PieceTexts patches = texts_of(*reply++, pair_.second);
      std::erase_if(patches, [&](const PieceText& patch) {
        return !settles(patch, doubt, pair_.first_languages) &&
               !(is_astray(doubt) && sets_right(patch, doubt, expected_languages()));
      });
      return patches;
    });
  }

  WorkflowStep do_without_second(const Error& error) {
    if (error.code() != ErrorCode::model_unavailable) throw Error(error);
    return patch_doubts([&](const PieceText& doubt) -> PieceTexts {
      const std::string message = sound_between(doubt.start, doubt.end) +
                                  " is in doubt, and needs " + pair_.second +
                                  ", which cannot be loaded: " + error.what();
      if (!is_live_) throw Error(error.code(), message);
      return {{.start = doubt.start,
               .end = doubt.end,
               .overlaps_next = doubt.overlaps_next,
               .warnings = {{doubt.start, doubt.end, message}}}};
    });
  }

  WorkflowStep patch_doubts(const std::function<PieceTexts(const PieceText&)>& patches_for) {
    PieceTexts texts;
    for (auto& [text, doubts] : heard_) {
      PieceTexts patches;
      for (const PieceText& doubt : doubts)
        std::ranges::move(patches_for(doubt), std::back_inserter(patches));
      std::ranges::move(patched(std::move(text), std::move(patches)), std::back_inserter(texts));
    }
    return result(std::move(texts));
  }

  struct Heard {
    PieceText text;
    PieceTexts doubts;
  };

  const ModelPair& pair_;
  bool is_live_;
  PieceTask task_;
  std::vector<Heard> heard_;  // By the first model.
};

}  // namespace

const std::string& ModelPair::needed_for(const TranscriptionOptions& options) const {
  const auto asked = languages_asked(options);
  const bool knows_one =
      asked.empty() || std::ranges::any_of(asked, std::bind_front(&ModelPair::first_knows, this));
  return knows_one && !options.translate && base::trimmed(options.prompt).empty() ? first : second;
}

Workflow make_auto_workflow(const ModelPair& pair, bool is_live) {
  return [&pair, is_live](Payload segment) {
    return std::make_shared<Hearing>(pair, is_live, std::any_cast<PieceTask>(std::move(segment)))
        ->start();
  };
}

}  // namespace troupe::speech
