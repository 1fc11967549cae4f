#pragma once

// Text for people about a run. Names and errors in it are safe for a terminal.

#include <string>

#include "model/totals.hpp"

namespace gale::model {

/// One line: where the job stands, and how fast it went since `before`, which was `period` ago.
std::string format_progress(const TopologySpec& topology, const Totals& totals,
                            const Totals& before, Duration period);

std::string format_summary(const TopologySpec& topology, const Totals& totals, Duration elapsed);

}  // namespace gale::model
