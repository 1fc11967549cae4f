// The public classes that build a blueprint.

#include <fmt/format.h>

#include "base/clock.hpp"
#include "model/blueprint.hpp"
#include "model/settings.hpp"
#include "model/validation.hpp"

namespace gale {
namespace {

using model::GroupingKind;

void subscribe(model::Component& bolt, Source source, GroupingKind grouping,
               std::vector<std::string> key = {}) {
  bolt.inputs.push_back({.component = std::move(source.component),
                         .stream = std::move(source.stream),
                         .grouping = grouping,
                         .key = std::move(key)});
}

}  // namespace

template <class Self>
model::Component& ComponentBuilder<Self>::component() {
  return blueprint_->spec.components[index_];
}

template <class Self>
Self& ComponentBuilder<Self>::parallelism(int executors) {
  component().parallelism = executors;
  return static_cast<Self&>(*this);
}

template <class Self>
Self& ComponentBuilder<Self>::tasks(int count) {
  return set(model::key::kTasks, count);
}

template <class Self>
Self& ComponentBuilder<Self>::stream(std::string name, std::vector<Field> fields) {
  std::erase_if(component().streams, [&](const model::Stream& old) { return old.id == name; });
  component().streams.push_back({std::move(name), std::move(fields)});
  return static_cast<Self&>(*this);
}

template <class Self>
Self& ComponentBuilder<Self>::set(std::string key, Value value) {
  component().config.set(std::move(key), std::move(value));
  return static_cast<Self&>(*this);
}

template <class Self>
Self& ComponentBuilder<Self>::load(double cores) {
  component().load = cores;
  return static_cast<Self&>(*this);
}

template <class Self>
void ComponentBuilder<Self>::note_argument(const File& file) {
  component().files.push_back(file.path);
}

template class ComponentBuilder<SpoutBuilder>;
template class ComponentBuilder<BoltBuilder>;

SpoutBuilder& SpoutBuilder::bounded() {
  component().bounded = true;
  return *this;
}

SpoutBuilder& SpoutBuilder::max_pending(int trees) {
  return set(model::key::kMaxSpoutPending, trees);
}

BoltBuilder& BoltBuilder::shuffle(Source source) {
  subscribe(component(), std::move(source), GroupingKind::shuffle);
  return *this;
}

BoltBuilder& BoltBuilder::local_or_shuffle(Source source) {
  subscribe(component(), std::move(source), GroupingKind::local_or_shuffle);
  return *this;
}

BoltBuilder& BoltBuilder::none(Source source) {
  subscribe(component(), std::move(source), GroupingKind::none);
  return *this;
}

BoltBuilder& BoltBuilder::fields(Source source, std::vector<std::string> key) {
  subscribe(component(), std::move(source), GroupingKind::fields, std::move(key));
  return *this;
}

BoltBuilder& BoltBuilder::partial_key(Source source, std::vector<std::string> key) {
  subscribe(component(), std::move(source), GroupingKind::partial_key, std::move(key));
  return *this;
}

BoltBuilder& BoltBuilder::all(Source source) {
  subscribe(component(), std::move(source), GroupingKind::all);
  return *this;
}

BoltBuilder& BoltBuilder::global(Source source) {
  subscribe(component(), std::move(source), GroupingKind::global);
  return *this;
}

BoltBuilder& BoltBuilder::direct(Source source) {
  subscribe(component(), std::move(source), GroupingKind::direct);
  return *this;
}

BoltBuilder& BoltBuilder::add_custom(Source source, detail::Factory<Grouping> factory) {
  blueprint().groupings[{component().id, component().inputs.size()}] = std::move(factory);
  subscribe(component(), std::move(source), GroupingKind::custom);
  return *this;
}

BoltBuilder& BoltBuilder::rate(double per_second) {
  if (component().inputs.empty()) {
    throw Error(fmt::format("{}: rate() must follow the input that it describes",
                            model::title_of(component())));
  }
  component().inputs.back().rate = per_second;
  return *this;
}

BoltBuilder& BoltBuilder::expects(Field field) {
  component().expects.push_back(std::move(field));
  return *this;
}

BoltBuilder& BoltBuilder::tick_every(Duration period) {
  return set(model::key::kTickPeriod, to_seconds(period));
}

Topology::Topology(std::string name) : blueprint_(std::make_unique<model::Blueprint>()) {
  blueprint_->spec.name = std::move(name);
}

Topology::Topology(Topology&&) noexcept = default;
Topology& Topology::operator=(Topology&&) noexcept = default;
Topology::~Topology() = default;

Topology& Topology::workers(int count) { return set(model::key::kWorkers, count); }

Topology& Topology::set(std::string key, Value value) {
  blueprint_->spec.config.set(std::move(key), std::move(value));
  return *this;
}

void Topology::validate() const { model::resolve(blueprint_->spec, {}); }

SpoutBuilder Topology::add_spout(std::string id, detail::Factory<Spout> factory) {
  blueprint_->spouts[id] = std::move(factory);
  auto& components = blueprint_->spec.components;
  components.push_back({.id = std::move(id), .kind = model::ComponentKind::spout});
  return {*blueprint_, components.size() - 1};
}

BoltBuilder Topology::add_bolt(std::string id, detail::Factory<Bolt> factory, bool has_finish) {
  blueprint_->bolts[id] = std::move(factory);
  auto& components = blueprint_->spec.components;
  components.push_back({.id = std::move(id), .has_finish = has_finish});
  return {*blueprint_, components.size() - 1};
}

}  // namespace gale
