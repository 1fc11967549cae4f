#pragma once

// Text for people about a run. Names and errors in it are safe for a terminal.

#include <string>

#include "model/assignment.hpp"
#include "model/totals.hpp"

namespace gale::model {

/// A line for each worker, with its executors, and under it a line for each of its components.
std::string format_placement(const TopologySpec& topology, const Assignment& assignment);

/// One line: where the job stands, and how fast it went since `before`, which was `period` ago.
std::string format_progress(const TopologySpec& topology, const Totals& totals,
                            const Totals& before, Duration period);

std::string format_summary(const TopologySpec& topology, const Totals& totals, Duration elapsed);

}  // namespace gale::model
