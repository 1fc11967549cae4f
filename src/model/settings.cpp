#include "model/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <variant>

#include "base/clock.hpp"
#include "base/text.hpp"

namespace gale::model {
namespace {

struct Key {
  using Member = std::variant<bool Settings::*, std::int64_t Settings::*,
                              std::optional<std::int64_t> Settings::*, Duration Settings::*,
                              std::optional<Duration> Settings::*>;

  const char* name;
  Member member;
  Scope narrowest;
  double least = 0;  // durations are in seconds
  double most = 0;
};

constexpr double kYear = 365 * 24 * 3600;

constexpr std::array<Key, 17> kKeys = {{
    {key::kWorkers, &Settings::workers, Scope::topology, 1, 1000},
    {key::kTasks, &Settings::tasks, Scope::component, 1, 1e9},
    {"topology.max.task.parallelism", &Settings::max_task_parallelism, Scope::component, 1, 1e9},
    {"topology.acker.executors", &Settings::ackers, Scope::topology, 0, 1e9},
    {key::kMaxSpoutPending, &Settings::max_spout_pending, Scope::component, 0, 0x7fffffff},
    {"topology.message.timeout.secs", &Settings::message_timeout, Scope::component, 0.01, kYear},
    {"topology.enable.message.timeouts", &Settings::timeouts_enabled, Scope::component},
    {key::kTickPeriod, &Settings::tick_period, Scope::component, 0.001, kYear},
    {"topology.disable.loadaware.messaging", &Settings::even_shuffle, Scope::topology},
    {"topology.debug", &Settings::debug, Scope::component},
    {"gale.ledger.max.bytes", &Settings::ledger_max_bytes, Scope::component, 1024, 128 << 20},
    {"gale.loop.max.bytes", &Settings::loop_max_bytes, Scope::topology, 1 << 20, 1e12},
    {"gale.retry.limit", &Settings::retry_limit, Scope::component, 1, 1e9},
    {"gale.retry.delay.secs", &Settings::retry_delay, Scope::component, 0, 3600},
    {"gale.link.timeout.secs", &Settings::link_timeout, Scope::topology, 0.1, kYear},
    {"gale.nap.secs", &Settings::nap, Scope::topology, 0.00001, 0.1},
    {"gale.scheduler.timeout.secs", &Settings::scheduler_timeout, Scope::topology, 0.01, 3600},
}};

template <class Number>
Number number_in_range(const Config& config, const Key& key) {
  const auto number = config.get<Number>(key.name);
  const auto level = static_cast<double>(number);
  if (level >= key.least && level <= key.most) return number;
  throw Error(fmt::format("the setting '{}' must be from {} to {}, not {}", key.name, key.least,
                          key.most, number));
}

void read(const Config& config, const Key& key, Settings& settings) {
  const auto assign = [&]<class T>(T Settings::* member) {
    if constexpr (std::same_as<T, bool>) {
      settings.*member = config.get<bool>(key.name);
    } else if constexpr (std::is_assignable_v<T&, Duration>) {
      settings.*member = from_seconds(number_in_range<double>(config, key));
    } else {
      settings.*member = number_in_range<std::int64_t>(config, key);
    }
  };
  if (config.contains(key.name)) std::visit(assign, key.member);
}

// Other keys are the user's own, or Storm's that mean nothing here, and are kept.
std::optional<std::string> misspelling(const std::string& name) {
  const auto resembles = [&](const Key& key) { return edit_distance(name, key.name) <= 2; };
  if (!name.starts_with("gale.") && std::ranges::none_of(kKeys, resembles)) return std::nullopt;
  return fmt::format("there is no setting '{}'; {}", name, suggestion(name, known_keys()));
}

}  // namespace

Settings settings_of(const Config& config) {
  Settings settings;
  for (const Key& key : kKeys) read(config, key, settings);
  return settings;
}

std::vector<std::string> config_mistakes(const Config& config, Scope scope) {
  std::vector<std::string> mistakes;
  for (const auto& [name, value] : config.entries()) {
    const auto* key = std::ranges::find(kKeys, name, &Key::name);
    if (key == kKeys.end()) {
      if (auto mistake = misspelling(name)) mistakes.push_back(*std::move(mistake));
    } else if (scope > key->narrowest) {
      mistakes.push_back(fmt::format("the setting '{}' is for the whole topology", name));
    } else {
      try {
        Settings unused;
        read(config, *key, unused);
      } catch (const Error& error) {
        mistakes.emplace_back(error.what());
      }
    }
  }
  return mistakes;
}

std::vector<std::string> known_keys() {
  std::vector<std::string> names;
  names.reserve(kKeys.size());
  for (const Key& key : kKeys) names.emplace_back(key.name);
  return names;
}

}  // namespace gale::model
