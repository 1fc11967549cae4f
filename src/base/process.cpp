#include "base/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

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
  std::vector<std::string> entries;
  if (number >= 0) entries.push_back(fmt::format("{}={}", variable, number));
  for (char* const* entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

}  // namespace

// posix_spawn cannot tie a child's life to its parent's.
ChildProcess::ChildProcess(const Setup& setup) : leads_own_group_(setup.leads_own_group) {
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
    if (setup.leads_own_group) ::setpgid(0, 0);
    ::dup2(setup.input >= 0 ? setup.input : empty_input.get(), STDIN_FILENO);
    if (setup.output >= 0) ::dup2(setup.output, STDOUT_FILENO);
    if (setup.descriptor >= 0) ::fcntl(setup.descriptor, F_SETFD, 0);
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
  if (pid_ != 0) ::kill(leads_own_group_ ? -pid_ : pid_, SIGKILL);
}

ChildProcess::Exit ChildProcess::wait() {
  int status = 0;
  TEMP_FAILURE_RETRY(::waitpid(pid_, &status, 0));
  pid_ = 0;
  return WIFSIGNALED(status) ? Exit{.signal = WTERMSIG(status)}
                             : Exit{.status = WEXITSTATUS(status)};
}

std::string filter_through(const std::vector<std::string>& command, std::string_view input,
                           Duration time, std::size_t most_bytes) {
  // A file, not a pipe, so that the child need not read all of it before it writes.
  const Fd stored(::memfd_create("gale-input", MFD_CLOEXEC));
  write_all(stored.get(), input, "a child's input");
  ::lseek(stored.get(), 0, SEEK_SET);
  auto [from_child, to_parent] = make_pipe();
  ChildProcess child({.command = command,
                      .input = stored.get(),
                      .output = to_parent.get(),
                      .leads_own_group = true});
  to_parent = {};

  const TimePoint deadline = steady_now() + time;
  const std::string name = fmt::format("the output of '{}'", command.front());
  const auto output = read_all(from_child.get(), most_bytes, name, deadline);
  if (!output || !await_readable(child.exit_descriptor(), deadline)) {
    throw Error(
        fmt::format("'{}' did not finish within {}", command.front(), format_duration(time)));
  }
  const ChildProcess::Exit exit = child.wait();
  if (exit.status != 0 || exit.signal != 0)
    throw Error(fmt::format("'{}' {}", command.front(), describe_exit(exit.status, exit.signal)));
  return *output;
}

}  // namespace gale
