#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/fd.hpp"
#include "gale/basics.hpp"

namespace gale {

/// A child process, which dies with this object and with the thread that started it, even if that
/// is killed. By default its standard input is empty, and its output and errors are ours.
class ChildProcess {
 public:
  struct Setup {
    /// The first word is looked up in PATH unless it has a slash.
    std::vector<std::string> command;
    /// If given, the child inherits this descriptor, and finds its number in `variable`.
    int descriptor = -1;
    std::string variable;
    /// A terminal sends Ctrl-C to the whole group, but the parent may want to lead the shutdown.
    bool ignores_interrupt = false;
    /// In place of an empty standard input, and of our standard output.
    int input = -1;
    int output = -1;
    /// Then `kill` also ends what the child has started.
    bool leads_own_group = false;
  };

  struct Exit {
    int status = 0;
    int signal = 0;  // that ended it, or 0
  };

  /// Throws `Error` if the program cannot be run.
  explicit ChildProcess(const Setup& setup);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  pid_t pid() const { return pid_; }
  /// Becomes readable when the child has ended.
  int exit_descriptor() const { return pidfd_.get(); }

  void kill() const;
  /// Call it once.
  Exit wait();

 private:
  pid_t pid_ = 0;  // 0 once waited for
  bool leads_own_group_;
  Fd pidfd_;
};

/// Runs a command with `input` as its standard input, and returns its standard output. Throws
/// `Error` unless it exits with status 0, within `time`, having printed at most `most_bytes`.
std::string filter_through(const std::vector<std::string>& command, std::string_view input,
                           Duration time, std::size_t most_bytes);

}  // namespace gale
