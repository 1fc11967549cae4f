#pragma once

// All that a topology needs. Tests of single components add <gale/testing.hpp>.

#include "gale/components.hpp"
#include "gale/topology.hpp"
