#pragma once

// A topology's description: all that nimbus knows of it.

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gale/config.hpp"
#include "gale/placement.hpp"
#include "gale/tuple.hpp"

namespace gale::model {

using placement::GroupingKind;

/// In the order of the enum, as JSON spells them.
inline constexpr std::array<std::string_view, 9> kGroupingNames = {
    "shuffle", "local-or-shuffle", "none",   "fields", "partial-key",
    "all",     "global",           "direct", "custom"};

struct Stream {
  std::string id;
  std::vector<Field> fields;

  std::optional<std::size_t> index_of(std::string_view field) const;
  std::vector<std::string> field_names() const;
};

struct Input {
  std::string component;
  std::string stream;
  GroupingKind grouping = GroupingKind::shuffle;
  std::vector<std::string> key;
  std::optional<double> rate;
};

enum class ComponentKind : std::uint8_t { spout, bolt };

struct Component {
  std::string id;
  ComponentKind kind = ComponentKind::bolt;
  int parallelism = 1;
  std::optional<double> load;
  Config config;
  std::vector<Stream> streams;
  std::vector<Input> inputs;
  std::vector<Field> expects;
  std::vector<std::string> files;
  bool bounded = false;
  bool has_finish = false;

  bool is_spout() const { return kind == ComponentKind::spout; }
  const Stream* find_stream(std::string_view stream) const;
  std::vector<std::string> stream_ids() const;
};

struct TopologySpec {
  std::string name;
  Config config;
  /// In id order once resolved, which is what an index into it means everywhere.
  std::vector<Component> components;

  /// Needs a resolved topology.
  std::optional<std::size_t> index_of(std::string_view component) const;
  std::vector<std::string> component_ids() const;
  Config config_of(const Component& component) const;
  bool bounded() const;
};

/// "spout 'lines'", "bolt 'split'".
std::string title_of(const Component& component);

/// "split (task 3)".
std::string task_title(std::string_view component, TaskId task);

}  // namespace gale::model
