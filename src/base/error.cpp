#include "base/error.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/log.hpp"

namespace gale {

Errors::Errors(std::vector<std::string> lines)
    : Error(fmt::to_string(fmt::join(lines, "\n"))),
      lines_(std::make_shared<std::vector<std::string>>(std::move(lines))) {}

void throw_errno(std::string_view what) {
  const std::error_code code(errno, std::generic_category());
  throw Error(fmt::format("{}: {}", what, code.message()));
}

std::string current_error() {
  try {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an exception that is no std::exception";
  }
}

void abort_on_bug(const char* invariant, std::source_location where) {
  log::error(fmt::format("bug in Gale at {}:{}: expected that {}", where.file_name(), where.line(),
                         invariant));
  std::abort();
}

}  // namespace gale
