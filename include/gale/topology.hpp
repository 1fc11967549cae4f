#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "gale/bolt.hpp"
#include "gale/grouping.hpp"
#include "gale/spout.hpp"

namespace gale {

namespace model {
struct Blueprint;
struct Component;
}  // namespace model

/// A stream to subscribe to: `"split"`, or `{"split", "errors"}`.
struct Source {
  Source(const char* id) : component(id) {}
  Source(std::string id) : component(std::move(id)) {}
  Source(std::string id, std::string stream_id)
      : component(std::move(id)), stream(std::move(stream_id)) {}

  std::string component;
  std::string stream{kDefaultStream};
};

namespace detail {

template <class Base>
using Factory = std::function<std::unique_ptr<Base>()>;

template <class Base, class T, class... Args>
Factory<Base> factory_of(const Args&... args) {
  static_assert(std::is_constructible_v<T, std::decay_t<const Args&>...>,
                "the component is abstract, or has no public constructor for these arguments");
  return [... args = args] { return std::make_unique<T>(args...); };
}

/// An override has another type, or cannot be named at all.
template <class T>
concept KeepsDefaultFinish = std::same_as<decltype(&T::finish), decltype(&Bolt::finish)>;

}  // namespace detail

/// The settings that spouts and bolts share. A builder is valid as long as its topology.
template <class Self>
class ComponentBuilder {
 public:
  /// The number of executors (threads); 1 by default.
  Self& parallelism(int executors);
  /// The number of instances; by default, one per executor.
  Self& tasks(int count);

  /// Declares the fields of the default stream.
  template <std::convertible_to<Field>... Fields>
  Self& emits(const Fields&... fields) {
    return stream(std::string(kDefaultStream), {Field(fields)...});
  }
  /// Declares a named stream, in place of any earlier one of that name.
  Self& stream(std::string name, std::vector<Field> fields);

  /// A setting for this component alone.
  Self& set(std::string key, Value value);
  /// A hint for schedulers: the cores that the whole component keeps busy.
  Self& load(double cores);

 private:
  friend Self;
  friend class Topology;

  ComponentBuilder(model::Blueprint& blueprint, std::size_t index)
      : blueprint_(&blueprint), index_(index) {}

  model::Blueprint& blueprint() { return *blueprint_; }
  model::Component& component();
  void note_argument(const auto& /*argument*/) {}
  void note_argument(const File& file);

  model::Blueprint* blueprint_;
  std::size_t index_;
};

class SpoutBuilder : public ComponentBuilder<SpoutBuilder> {
 public:
  /// Says that the input ends. A job whose spouts all say so stops at an error that keeps coming
  /// back, where an endless one keeps trying.
  SpoutBuilder& bounded();
  /// No `next` while an executor has this many open trees for each of its tasks.
  SpoutBuilder& max_pending(int trees);

 private:
  friend class Topology;
  SpoutBuilder(model::Blueprint& blueprint, std::size_t index)
      : ComponentBuilder(blueprint, index) {}
};

class BoltBuilder : public ComponentBuilder<BoltBuilder> {
 public:
  /// Any task: one in the same worker, then on the same host, while those keep up.
  BoltBuilder& shuffle(Source source);
  /// Any task of the same worker, if there is one.
  BoltBuilder& local_or_shuffle(Source source);
  /// No preference; today the same as `shuffle`.
  BoltBuilder& none(Source source);
  /// Equal keys go to the same task.
  BoltBuilder& fields(Source source, std::vector<std::string> key);
  /// Each key goes to the less used of its two tasks. With no fields, the first is the key.
  BoltBuilder& partial_key(Source source, std::vector<std::string> key = {});
  /// Every task.
  BoltBuilder& all(Source source);
  /// The task with the lowest id.
  BoltBuilder& global(Source source);
  /// The task that the emitter names with `to`.
  BoltBuilder& direct(Source source);
  /// The tasks that a `G`, made from `args`, chooses.
  template <std::derived_from<Grouping> G, class... Args>
  BoltBuilder& custom(Source source, const Args&... args) {
    return add_custom(std::move(source), detail::factory_of<Grouping, G>(args...));
  }

  /// A hint for schedulers: the tuples per second on the input that was added last.
  BoltBuilder& rate(double per_second);
  /// Has submission check that every input has this field, and with this type where declared.
  BoltBuilder& expects(Field field);
  BoltBuilder& tick_every(Duration period);

 private:
  friend class Topology;
  BoltBuilder(model::Blueprint& blueprint, std::size_t index)
      : ComponentBuilder(blueprint, index) {}

  BoltBuilder& add_custom(Source source, detail::Factory<Grouping> factory);
};

/// A graph of spouts and bolts. Mistakes in it are reported by `run`, all at once.
///
/// Each task constructs its component on its own thread, from copies of `args`. A class with a
/// `static void declare(SpoutBuilder&)`, or `(BoltBuilder&)`, declares its own streams there.
class Topology {
 public:
  explicit Topology(std::string name);
  Topology(Topology&&) noexcept;
  Topology& operator=(Topology&&) noexcept;
  ~Topology();

  /// The number of worker processes under `gale run`; 1 by default.
  Topology& workers(int count);
  Topology& set(std::string key, Value value);

  template <std::derived_from<Spout> T, class... Args>
  SpoutBuilder spout(std::string id, const Args&... args) {
    return declared<T>(add_spout(std::move(id), detail::factory_of<Spout, T>(args...)), args...);
  }

  template <std::derived_from<Bolt> T, class... Args>
  BoltBuilder bolt(std::string id, const Args&... args) {
    const bool has_finish = !detail::KeepsDefaultFinish<T>;
    return declared<T>(add_bolt(std::move(id), detail::factory_of<Bolt, T>(args...), has_finish),
                       args...);
  }

  /// Throws an `Error` that lists every mistake.
  void validate() const;

  /// For the engine.
  const model::Blueprint& blueprint() const { return *blueprint_; }

 private:
  SpoutBuilder add_spout(std::string id, detail::Factory<Spout> factory);
  BoltBuilder add_bolt(std::string id, detail::Factory<Bolt> factory, bool has_finish);

  template <class T, class Builder>
  static Builder declared(Builder builder, const auto&... args) {
    (builder.note_argument(args), ...);
    if constexpr (requires { T::declare(builder); }) T::declare(builder);
    return builder;
  }

  std::unique_ptr<model::Blueprint> blueprint_;
};

/// Runs the topology in this process or, under `gale`, describes it or serves as one of its
/// workers. Returns the status for `main`: 0 at the end of the input, 130 after Ctrl-C, and 1
/// after an error, which it has printed.
int run(const Topology& topology);

}  // namespace gale
