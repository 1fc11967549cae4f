#include "scheduler/blacklist.hpp"

#include <algorithm>

#include "scheduler/cluster.hpp"

namespace gale::scheduler {
namespace {

Duration seconds(double count) {
  return std::chrono::round<Duration>(std::chrono::duration<double>(count));
}

}  // namespace

std::vector<std::string> Blacklist::apply(Snapshot& snapshot, TimePoint now) {
  observe(snapshot, now);
  const Duration window = seconds(options_.blacklist_window_secs);
  std::vector<std::string> newly_listed;
  for (auto& [id, record] : records_) {
    if (record.listed_until && now >= *record.listed_until) record.listed_until.reset();
    while (!record.strikes.empty() && now - record.strikes.front() >= window)
      record.strikes.pop_front();
    if (!record.listed_until && std::ssize(record.strikes) >= options_.blacklist_strikes) {
      record.listed_until = now + seconds(options_.blacklist_secs);
      newly_listed.push_back(id);
    }
    std::erase_if(record.ports, [&](const auto& port) { return now - port.second >= window; });
  }
  // One that has been away for a whole window was retired, and may come back with a clean record.
  std::erase_if(records_, [&](const auto& entry) { return now - entry.second.last_seen > window; });

  for (const Supervisor& supervisor : snapshot.supervisors) {
    if (records_.at(supervisor.id).listed_until) snapshot.blacklist.insert(supervisor.host);
  }
  if (!snapshot.blacklist.empty()) release_for_shortage(snapshot);
  return newly_listed;
}

void Blacklist::observe(const Snapshot& snapshot, TimePoint now) {
  std::set<std::string_view> present;
  for (const Supervisor& supervisor : snapshot.supervisors) {
    present.insert(supervisor.id);
    Record& record = records_[supervisor.id];
    record.last_seen = now;
    for (const int port : supervisor.ports) record.ports[port] = now;
    if (options_.strike_for_missing_port && record.ports.size() > supervisor.ports.size())
      strike(record, now);
  }
  for (auto& [id, record] : records_) {
    if (!present.contains(id)) strike(record, now);
  }
}

void Blacklist::on_failed_delivery(const std::string& supervisor, TimePoint now) {
  const auto record = records_.find(supervisor);
  if (options_.strike_for_failed_delivery && record != records_.end()) strike(record->second, now);
}

// Rounds follow events, so there may be many in what for Storm is one.
void Blacklist::strike(Record& record, TimePoint now) const {
  if (record.strikes.empty() ||
      now - record.strikes.back() >= seconds(options_.round_period_secs)) {
    record.strikes.push_back(now);
  }
}

void Blacklist::release_for_shortage(Snapshot& snapshot) {
  const std::set<std::string> listed = std::exchange(snapshot.blacklist, {});
  const Cluster cluster(snapshot);
  std::int64_t shortage = 0;
  for (const Shape& shape : cluster.shapes()) {
    shortage += std::max<std::int64_t>(0, shape.wanted_workers() - std::ssize(cluster.held(shape)));
  }
  for (const Cluster::Node& node : cluster.nodes()) {
    if (!listed.contains(node.spec->host)) shortage -= std::ssize(node.available);
  }

  for (const Cluster::Host& host : cluster.hosts()) {
    if (!listed.contains(host.name)) continue;
    if (shortage <= 0) {
      snapshot.blacklist.insert(host.name);
      continue;
    }
    for (const std::size_t node : host.nodes) {
      shortage -= std::ssize(cluster.nodes()[node].available);
      snapshot.greylist.insert(cluster.nodes()[node].id());
    }
  }
}

}  // namespace gale::scheduler
