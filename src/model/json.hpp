#pragma once

#include <string>
#include <string_view>

#include "model/messages.hpp"

namespace gale::model {

inline constexpr int kMaxJsonDepth = 100;

/// For `Description`, `Submission`, `AssignmentRecord`, `ToWorker` and `FromWorker`. Each carries
/// the protocol version. Strings that are not UTF-8, such as some paths, come back unchanged.
template <class T>
std::string to_json(const T& message);

/// Throws `Error` for malformed text or another protocol version.
template <class T>
T from_json(std::string_view text);

/// Throws `Error`, with the line and column.
Value parse_value(std::string_view text);

/// Reads `text` as JSON, or else as a string, like Storm's `-c key=value`.
Value value_from_argument(std::string_view text);

/// Where `actual` first differs from `expected`; empty if nowhere.
std::string difference(const TopologySpec& expected, const TopologySpec& actual);

}  // namespace gale::model
