#include "scheduler/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "gale/basics.hpp"

namespace gale::scheduler {
namespace {

// Far above any real load, rate or capacity, and far enough below what sums could overflow.
constexpr double kMaxAmount = 1e15;
// Resources are kept as whole thousandths, and summed over a million executors.
constexpr double kMaxResource = 1e9;
constexpr std::size_t kMaxNameBytes = 1000;

}  // namespace

void Reader::refuse(std::string_view fault) const {
  throw Error(fmt::format("{} {}", path_.empty() ? "the top level" : path_, fault));
}

void Reader::refuse_component(std::string_view name, std::span<const std::string> known) const {
  refuse(fmt::format("names '{}', which is no component; {}", name, suggestion(name, known)));
}

void Reader::refuse_as(std::string_view wanted) const {
  refuse(fmt::format("must be {}, not {}", wanted, abridged(to_string(*value_), 60)));
}

void Reader::require(Type type, std::string_view wanted) const {
  if (value_->type() != type) refuse_as(wanted);
}

std::string Reader::path_of(std::string_view field) const {
  return fmt::format("{}{}{}", path_, path_.empty() ? "" : ".", abridged(field, 100));
}

std::optional<Reader> Reader::find(std::string_view field) const {
  require(Type::map, "an object");
  const auto found = value_->map().find(field);
  if (found == value_->map().end() || found->second.is_null()) return std::nullopt;
  return Reader(found->second, path_of(field));
}

Reader Reader::at(std::string_view field) const {
  if (auto found = find(field)) return *std::move(found);
  throw Error(path_of(field) + " is missing");
}

void Reader::expect_fields(std::initializer_list<std::string_view> fields) const {
  require(Type::map, "an object");
  for (const auto& [given, value] : value_->map()) {
    if (given.size() > kMaxNameBytes || std::ranges::find(fields, given) != fields.end()) continue;
    for (const std::string_view field : fields) {
      if (value_->map().contains(field) || edit_distance(given, field) > (field.size() + 1) / 4)
        continue;
      throw Error(fmt::format("{} is no field; did you mean '{}'?", path_of(given), field));
    }
  }
}

std::vector<Reader> Reader::items(std::size_t most) const {
  require(Type::list, "a list");
  const List& list = value_->list();
  if (list.size() > most) refuse(fmt::format("has {} items; the limit is {}", list.size(), most));
  std::vector<Reader> readers;
  readers.reserve(list.size());
  for (const Value& item : list)
    readers.emplace_back(item, fmt::format("{}[{}]", path_, readers.size()));
  return readers;
}

std::vector<Reader> Reader::items_of(std::string_view field, std::size_t most) const {
  const auto list = find(field);
  return list ? list->items(most) : std::vector<Reader>();
}

std::vector<std::pair<std::string, Reader>> Reader::entries() const {
  require(Type::map, "an object");
  std::vector<std::pair<std::string, Reader>> readers;
  for (const auto& [key, value] : value_->map())
    readers.emplace_back(key, Reader(value, path_of(key)));
  return readers;
}

bool Reader::boolean() const {
  require(Type::boolean, "true or false");
  return value_->boolean();
}

int Reader::integer(int least, int most) const {
  const bool is_number = value_->type() == Type::integer || value_->type() == Type::real;
  const double number = is_number ? value_->real() : std::nan("");
  if (number >= least && number <= most && std::trunc(number) == number)
    return static_cast<int>(number);
  refuse_as(fmt::format("an integer from {} to {}", least, most));
}

double Reader::amount() const {
  const bool is_number = value_->type() == Type::integer || value_->type() == Type::real;
  if (is_number && value_->real() >= 0 && value_->real() <= kMaxAmount) return value_->real();
  refuse_as("a number from 0 to 1e15");
}

double Reader::resource() const {
  if (amount() > kMaxResource) refuse("is over the limit of 1e9");
  return amount();
}

const std::string& Reader::name() const {
  require(Type::string, "a string");
  if (value_->str().empty() || value_->str().size() > kMaxNameBytes)
    refuse_as("a name of 1 to 1000 bytes");
  return value_->str();
}

std::size_t Reader::choice(std::span<const std::string_view> names) const {
  const auto found = std::ranges::find(names, name());
  if (found != names.end()) return found - names.begin();
  refuse(fmt::format("cannot be '{}'; {}", name(),
                     suggestion(name(), std::vector<std::string>(names.begin(), names.end()))));
}

}  // namespace gale::scheduler
