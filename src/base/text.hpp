#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gale/basics.hpp"

namespace gale {

/// `text` with its control characters escaped, safe for a terminal or a log line.
std::string printable(std::string_view text);

/// At most `limit` bytes of `text`, with "..." where it was cut.
std::string abridged(std::string_view text, std::size_t limit);

/// The number of single-character edits between two names, ignoring ASCII case.
std::size_t edit_distance(std::string_view from, std::string_view to);

/// Ends a message about an unknown name: "did you mean 'x'?", or else the names that exist.
std::string suggestion(std::string_view unknown, std::span<const std::string> known);

/// "exited with status 3" or, if `signal` is not 0, "was killed by signal 9 (Killed)".
std::string describe_exit(int status, int signal);

/// "1 worker", "2 workers".
std::string counted(std::size_t count, std::string_view noun);

using Table = std::vector<std::vector<std::string>>;
/// Indented lines. The first column is set left and the others right.
std::string format_table(const Table& rows);

std::string format_count(std::uint64_t count);   // 1,234,567
std::string format_bytes(std::uint64_t bytes);   // 1.2 MiB
std::string format_duration(Duration duration);  // 250 ms, 1.5 s

}  // namespace gale
