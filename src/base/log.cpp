#include "base/log.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "base/error.hpp"
#include "base/text.hpp"

namespace gale::log {
namespace {

void write_line(std::string_view level, std::string_view message) {
  block(fmt::format("gale: {}{}\n", level, printable(message)));
}

}  // namespace

void info(std::string_view message) { write_line("", message); }
void warn(std::string_view message) { write_line("warning: ", message); }
void error(std::string_view message) { write_line("error: ", message); }

void current_error() {
  try {
    throw;
  } catch (const Errors& errors) {
    for (const std::string& line : errors.lines()) error(line);
  } catch (...) {
    error(gale::current_error());
  }
}

void block(std::string_view lines) {
  static_cast<void>(std::fwrite(lines.data(), 1, lines.size(), stderr));
}

}  // namespace gale::log
