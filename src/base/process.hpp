#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/fd.hpp"

namespace gale {

/// A child process, which dies with this object and with the thread that started it, even if that
/// is killed. Its standard input is empty; its output and errors are ours.
class ChildProcess {
 public:
  struct Setup {
    /// The first word is looked up in PATH unless it has a slash.
    std::vector<std::string> command;
    /// The child inherits this descriptor, and finds its number in `variable`.
    int descriptor;
    std::string variable;
    /// A terminal sends Ctrl-C to the whole group, but the parent may want to lead the shutdown.
    bool ignores_interrupt = false;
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
  Fd pidfd_;
};

}  // namespace gale
