#include "support/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/error.hpp"
#include "support/expect.hpp"

namespace gale::test {

std::string built(std::string_view program) {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path().parent_path() /
         program;
}

Program::Program(std::vector<std::string> command) {
  auto [from_test, to_program] = make_pipe();
  input_ = std::move(to_program);
  const Fd output = Fd::open(files_.path("output"), O_WRONLY | O_CREAT | O_APPEND);
  const Fd errors = Fd::open(files_.path("errors"), O_WRONLY | O_CREAT | O_APPEND);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, from_test.get(), STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, errors.get(), STDERR_FILENO);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t every_signal;
  ::sigfillset(&every_signal);
  ::posix_spawnattr_setsigdefault(&attributes, &every_signal);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  std::vector<char*> argv(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) argv[i] = command[i].data();
  errno =
      ::posix_spawnp(&pid_, command.front().c_str(), &actions, &attributes, argv.data(), environ);
  if (errno != 0) throw_errno("cannot run " + command.front());
  ::posix_spawn_file_actions_destroy(&actions);
  ::posix_spawnattr_destroy(&attributes);
}

Program::~Program() {
  ::kill(-pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

void Program::write_input(std::string_view bytes) { write_all(input_.get(), bytes, "the program"); }

int Program::finish() {
  input_ = {};
  return wait();
}

int Program::wait() const {
  // The process stays a zombie, so that its id is still its group's when that is killed.
  siginfo_t exit{};
  ::waitid(P_PID, pid_, &exit, WEXITED | WNOWAIT);
  return exit.si_code == CLD_EXITED ? exit.si_status : -exit.si_status;
}

void Program::interrupt() const { ::kill(-pid_, SIGINT); }

std::vector<int> Program::workers(std::size_t count) const {
  std::vector<int> pids;
  const bool found = eventually([&] {
    pids.clear();
    std::istringstream words(errors());
    int pid = 0;
    for (std::string word; words >> word;) {
      if (word == "process" && words >> pid) pids.push_back(pid);
    }
    return pids.size() >= count;
  });
  if (!found) throw Error("too few workers started:\n" + errors());
  return pids;
}

bool is_alive(int pid) {
  std::string status;
  std::getline(std::ifstream("/proc/" + std::to_string(pid) + "/stat"), status);
  return !status.empty() && status[status.rfind(')') + 2] != 'Z';
}

}  // namespace gale::test
