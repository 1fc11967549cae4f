#pragma once

#include <memory>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "gale/basics.hpp"

namespace gale {

/// Several errors that were found together. `what` has one on each line.
class Errors : public Error {
 public:
  explicit Errors(std::vector<std::string> lines);

  const std::vector<std::string>& lines() const { return *lines_; }

 private:
  std::shared_ptr<const std::vector<std::string>> lines_;  // copying an exception must not throw
};

/// Throws `Error` with "`what`: the reason that errno gives".
[[noreturn]] void throw_errno(std::string_view what);

/// The message of the exception being handled, whatever its type.
std::string current_error();

[[noreturn]] void abort_on_bug(const char* invariant, std::source_location where);

/// Aborts unless an invariant holds, in release builds too. For bugs, never for bad input.
inline void check(bool holds, const char* invariant,
                  std::source_location where = std::source_location::current()) {
  if (!holds) abort_on_bug(invariant, where);
}

}  // namespace gale
