#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/fd.hpp"
#include "support/temp_dir.hpp"

namespace gale::test {

/// The path of a program of this build: "bin/gale", "tests/bin/scenarios".
std::string built(std::string_view program);

/// A real process in a group of its own, as a shell would start it. Its input is a pipe.
class Program {
 public:
  explicit Program(std::vector<std::string> command);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  /// Kills the group.
  ~Program();

  int pid() const { return pid_; }
  void write_input(std::string_view bytes);
  /// Closes the input first. Returns the exit status, or minus the signal.
  int finish();
  /// Leaves the input open.
  int wait() const;
  /// What a terminal does on Ctrl-C.
  void interrupt() const;

  std::string output() const { return files_.read("output"); }
  std::string errors() const { return files_.read("errors"); }

  /// The process ids of `gale run`'s workers, in the order of their starts, once there are `count`.
  std::vector<int> workers(std::size_t count) const;

 private:
  TempDir files_;
  Fd input_;
  int pid_ = 0;
};

/// False for a zombie too.
bool is_alive(int pid);

}  // namespace gale::test
