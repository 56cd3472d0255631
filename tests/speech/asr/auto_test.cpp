#include <boost/test/unit_test.hpp>
#include <random>
#include <sstream>

#include "speech/asr/auto/earlier_language.hpp"
#include "speech/asr/auto/workflow.hpp"
#include "speech/asr/pieces.hpp"

namespace troupe::speech {
namespace {

constexpr float likely = -0.01F;
constexpr float unlikely = -1;

/// The words follow each other from `start`, and each lasts half a second.
PieceText said(const std::string& words, const std::string& language, float logprob,
               double start = 0) {
  PieceText text{.start = start, .end = start, .language = language, .avg_logprob = logprob};
  std::istringstream stream(words);
  for (std::string word; stream >> word; text.end += 0.5) {
    DecodedWord& decoded = text.words.emplace_back();
    decoded.word = {.text = ' ' + word, .start = text.end, .end = text.end + 0.5};
    decoded.tokens.emplace_back().logprob = logprob;
    decoded.language = language;
  }
  return text;
}

PieceText followed_by(PieceText text, const std::string& words, float logprob) {
  const PieceText rest = said(words, text.language, logprob, text.end);
  text.words.insert(text.words.end(), rest.words.begin(), rest.words.end());
  text.end = rest.end;
  return text;
}

/// Plays the runtime and both models for one piece.
struct Route {
  std::optional<PieceText> first;
  std::optional<PieceText> second;  ///< Without one, that model cannot be loaded.
  PieceTask task{.piece = {0, std::vector<float>(audio::samples_in(10))}};
  bool is_live = false;

  std::string asked;  ///< The models, in their order.
  std::vector<PieceTask> tasks;
  PieceTexts texts;

  std::string text() {
    const ModelPair pair{"1", {"de", "en"}, "2"};
    WorkflowStep step = make_auto_workflow(pair, is_live)(task);
    while (!step.children.empty()) step = answer(step);
    texts = std::any_cast<PieceTexts>(step.outputs.at(0));
    std::string whole;
    for (const PieceText& part : texts) whole += '[' + part.model + part.joined() + ']';
    return whole;
  }

