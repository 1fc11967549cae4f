#pragma once

#include <string_view>

/// Lines on standard error. Each is one write, so those of several threads and processes do not
/// mix, and control characters are escaped, so a message cannot forge a line.
namespace gale::log {

void info(std::string_view message);
void warn(std::string_view message);
void error(std::string_view message);
/// The exception being handled.
void current_error();
/// Whole lines that are already safe for a terminal.
void block(std::string_view lines);

}  // namespace gale::log
