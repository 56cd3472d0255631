#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "base/frames.hpp"

// A child for the pool's tests. It gives each question back, apart from a few words.
int main() {
  while (auto word = troupe::receive_frame(STDIN_FILENO)) {
    if (*word == "die") std::raise(SIGKILL);
    if (*word == "quit") return 7;
    if (*word == "hang") std::raise(SIGSTOP);
    if (*word == "babble") send(STDIN_FILENO, "\xFF\xFF\xFF\xFF", 4, 0);
    if (*word == "who") *word = std::to_string(getpid());
    if (*word == "is 100 open") *word = fcntl(100, F_GETFD) < 0 ? "no" : "yes";
    troupe::send_frame(STDIN_FILENO, *word);
  }
}
