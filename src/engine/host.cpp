#include "engine/host.hpp"

namespace gale::engine {

Host::Host(Setup setup)
    : setup_(std::move(setup)), plan_(setup_.topology, setup_.placement), fabric_(plan_) {}

void Host::report(model::Fault fault) {
  {
    const std::scoped_lock lock(mutex_);
    if (fault_) return;
    fault_ = std::move(fault);
  }
  announce_change();
}

void Host::note_failure(const std::function<std::string()>& describe) {
  if (has_failure_.load()) return;
  {
    const std::scoped_lock lock(mutex_);
    if (has_failure_.load()) return;
    first_failure_ = describe();
    has_failure_.store(true);
  }
  announce_change();
}

std::optional<model::Fault> Host::fault() const {
  const std::scoped_lock lock(mutex_);
  return fault_;
}

std::string Host::first_failure() const {
  const std::scoped_lock lock(mutex_);
  return first_failure_;
}

}  // namespace gale::engine
