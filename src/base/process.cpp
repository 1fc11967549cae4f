#include "base/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "base/error.hpp"

namespace gale {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::string& variable, int number) {
  std::vector<std::string> entries = {fmt::format("{}={}", variable, number)};
  for (char* const* entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

}  // namespace

// posix_spawn cannot tie a child's life to its parent's.
ChildProcess::ChildProcess(const Setup& setup) {
  std::vector<std::string> command = setup.command;
  std::vector<std::string> environment = environment_with(setup.variable, setup.descriptor);
  const std::vector<char*> argv = pointers_to(command);
  const std::vector<char*> envp = pointers_to(environment);
  const Fd empty_input = Fd::open("/dev/null", O_RDONLY);
  auto [errors_in, errors_out] = make_pipe();
  const pid_t parent = ::getpid();

  pid_ = ::fork();
  if (pid_ < 0) throw_errno(fmt::format("cannot start '{}'", command.front()));
  if (pid_ == 0) {  // only calls that are safe after a fork
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != parent) ::_exit(1);
    if (setup.ignores_interrupt) static_cast<void>(::signal(SIGINT, SIG_IGN));
    ::dup2(empty_input.get(), STDIN_FILENO);
    ::fcntl(setup.descriptor, F_SETFD, 0);
    ::execvpe(argv.front(), argv.data(), envp.data());
    const int cause = errno;
    ::_exit(::write(errors_out.get(), &cause, sizeof cause) < 0 ? 126 : 127);
  }

  errors_out = {};
  int cause = 0;
  if (TEMP_FAILURE_RETRY(::read(errors_in.get(), &cause, sizeof cause)) <= 0) {
    pidfd_ = Fd(static_cast<int>(::syscall(SYS_pidfd_open, pid_, 0)));
    if (pidfd_) return;
    cause = errno;
    kill();
  }
  wait();
  errno = cause;
  throw_errno(fmt::format("cannot run '{}'", command.front()));
}

ChildProcess::~ChildProcess() {
  if (pid_ == 0) return;
  kill();
  wait();
}

void ChildProcess::kill() const {
  if (pid_ != 0) ::kill(pid_, SIGKILL);
}

ChildProcess::Exit ChildProcess::wait() {
  int status = 0;
  TEMP_FAILURE_RETRY(::waitpid(pid_, &status, 0));
  pid_ = 0;
  return WIFSIGNALED(status) ? Exit{.signal = WTERMSIG(status)}
                             : Exit{.status = WEXITSTATUS(status)};
}

}  // namespace gale
