// The testers put one real executor in a made-up topology, whose other executors count as being
// on another worker, and play that worker's end of the lanes.

#include "gale/testing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "engine/bolt_executor.hpp"
#include "engine/spout_executor.hpp"
#include "model/validation.hpp"

namespace gale::testing {
namespace {

using engine::Host;
using engine::LaneKind;

constexpr std::size_t kOtherWorker = 1;

void add_inputs(model::TopologySpec& topology, const Setup& setup) {
  std::vector<Input> inputs = setup.more_inputs;
  inputs.push_back({"input", setup.input});
  for (const auto& [source, fields] : inputs) {
    topology.components.front().inputs.push_back({source.component, source.stream});
    auto spout = std::ranges::find(topology.components, source.component, &model::Component::id);
    if (spout == topology.components.end()) {
      spout = topology.components.insert(spout, {source.component, model::ComponentKind::spout});
    }
    spout->streams.push_back({source.stream, fields});
  }
}

model::TopologySpec topology_around(model::TopologySpec topology, const Setup& setup) {
  model::Component& tested = topology.components.front();
  tested.parallelism = setup.task_count;
  auto streams = setup.streams;
  if (!setup.output.empty()) streams[std::string(kDefaultStream)] = setup.output;
  std::erase_if(tested.streams, [&](const model::Stream& old) { return streams.contains(old.id); });
  for (auto& [id, fields] : streams) tested.streams.push_back({id, std::move(fields)});

  model::Component subscriber{.id = "subscriber"};
  for (const model::Stream& stream : tested.streams) {
    if (std::ranges::count(setup.unsubscribed, stream.id) > 0) continue;
    subscriber.inputs.push_back({tested.id, stream.id});
  }
  if (!tested.is_spout()) add_inputs(topology, setup);
  if (!subscriber.inputs.empty()) topology.components.push_back(std::move(subscriber));
  return model::resolve(std::move(topology), setup.config);
}

}  // namespace

struct Tester::Rig {
  Rig(Topology built, const Setup& setup) : topology(std::move(built)) {
    model::TopologySpec spec = topology_around(topology.blueprint().spec, setup);
    const model::TaskTable tasks(spec);
    const std::size_t component = spec.index_of(kComponent).value();
    if (setup.task_index < 0 || setup.task_index >= std::ssize(tasks.executors_of(component))) {
      throw Error("Setup::task_index must be from 0 and below task_count");
    }
    const std::size_t index = tasks.first_executor_of(component) + setup.task_index;
    engine::Placement placement{std::vector(tasks.executors().size(), kOtherWorker), {"", ""}};
    placement.worker_of_executor[index] = placement.self;

    host = std::make_unique<Host>(Host::Setup{.blueprint = &topology.blueprint(),
                                              .topology = std::move(spec),
                                              .placement = std::move(placement),
                                              .clock = [this] { return now; },
                                              .tap = std::bind_front(&Rig::record, this)});
    executor = engine::Executor::make(*host, index);
    executor->direct({.directive = {.open = true}});
    try {
      guarded([&] { executor->open(); });
      settle();
    } catch (...) {
      executor->close();
      throw;
    }
  }

  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig() { executor->close(); }

  void record(const engine::Emission& emission, const detail::Anchoring& anchoring,
              std::span<const engine::Parent> parents) {
    Emitted& entry = emitted.emplace_back(Emitted{emission.schema.stream});
    entry.direct_task = emission.direct_task;
    for (const detail::Cell cell : emission.cells) entry.values.push_back(ValueView(cell).copy());
    for (const engine::Parent& parent : parents) {
      if (parent.anchors.size() > 0) entry.anchors.push_back(input_of(parent.anchors[0].root));
    }
    std::ranges::sort(entry.anchors);
    if (anchoring.tie == detail::Tie::new_tree) pending.insert(entry.id.emplace(anchoring.message));
  }

  InputId input_of(std::uint64_t root) const { return host->plan().roots().generation_of(root); }

  void guarded(const std::function<void()>& action) const {
    try {
      if (!host->fault()) action();
    } catch (const Cancelled&) {
      executor->request_stop();
    }
    if (const auto fault = host->fault()) throw Error(fault->message);
  }

  /// Runs the executor until it has nothing to do, and returns when it will have.
  TimePoint settle() {
    TimePoint next;
    do {
      guarded([&] { next = executor->turn(); });
    } while (next <= now || executor->mailbox()->wants_attention());

    for (const auto& [id, lane] : host->fabric().link(kOtherWorker).inputs) {
      for (std::string_view records;
           id.kind == LaneKind::acks && !(records = lane->peek()).empty();) {
        const auto verdict = engine::Verdict::read(records.data());
        auto& answer = answers[input_of(verdict.root)];
        if (!verdict.is_ack()) answer = engine::read_failure(records.data(), host->plan());
        lane->consume(verdict.size);
      }
    }
    return next;
  }

  /// Runs `call` as the task's own code.
  void inside(std::function<void()> call) {
    executor->mailbox()->post({&executor->task(0), std::move(call)});
    settle();
  }

