#include "engine/records.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "model/validation.hpp"

namespace gale {
namespace engine {
namespace {

static_assert(model::kMaxStreams <= Marker::kStream);
static_assert(model::kMaxComponentTasks <= 1 << detail::kKeyGroupBits);
static_assert(model::kMaxFields < 1 << detail::kShapeCountBits);

constexpr std::size_t kMaxDetailBytes = 1000;
constexpr std::size_t kDetailOffset = Verdict::kAckSize + sizeof(std::uint32_t);

}  // namespace

void write_failure(Lane& lane, std::uint64_t root, const Failure& failure) {
  const std::string text = abridged(failure.detail, kMaxDetailBytes);
  const auto size = static_cast<std::uint32_t>((kDetailOffset + text.size() + 3) & ~3U);
  const std::uint64_t who =
      static_cast<std::uint64_t>(failure.task) << 8 | static_cast<std::uint8_t>(failure.cause);

  char* const at = lane.reserve(size);
  Verdict{size, root, who}.write(at);
  store(at + Verdict::kAckSize, static_cast<std::uint32_t>(text.size()));
  text.copy(at + kDetailOffset, text.size());
  lane.commit(at + size);
}

Failure read_failure(const char* at, const Plan& plan) {
  const std::uint64_t who = Verdict::read(at).bits;
  const auto task = static_cast<TaskId>(who >> 8);
  return {.cause = static_cast<Failure::Cause>(who & 0xff),
          .task = task,
          .component = plan.components().at(plan.tasks().component_of(task)).spec->id,
          .detail = {at + kDetailOffset, load<std::uint32_t>(at + Verdict::kAckSize)}};
}

}  // namespace engine

std::string to_string(const Failure& failure) {
  const std::string task = model::task_title(failure.component, failure.task);
  switch (failure.cause) {
    case Failure::Cause::failed: return fmt::format("{} failed it: {}", task, failure.detail);
    case Failure::Cause::threw: return fmt::format("{} threw: {}", task, failure.detail);
    case Failure::Cause::dropped: return fmt::format("{} dropped its Held unanswered", task);
    case Failure::Cause::timed_out: return fmt::format("timed out in {}: {}", task, failure.detail);
    case Failure::Cause::loop_overflow:
      return fmt::format("loop overflow at {}: {}", task, failure.detail);
    case Failure::Cause::link_lost: break;
  }
  return fmt::format("link lost: {}", failure.detail);
}

}  // namespace gale
