#include "actors/children/process_pool.hpp"

#include <boost/test/unit_test.hpp>
#include <csignal>
#include <future>

#include "tests/support/errors.hpp"
#include "tests/support/whole_files.hpp"

namespace troupe::actors {
namespace {

using namespace std::chrono_literals;

ChildProgram echo() {
  static const std::string image = test::read_whole_file(UNRELIABLE_ECHO);
  return {"echo", image};
}

struct Patient {
  pid_t answering_process() { return std::stoi(pool.ask("who").bytes); }

  ProcessPool pool{echo(), {.processes = 2, .answer_time = 10min}};
};

/// A process whose status has not been collected still exists.
bool exists(pid_t process) { return kill(process, 0) == 0; }

BOOST_FIXTURE_TEST_CASE(each_of_many_callers_gets_its_own_answers, Patient) {
  std::vector<std::future<bool>> callers(6);
  for (char letter = 'a'; auto& caller : callers) {
    caller = std::async(std::launch::async, [this, own = letter++] {
      for (std::size_t size = 0; size < 600'000; size = 2 * size + 1) {
        const std::string question(size, own);
        if (size % 3 == 0 && pool.ask("die").failure.empty()) return false;
        if (pool.ask(question).bytes != question) return false;
      }
      return true;
    });
  }
  for (auto& caller : callers) BOOST_TEST(caller.get());
}

BOOST_FIXTURE_TEST_CASE(a_failure_is_told_with_its_cause, Patient) {
  BOOST_TEST(pool.ask("die").failure == "its process ended with a signal: Killed");
  BOOST_TEST(pool.ask("quit").failure == "its process ended with status 7");
  BOOST_TEST(!pool.ask("babble").failure.empty());
  BOOST_TEST(pool.ask("next").bytes == "next");
}

BOOST_FIXTURE_TEST_CASE(a_process_serves_until_it_is_killed_and_nobody_notices_that, Patient) {
  const pid_t first = answering_process();
  BOOST_TEST(answering_process() == first);
  kill(first, SIGKILL);
  BOOST_TEST(answering_process() != first);
  BOOST_TEST(!exists(first));
}

BOOST_AUTO_TEST_CASE(a_process_that_hangs_is_killed) {
  ProcessPool pool(echo(), {.answer_time = 50ms});
  BOOST_TEST(pool.ask("hang").failure == "its process gave no answer in 50 ms");
}

BOOST_FIXTURE_TEST_CASE(a_frozen_process_holds_up_only_its_own_question, Patient) {
  const pid_t frozen = answering_process();
  kill(frozen, SIGSTOP);
  std::promise<void> one_answered;
  std::once_flag once;
  const auto ask = [&] {
    const pid_t process = answering_process();
    std::call_once(once, [&] { one_answered.set_value(); });
    return process;
  };
  std::array callers{std::async(std::launch::async, ask), std::async(std::launch::async, ask)};
  one_answered.get_future().wait();
  kill(frozen, SIGCONT);
  BOOST_TEST((callers[0].get() == frozen) != (callers[1].get() == frozen));
}

BOOST_AUTO_TEST_CASE(no_process_outlives_its_pool) {
  pid_t process = 0;
  {
    Patient patient;
    process = patient.answering_process();
    kill(process, SIGSTOP);
  }
  BOOST_TEST(!exists(process));
}

BOOST_FIXTURE_TEST_CASE(a_child_has_none_of_the_hosts_descriptors, Patient) {
  const Descriptor inheritable(dup2(STDERR_FILENO, 100));
  BOOST_TEST(pool.ask("is 100 open").bytes == "no");
}

BOOST_FIXTURE_TEST_CASE(the_host_may_ignore_its_childrens_endings, Patient) {
  const auto before = std::signal(SIGCHLD, SIG_IGN);
  BOOST_TEST(!pool.ask("die").failure.empty());
  BOOST_TEST(pool.ask("next").bytes == "next");
  std::signal(SIGCHLD, before);
}

BOOST_AUTO_TEST_CASE(a_program_that_cannot_start_is_an_error) {
  ProcessPool pool({"junk", "no executable"}, {.answer_time = 10min});
  BOOST_TEST(test::is_unavailable({"cannot start junk", "format"}, [&] { pool.ask("hello"); }));
}

}  // namespace
}  // namespace troupe::actors
