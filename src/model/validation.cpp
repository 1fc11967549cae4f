#include "model/validation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/graph.hpp"
#include "model/settings.hpp"
#include "model/tasks.hpp"

namespace gale::model {
namespace {

constexpr std::size_t kMaxNameBytes = 200;

std::optional<std::string> name_fault(std::string_view name) {
  if (name.empty()) return "is empty";
  if (name.size() > kMaxNameBytes) return fmt::format("is longer than {} bytes", kMaxNameBytes);
  if (printable(name) != name) return "contains a control character";
  return std::nullopt;
}

std::optional<std::string> id_fault(std::string_view id) {
  if (id.starts_with("__")) return "starts with '__', which is reserved";
  return name_fault(id);
}

bool is_number(Type type) { return type == Type::integer || type == Type::real; }

bool is_hint(std::optional<double> hint) { return !hint || (std::isfinite(*hint) && *hint >= 0); }

class Validator {
 public:
  explicit Validator(const TopologySpec& topology) : topology_(topology) {}

  std::vector<std::string> mistakes() && {
    check_topology();
    if (topology_.components.size() > kMaxComponents) {
      add("it has more than the limit of {} components", kMaxComponents);
      return std::move(mistakes_);
    }
    for (const Component& component : topology_.components) check_component(component);
    // These need sound parts.
    subject_.clear();
    if (mistakes_.empty()) check_sizes();
    if (mistakes_.empty()) check_graph();
    return std::move(mistakes_);
  }

 private:
  template <class... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    mistakes_.push_back(subject_ + fmt::format(format, std::forward<Args>(args)...));
  }

  void check_topology() {
    if (const auto fault = name_fault(topology_.name)) add("its name {}", *fault);
    if (topology_.name.find_first_of("/.:\\") != std::string::npos) {
      add("its name may not contain / . : or \\");
    }
    if (std::ranges::none_of(topology_.components, &Component::is_spout)) add("it has no spout");
    for (const auto& mistake : config_mistakes(topology_.config, Scope::topology))
      add("{}", mistake);
  }

  void check_component(const Component& component) {
    subject_ = title_of(component) + ": ";
    if (const auto fault = id_fault(component.id)) add("its id {}", *fault);
    if (!ids_.insert(component.id).second) add("another component has the same id");
    if (component.parallelism < 1)
      add("parallelism must be at least 1, not {}", component.parallelism);
    if (!is_hint(component.load)) add("its load must be a number of cores, 0 or more");
    for (const auto& mistake : config_mistakes(component.config, Scope::component))
      add("{}", mistake);

    if (component.streams.size() > kMaxStreams) add("it has more than {} streams", kMaxStreams);
    for (const Stream& stream : component.streams) check_stream(stream);

    if (component.is_spout() && !component.inputs.empty()) add("a spout cannot have inputs");
    if (!component.is_spout() && component.inputs.empty()) {
      add("it has no input; give it one with a grouping, such as shuffle()");
    }
    std::set<std::pair<std::string_view, std::string_view>> sources;
    for (const Input& input : component.inputs) {
      if (!sources.emplace(input.component, input.stream).second) {
        add("it subscribes twice to stream '{}' of '{}'", input.stream, input.component);
      }
      if (const Stream* stream = find_source(input)) check_input(component, input, *stream);
    }
  }

  void check_stream(const Stream& stream) {
    if (const auto fault = id_fault(stream.id)) add("the id of stream '{}' {}", stream.id, *fault);
    if (stream.fields.size() > kMaxFields) {
      add("stream '{}' has more than {} fields", stream.id, kMaxFields);
    }
    std::set<std::string_view> names;
    for (const Field& field : stream.fields) {
      if (const auto fault = name_fault(field.name)) {
        add("the name of a field of stream '{}' {}", stream.id, *fault);
      }
      if (!names.insert(field.name).second) {
        add("stream '{}' has two fields named '{}'", stream.id, field.name);
      }
    }
  }

  const Stream* find_source(const Input& input) {
    const auto index = topology_.index_of(input.component);
    if (!index) {
      add("it subscribes to '{}', which is no component; {}", input.component,
          suggestion(input.component, topology_.component_ids()));
      return nullptr;
    }
    const Component& source = topology_.components[*index];
    const Stream* stream = source.find_stream(input.stream);
    if (stream == nullptr) {
      add("it subscribes to stream '{}', which '{}' does not declare; {}", input.stream, source.id,
          source.streams.empty() ? "declare its fields with emits()"
                                 : suggestion(input.stream, source.stream_ids()));
    }
    return stream;
  }

