#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gale/basics.hpp"
#include "gale/config.hpp"

namespace gale::model {

/// The keys that builders set.
namespace key {
inline constexpr const char* kWorkers = "topology.workers";
inline constexpr const char* kTasks = "topology.tasks";
inline constexpr const char* kMaxSpoutPending = "topology.max.spout.pending";
inline constexpr const char* kTickPeriod = "topology.tick.tuple.freq.secs";
}  // namespace key

/// The settings that the engine obeys, for a topology or for one component.
struct Settings {
  std::int64_t workers = 1;
  std::optional<std::int64_t> tasks;
  std::optional<std::int64_t> max_task_parallelism;
  std::optional<std::int64_t> ackers;
  std::int64_t max_spout_pending = 0;  // no limit
  Duration message_timeout = std::chrono::seconds(30);
  bool timeouts_enabled = true;
  std::optional<Duration> tick_period;
  bool even_shuffle = false;
  bool debug = false;
  std::int64_t ledger_max_bytes = std::int64_t{32} << 20;
  std::int64_t loop_max_bytes = std::int64_t{64} << 20;
  std::int64_t retry_limit = 10;
  Duration retry_delay = std::chrono::milliseconds(10);
  Duration link_timeout = std::chrono::seconds(6);
  Duration nap = std::chrono::microseconds(500);
  Duration scheduler_timeout = std::chrono::seconds(10);

  bool tracking() const { return ackers != 0; }
};

/// Needs a config with no `config_mistakes`.
Settings settings_of(const Config& config);

enum class Scope : std::uint8_t { topology, component };

/// Known keys with a wrong type, range or scope, and keys that look like misspellings of them.
std::vector<std::string> config_mistakes(const Config& config, Scope scope);

std::vector<std::string> known_keys();

}  // namespace gale::model
