#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gale/value.hpp"

namespace gale::scheduler {

/// Reads a value that a user wrote, and knows its path. Whatever is not as asked for throws an
/// `Error` such as "topologies[0].workers must be an integer from 1 to 1000000, not -1".
class Reader {
 public:
  Reader(const Value& value, std::string path) : value_(&value), path_(std::move(path)) {}

  const Value& value() const { return *value_; }
  const std::string& path() const { return path_; }

  /// A field that is null counts as absent.
  std::optional<Reader> find(std::string_view field) const;
  Reader at(std::string_view field) const;
  /// Other fields are allowed, unless one looks like a misspelling of these.
  void expect_fields(std::initializer_list<std::string_view> fields) const;

  std::vector<Reader> items(std::size_t most = SIZE_MAX) const;
  /// The items of a field, or none if it is absent.
  std::vector<Reader> items_of(std::string_view field, std::size_t most = SIZE_MAX) const;
  std::vector<std::pair<std::string, Reader>> entries() const;

  bool boolean() const;
  int integer(int least, int most) const;
  /// Not negative.
  double amount() const;
  /// An amount of CPU, memory or a named resource.
  double resource() const;
  /// Not empty.
  const std::string& name() const;
  /// The position of the string among `names`.
  std::size_t choice(std::span<const std::string_view> names) const;

  [[noreturn]] void refuse(std::string_view fault) const;
  [[noreturn]] void refuse_component(std::string_view name,
                                     std::span<const std::string> known) const;

 private:
  void require(Type type, std::string_view wanted) const;
  [[noreturn]] void refuse_as(std::string_view wanted) const;
  std::string path_of(std::string_view field) const;

  const Value* value_;
  std::string path_;
};

}  // namespace gale::scheduler