  void check_input(const Component& bolt, const Input& input, const Stream& stream) {
    const std::string source = fmt::format("stream '{}' of '{}'", stream.id, input.component);
    const auto find_field = [&](const std::string& name, std::string_view use) -> const Field* {
      if (const auto index = stream.index_of(name)) return &stream.fields[*index];
      add("it {} field '{}', which {} lacks; {}", use, name, source,
          suggestion(name, stream.field_names()));
      return nullptr;
    };

    for (const std::string& name : input.key) find_field(name, "groups by");
    if (input.grouping == GroupingKind::fields && input.key.empty()) {
      add("its fields grouping on {} names no field; to use one task, say global()", source);
    }
    if (input.grouping == GroupingKind::partial_key && stream.fields.empty()) {
      add("its partial key grouping needs a key, but {} has no fields", source);
    }
    if (!is_hint(input.rate)) add("the rate of {} must be a number, 0 or more", source);

    for (const Field& expected : bolt.expects) {
      const Field* field = find_field(expected.name, "expects");
      if (field == nullptr || !field->type || !expected.type) continue;
      const bool widens = is_number(*field->type) && expected.type == Type::real;
      if (field->type != expected.type && !widens) {
        add("it expects field '{}' to be of type {}, but {} declares {}", expected.name,
            name_of(*expected.type), source, name_of(*field->type));
      }
    }

    const bool direct = input.grouping == GroupingKind::direct;
    const auto [first, is_new] = direct_streams_.try_emplace(&stream, direct);
    if (!is_new && first->second != direct) {
      add("{} has both direct and other subscribers; give each kind a stream of its own", source);
    }
  }

  void check_sizes() {
    std::int64_t all_tasks = 0;
    std::int64_t all_executors = 0;
    for (const Component& component : topology_.components) {
      const std::int64_t tasks = task_count(topology_, component);
      if (tasks > kMaxComponentTasks) {
        add("{} has {} tasks; the limit is {}", title_of(component), tasks, kMaxComponentTasks);
      }
      all_tasks += tasks;
      all_executors += std::min<std::int64_t>(tasks, component.parallelism);
    }
    if (all_tasks > kMaxTasks) add("it has {} tasks; the limit is {}", all_tasks, kMaxTasks);
    if (all_executors > kMaxExecutors) {
      add("it has {} executors; the limit is {}", all_executors, kMaxExecutors);
    }
  }

  void check_graph() {
    const Graph graph(topology_);
    const TaskTable table(topology_);
    std::int64_t pairs = 0;
    for (std::size_t index = 0; index < topology_.components.size(); ++index) {
      if (std::ranges::find(graph.order(), index) == graph.order().end()) {
        add("no spout feeds {}", title_of(topology_.components[index]));
      }
      const auto connect = [&](std::size_t other) {
        pairs += std::ssize(table.executors_of(index)) * std::ssize(table.executors_of(other));
      };
      std::ranges::for_each(graph.subscribers(index), connect);
      if (!topology_.components[index].is_spout()) continue;
      for (const std::size_t bolt : graph.order()) {
        if (graph.reaches(index, bolt)) connect(bolt);
      }
    }
    if (pairs > kMaxExecutorPairs) {
      add("it connects {} pairs of executors; the limit is {}", pairs, kMaxExecutorPairs);
    }
  }

  const TopologySpec& topology_;
  std::string subject_;
  std::vector<std::string> mistakes_;
  std::set<std::string_view> ids_;
  std::map<const Stream*, bool> direct_streams_;
};

}  // namespace

TopologySpec resolve(TopologySpec topology, const Config& overrides) {
  topology.config.merge(overrides);
  std::ranges::stable_sort(topology.components, {}, &Component::id);
  std::vector<std::string> mistakes = Validator(topology).mistakes();
  if (mistakes.empty()) return topology;
  for (std::string& mistake : mistakes) {
    mistake = fmt::format("topology '{}': {}", topology.name, mistake);
  }
  throw Errors(std::move(mistakes));
}

}  // namespace gale::model
