#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

#include "gale/value.hpp"

namespace gale {

/// Settings under flat, dotted keys, as in Storm.
class Config {
 public:
  Config() = default;
  explicit Config(Map entries) : entries_(std::move(entries)) {}

  Config& set(std::string key, Value value);
  /// Takes every entry of `later`, in place of any with the same key.
  Config& merge(const Config& later);

  /// A key that is set to null counts as absent.
  bool contains(std::string_view key) const;

  /// `T` is bool, a number type, `std::string`, `List` or `Map`. Throws `Error`, naming the key,
  /// if it is absent or its value is no `T`.
  template <class T>
  T get(std::string_view key) const;

  template <class T>
  T get(std::string_view key, T fallback) const {
    return contains(key) ? get<T>(key) : std::move(fallback);
  }

  const Map& entries() const { return entries_; }
  bool operator==(const Config&) const = default;

 private:
  const Value& typed(std::string_view key, Type wanted) const;
  [[noreturn]] void throw_out_of_range(std::string_view key) const;

  Map entries_;
};

template <class T>
T Config::get(std::string_view key) const {
  if constexpr (std::same_as<T, bool>) {
    return typed(key, Type::boolean).boolean();
  } else if constexpr (std::integral<T>) {
    const std::int64_t number = typed(key, Type::integer).integer();
    if (!std::in_range<T>(number)) throw_out_of_range(key);
    return static_cast<T>(number);
  } else if constexpr (std::floating_point<T>) {
    return static_cast<T>(typed(key, Type::real).real());
  } else if constexpr (std::same_as<T, List>) {
    return typed(key, Type::list).list();
  } else if constexpr (std::same_as<T, Map>) {
    return typed(key, Type::map).map();
  } else {
    static_assert(std::same_as<T, std::string>, "use bool, a number, std::string, List or Map");
    return typed(key, Type::string).str();
  }
}

}  // namespace gale