  WorkflowStep answer(const WorkflowStep& step) {
    std::vector<Reply> replies;
    for (const Request& child : step.children) {
      asked += child.model;
      tasks.push_back(std::any_cast<PieceTask>(child.payload));
      const auto& heard = child.model == "1" ? first : second;
      if (!heard) return step.on_failure(0, Error(ErrorCode::model_unavailable, "no network"));
      replies.push_back({.data = {PieceTexts{*heard}}});
    }
    return step.then(std::move(replies));
  }
};

BOOST_AUTO_TEST_CASE(a_sure_text_needs_only_the_first_model) {
  Route route{said("good morning all", "en", likely)};
  BOOST_TEST(route.text() == "[1 good morning all]");
  BOOST_TEST(route.asked == "1");
}

BOOST_AUTO_TEST_CASE(only_the_doubtful_phrase_is_heard_again) {
  Route route{followed_by(said("good morning all.", "en", likely), "oh high oh", unlikely),
              said("おはよう ござい ます", "ja", -0.3F, 1.5)};
  BOOST_TEST(route.text() == "[1 good morning all.][2 おはよう ござい ます]");
  BOOST_TEST(route.tasks.at(1).piece.start == audio::samples_in(1.5));
  BOOST_TEST(std::ssize(route.tasks.at(1).piece.samples) == audio::samples_in(1.5));
}

BOOST_AUTO_TEST_CASE(doubt_alone_does_not_let_the_second_model_win) {
  const PieceText mumble = said("hard to hear", "en", -0.5F);
  PieceText unsure_of_language = said("很 难 听", "zh", -0.6F);
  unsure_of_language.doubtful_sound.emplace();
  for (const PieceText& second :
       {said("heart two here", "en", likely), said("很 难 听", "zh", -0.9F), unsure_of_language}) {
    Route route{mumble, second};
    BOOST_TEST(route.text() == "[1 hard to hear]");
    BOOST_TEST(route.asked == "12");
  }
}

BOOST_AUTO_TEST_CASE(a_doubt_that_reads_as_an_unexpected_language_is_heard_in_the_expected_one) {
  const PieceText astray = said("ich weiss nicht was das soll", "en", -0.5F);
  Route asked{astray, said("it was not what I saw", "en", -0.2F)};
  Route nearby = asked;
  Route unlikelier = asked;
  Route sure = asked;
  BOOST_TEST(Route(asked).text() == "[1 ich weiss nicht was das soll]");
  for (Route* route : {&asked, &unlikelier, &sure}) route->task.options.language = "en";
  nearby.task.neighbours = {"en"};
  unlikelier.second = said("it was not what I saw", "en", unlikely);
  sure.first = said("ich weiss nicht was das soll", "en", likely);
  BOOST_TEST(asked.text() == "[2 it was not what I saw]");
  BOOST_TEST(asked.tasks.at(1).languages_to_skip.empty());
  BOOST_TEST(nearby.text() == "[2 it was not what I saw]");
  BOOST_TEST(unlikelier.text() == "[1 ich weiss nicht was das soll]");
  BOOST_TEST((sure.text() == "[1 ich weiss nicht was das soll]" && sure.asked == "1"));
  nearby.second = said("it was not what I saw", "en", -0.6F);
  nearby.second->doubtful_sound.emplace();
  BOOST_TEST(nearby.text() == "[1 ich weiss nicht was das soll]");
  asked.task.is_draft = true;
  BOOST_TEST(asked.text() == "[1]");
}

BOOST_AUTO_TEST_CASE(a_sound_with_no_words_takes_only_a_likely_text) {
  const PieceText hole{.end = 1.5, .warnings = {{0, 1.5, "no text"}}};
  BOOST_TEST(Route(hole, said("thanks for watching", "en", -0.9F)).text() == "[1]");
  BOOST_TEST(Route(hole, said("is anybody there", "en", -0.2F)).text() == "[2 is anybody there]");
}

BOOST_AUTO_TEST_CASE(what_the_first_model_cannot_do_goes_straight_to_the_second) {
  const auto asked_with = [](const TranscriptionOptions& options) {
    Route route{said("oh high oh", "en", unlikely), said("おはよう", "ja", likely)};
    route.task.options = options;
    route.text();
    return route.asked;
  };
  BOOST_TEST(asked_with({.translate = true}) == "2");
  BOOST_TEST(asked_with({.prompt = "Dashwood"}) == "2");
  BOOST_TEST(asked_with({.language = "ja"}) == "2");
  BOOST_TEST(asked_with({.candidate_languages = {"ja", "zh"}}) == "2");
  BOOST_TEST(asked_with({.candidate_languages = {"en", "ja"}}) == "12");
  BOOST_TEST(asked_with({.language = "en"}) == "1");
}

BOOST_AUTO_TEST_CASE(after_a_foreign_language_the_second_model_goes_first) {
  Route foreign{.second = said("おはよう", "ja", likely)};
  foreign.task.earlier_language = "ja";
  BOOST_TEST(foreign.text() == "[2 おはよう]");
  BOOST_TEST(foreign.asked == "2");

  Route changed{said("guten Morgen allerseits", "de", likely), said("guten Morgen", "de", likely)};
  changed.task.earlier_language = "ja";
  BOOST_TEST(changed.text() == "[1 guten Morgen allerseits]");
}

BOOST_AUTO_TEST_CASE(a_draft_ends_before_its_first_doubt) {
  Route route{followed_by(said("good morning all.", "en", likely), "oh", -0.3F)};
  route.task.is_draft = true;
  BOOST_TEST(route.text() == "[1 good morning all.]");
  BOOST_TEST(route.asked == "1");
}

BOOST_AUTO_TEST_CASE(a_draft_that_cannot_be_foreign_keeps_its_doubts) {
  Route route{followed_by(said("good morning all.", "en", likely), "oh", -0.3F)};
  route.task.is_draft = true;
  route.task.options.language = "en";
  BOOST_TEST(route.text() == "[1 good morning all. oh]");
  BOOST_TEST(route.asked == "1");
}

BOOST_AUTO_TEST_CASE(without_the_second_model_a_doubt_is_never_passed_as_sound) {
  const PieceText text =
      followed_by(said("good morning all.", "en", likely), "oh high oh", unlikely);
  BOOST_CHECK_EXCEPTION(Route{text}.text(), Error, [](const Error& error) {
    return std::string(error.what()).ends_with("needs 2, which cannot be loaded: no network");
  });
  Route live{.first = text, .is_live = true};
  BOOST_TEST(live.text() == "[1 good morning all.][]");
  BOOST_TEST(live.texts.at(1).warnings.at(0).message.ends_with("no network"));
}

struct EndlessPieces final : Segmenter {
  Cut cut() override { return {PieceTask{}, Then::cut_again}; }
  std::vector<Payload> join(Payload /*output*/) override { return {}; }
  std::vector<Payload> finish() override { return {}; }
};

/// What each of 100 pieces is told, when pieces are joined at random times. Piece n is in language
/// n.
std::vector<std::string> earlier_languages(unsigned seed) {
  Plan plan{.segmenter = std::make_unique<EndlessPieces>()};
  tell_earlier_languages(plan);
  std::mt19937 random(seed);
  std::vector<std::string> told;
  int joined = 0;
  bool awaits_outputs = false;
  while (told.size() < 100) {
    const auto under_way = std::ssize(told) - joined;
    const bool may_cut = under_way == 0 || (!awaits_outputs && under_way < plan.most_segments);
    if (may_cut && (under_way == 0 || random() % 8 <= seed)) {
      const Segmenter::Cut cut = plan.segmenter->cut();
      told.push_back(std::any_cast<PieceTask>(cut.segment.value_or(Payload())).earlier_language);
      awaits_outputs = cut.then == Segmenter::Then::await_outputs;
    } else {
      plan.segmenter->join(PieceTexts{said("word", std::to_string(joined++), likely)});
    }
  }
  return told;
}

BOOST_AUTO_TEST_CASE(a_route_does_not_depend_on_when_pieces_finish) {
  const std::vector<std::string> told = earlier_languages(0);
  BOOST_TEST((told[0] + ',' + told[1] + ',' + told[2] + ',' + told[99]) == ",,1,67");
  for (unsigned seed = 1; seed < 8; ++seed) BOOST_TEST(earlier_languages(seed) == told);
}

}  // namespace
}  // namespace troupe::speech
