// A workflow: a quick model spells each number, and a thorough one takes those that it cannot.
#include <array>
#include <iostream>
#include <troupe/runtime.hpp>

namespace {

using troupe::Payload;
using troupe::WorkflowStep;

/// It gives no data for a number that it does not know.
struct Speller : troupe::Model {
  explicit Speller(std::size_t known) : known(known) {}

  void run(troupe::Task& task) override {
    constexpr std::array words{"zero", "one", "two", "three", "four", "five"};
    const auto number = std::any_cast<std::size_t>(task.request().payload);
    if (number < known) task.emit(std::string(words.at(number)));
  }

  std::size_t known;
};

struct SpellerAdapter : troupe::Adapter {
  std::shared_ptr<troupe::Model> load(const troupe::Replica& replica) override {
    return std::make_shared<Speller>(replica.model == "quick" ? 3 : 6);
  }
};

/// Makes each digit a segment.
struct Digits : troupe::Segmenter {
  explicit Digits(std::string text) : text(std::move(text)) {}

  Cut cut() override {
    if (next == text.size()) return {};
    return {static_cast<std::size_t>(text[next++] - '0'), Then::cut_again};
  }
  std::vector<Payload> join(Payload word) override { return {std::move(word)}; }
  std::vector<Payload> finish() override { return {}; }

  std::string text;
  std::size_t next = 0;
};

WorkflowStep ask(const char* model, const Payload& digit) {
  return {.children = {{.kind = "spell", .model = model, .payload = digit}}};
}

WorkflowStep spell_digit(const Payload& digit) {
  WorkflowStep step = ask("quick", digit);
  step.then = [digit](std::vector<troupe::Reply> replies) {
    if (replies[0].data.empty()) return ask("thorough", digit);
    return WorkflowStep{.outputs = std::move(replies[0].data)};
  };
  return step;
}

struct DigitsAdapter : troupe::Adapter {
  troupe::Plan plan(troupe::Request& request) override {
    return {.segmenter = std::make_unique<Digits>(std::any_cast<std::string>(request.payload)),
            .workflow = spell_digit};
  }
};

void run_example() {
  troupe::Runtime runtime;
  runtime.add_adapter("spell", std::make_shared<SpellerAdapter>());
  runtime.add_adapter("digits", std::make_shared<DigitsAdapter>());

  const troupe::Reply reply =
      runtime.submit_for_reply({.kind = "digits", .payload = std::string("31415"), .id = "pi"})
          .get();
  if (reply.ending.error) throw troupe::Error(*reply.ending.error);
  for (const Payload& word : reply.data) std::cout << std::any_cast<std::string>(word) << ' ';
  std::cout << "from " << runtime.records({"pi"}).get().at(0).child_count << " children\n";
}

}  // namespace

int main() {
  try {
    run_example();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
