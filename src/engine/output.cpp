// Where the calls of `Output` and `SpoutOutput` that are not inlined enter the engine.

#include "gale/output.hpp"

#include <fmt/format.h>

#include "engine/bolt_executor.hpp"

namespace gale {
namespace {

engine::Task& task_of(const detail::Address& address) {
  return static_cast<engine::Task&>(*address.port);
}

engine::BoltExecutor& bolt_executor_of(const detail::Address& address, std::string_view action) {
  engine::Executor& executor = task_of(address).executor();
  executor.require_own_thread(action);
  return static_cast<engine::BoltExecutor&>(executor);
}

}  // namespace

constinit thread_local detail::Port* detail::running_port = nullptr;

void detail::emit_general(const Address& address, const Anchoring& anchoring,
                          std::span<const Cell> cells) {
  engine::Task& task = task_of(address);
  task.executor().require_own_thread("emit()");
  const engine::Emission emission{.schema = task.schema_of(*address.outlet),
                                  .stream = address.outlet->stream,
                                  .task = task.task_id(),
                                  .task_offset = task.offset,
                                  .direct_task = address.direct_task,
                                  .cells = cells};
  task.executor().emit(task, emission, anchoring);
}

detail::Room detail::make_room(const Address& address, const Target& wanted, std::size_t size) {
  auto& route = static_cast<engine::Route&>(*address.outlet->picker);
  try {
    return task_of(address).executor().emitter().make_room(route, wanted, size);
  } catch (...) {
    // Should the bolt swallow this, its input must still not count as processed.
    address.port->children ^= address.port->new_edge();
    throw;
  }
}

detail::Address detail::stream_address(const Address& address, std::string_view stream) {
  return {address.port, &task_of(address).outlet(stream), address.direct_task};
}

detail::Address detail::direct_address(const Address& address, TaskId task) {
  if (task < 1) throw Error(fmt::format("to({}) names no task: their ids start at 1", task));
  return {address.port, address.outlet, task};
}

Held Output::hold() const {
  return bolt_executor_of(address_, "hold()").hold_input(task_of(address_));
}

void Output::fail(std::string_view reason) const {
  bolt_executor_of(address_, "fail()").fail_input(task_of(address_), reason);
}

}  // namespace gale
