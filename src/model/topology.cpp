#include "model/topology.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gale::model {
namespace {

template <class Item>
std::vector<std::string> names_in(const std::vector<Item>& items, std::string Item::* name) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Item& item : items) names.push_back(item.*name);
  return names;
}

}  // namespace

std::optional<std::size_t> Stream::index_of(std::string_view field) const {
  const auto found = std::ranges::find(fields, field, &Field::name);
  if (found == fields.end()) return std::nullopt;
  return found - fields.begin();
}

std::vector<std::string> Stream::field_names() const { return names_in(fields, &Field::name); }

const Stream* Component::find_stream(std::string_view stream) const {
  const auto found = std::ranges::find(streams, stream, &Stream::id);
  return found == streams.end() ? nullptr : &*found;
}

std::vector<std::string> Component::stream_ids() const { return names_in(streams, &Stream::id); }

std::optional<std::size_t> TopologySpec::index_of(std::string_view component) const {
  const auto found = std::ranges::lower_bound(components, component, {}, &Component::id);
  if (found == components.end() || found->id != component) return std::nullopt;
  return found - components.begin();
}

std::vector<std::string> TopologySpec::component_ids() const {
  return names_in(components, &Component::id);
}

Config TopologySpec::config_of(const Component& component) const {
  return Config(config).merge(component.config);
}

bool TopologySpec::bounded() const {
  return std::ranges::all_of(components, [](const Component& component) {
    return component.bounded || !component.is_spout();
  });
}

std::string title_of(const Component& component) {
  return fmt::format("{} '{}'", component.is_spout() ? "spout" : "bolt", component.id);
}

std::string task_title(std::string_view component, TaskId task) {
  return fmt::format("{} (task {})", component, task);
}

}  // namespace gale::model
