#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "engine/fabric.hpp"
#include "engine/route.hpp"
#include "model/blueprint.hpp"

namespace gale::engine {

/// A tuple that a new one is anchored to.
struct Parent {
  Anchors anchors;
  std::uint64_t* children;
};

/// Takes emits in place of the lanes, in a unit test.
using Tap = std::function<void(const Emission&, const detail::Anchoring&, std::span<const Parent>)>;

/// What the executors of one worker share. Safe from any thread.
class Host {
 public:
  struct Setup {
    const model::Blueprint* blueprint;
    model::TopologySpec topology;  // the blueprint's, resolved
    Placement placement;
    model::FileLocations files;
    /// Called from any thread when the worker's state may have changed.
    std::function<void()> on_change = [] {};
    std::function<TimePoint()> clock = steady_now;
    Tap tap;
  };

  explicit Host(Setup setup);

  const Plan& plan() const { return plan_; }
  Fabric& fabric() { return fabric_; }
  const model::Blueprint& blueprint() const { return *setup_.blueprint; }
  const model::FileLocations& files() const { return setup_.files; }
  const Tap& tap() const { return setup_.tap; }
  TimePoint now() const { return setup_.clock(); }
  void announce_change() const { setup_.on_change(); }

  /// Only the first fault and the first failure are kept.
  void report(model::Fault fault);
  void note_failure(const std::function<std::string()>& describe);

  std::optional<model::Fault> fault() const;
  std::string first_failure() const;

 private:
  Setup setup_;
  Plan plan_;
  Fabric fabric_;

  mutable std::mutex mutex_;
  std::optional<model::Fault> fault_;
  std::string first_failure_;
  std::atomic<bool> has_failure_{false};
};

}  // namespace gale::engine
