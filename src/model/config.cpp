#include "gale/config.hpp"

#include <fmt/format.h>

#include "gale/basics.hpp"

namespace gale {

Config& Config::set(std::string key, Value value) {
  entries_.insert_or_assign(std::move(key), std::move(value));
  return *this;
}

Config& Config::merge(const Config& later) {
  for (const auto& [key, value] : later.entries_) set(key, value);
  return *this;
}

bool Config::contains(std::string_view key) const {
  const auto entry = entries_.find(key);
  return entry != entries_.end() && !entry->second.is_null();
}

const Value& Config::typed(std::string_view key, Type wanted) const {
  if (!contains(key)) throw Error(fmt::format("the setting '{}' is missing", key));
  const Value& value = entries_.find(key)->second;
  if (value.type() == wanted || (value.type() == Type::integer && wanted == Type::real)) {
    return value;
  }
  // The value stays out of the message: it may be a password.
  throw Error(fmt::format("the setting '{}' must be of type {}, not {}", key, name_of(wanted),
                          name_of(value.type())));
}

void Config::throw_out_of_range(std::string_view key) const {
  throw Error(fmt::format("the setting '{}' is out of range: {}", key,
                          entries_.find(key)->second.integer()));
}

}  // namespace gale