  void drain(std::uint32_t finished_bolts) {
    const engine::Marker marker{.finished_bolts = finished_bolts, .round = ++round};
    for (const auto& [id, lane] : host->fabric().link(kOtherWorker).outputs) {
      if (id.kind == LaneKind::tuples) lane->write(detail::bytes_of(marker));
    }
    settle();
  }

  void end_pending(MessageId id) {
    const auto found = pending.find(id);
    if (found == pending.end()) throw Error(fmt::format("no tuple with id {} is pending", id));
    pending.erase(found);
  }

  Topology topology;
  TimePoint now{std::chrono::hours(1)};
  std::unique_ptr<Host> host;
  std::unique_ptr<engine::Executor> executor;
  std::vector<Emitted> emitted;
  std::multiset<MessageId> pending;
  std::map<InputId, std::optional<Failure>> answers;
  InputId last_input = 0;
  std::uint64_t round = 0;
};

Tester::Tester(Topology topology, const Setup& setup)
    : rig_(std::make_unique<Rig>(std::move(topology), setup)) {}

Tester::~Tester() = default;

Tester::Rig& Tester::rig() {
  rig_->settle();
  return *rig_;
}

void Tester::advance(Duration time) {
  const TimePoint end = later(rig_->now, time);
  for (TimePoint next = rig_->settle(); rig_->now < end; next = rig_->settle()) {
    rig_->now = std::min(next, end);
  }
}

std::vector<Emitted> Tester::take_emitted() { return std::exchange(rig().emitted, {}); }

std::vector<List> Tester::take_values() {
  std::vector<List> values;
  for (Emitted& emitted : take_emitted()) values.push_back(std::move(emitted.values));
  return values;
}

std::string Tester::last_error() { return rig().executor->task(0).stats().last_error; }

Context& Tester::context() { return rig().executor->task(0); }

InputId AnyBoltTester::execute_from(const Source& source, const List& values) {
  Rig& rig = this->rig();
  const engine::Plan& plan = rig.host->plan();
  const auto component = plan.topology().index_of(source.component);
  const model::Component* spout = component ? plan.components()[*component].spec : nullptr;
  const model::Stream* stream =
      spout != nullptr && spout->is_spout() ? spout->find_stream(source.stream) : nullptr;
  if (!component || stream == nullptr || stream->fields.size() != values.size()) {
    throw Error(fmt::format("the Setup has no input with {} fields from stream '{}' of '{}'",
                            values.size(), source.stream, source.component));
  }

  const std::size_t sender = plan.tasks().first_executor_of(*component);
  const std::size_t ledger =
      std::ranges::find(plan.ledger_owners(), sender) - plan.ledger_owners().begin();
  const InputId input = ++rig.last_input;
  const std::uint32_t anchors = plan.settings().tracking() ? 1 : 0;
  const detail::Row row{Spread{values}};
  std::string record(detail::record_size(anchors, detail::body_size(row.cells())), '\0');
  const auto stream_index = static_cast<std::uint32_t>(stream - spout->streams.data());
  detail::store(record.data(), detail::Header{static_cast<std::uint32_t>(record.size()), 0, 0,
                                              anchors << detail::kStreamBits | stream_index});
  if (anchors > 0) {
    detail::store(&record[detail::body_offset(0)],
                  detail::Anchor{plan.roots().root(input, ledger, 0), 1});
  }
  detail::pack_body(&record[detail::body_offset(anchors)], row.cells());

  for (const auto& [id, lane] : rig.host->fabric().link(kOtherWorker).outputs) {
    if (id.kind == LaneKind::tuples && id.from == sender) lane->write(record);
  }
  rig.settle();
  return input;
}

bool AnyBoltTester::acked(InputId input) {
  return rig().answers.contains(input) && !failure(input);
}

std::optional<Failure> AnyBoltTester::failure(InputId input) {
  const auto& answers = rig().answers;
  return answers.contains(input) ? answers.at(input) : std::nullopt;
}

void AnyBoltTester::flush() { rig().drain(0); }

void AnyBoltTester::finish() { rig().drain(1); }

Bolt& AnyBoltTester::any_bolt() {
  const auto& executor = static_cast<engine::BoltExecutor&>(*rig().executor);
  return executor.bolt(executor.task(0));
}

Next AnySpoutTester::next() {
  Next answer = Next::idle();
  Spout& spout = any_spout();
  SpoutOutput out(rig().executor->task(0).address());
  rig().inside([&] { answer = spout.next(out); });
  return answer;
}

void AnySpoutTester::ack(MessageId id) {
  Spout& spout = any_spout();
  rig().end_pending(id);
  rig().inside([&] { spout.ack(id); });
}

void AnySpoutTester::fail(MessageId id, const Failure& why) {
  Spout& spout = any_spout();
  rig().end_pending(id);
  rig().inside([&] { spout.fail(id, why); });
}

Spout& AnySpoutTester::any_spout() {
  const auto& executor = static_cast<engine::SpoutExecutor&>(*rig().executor);
  return executor.spout(executor.task(0));
}

}  // namespace gale::testing
