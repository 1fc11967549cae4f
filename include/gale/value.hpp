#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace gale {

enum class Type : std::uint8_t { null, boolean, integer, real, string, bytes, list, map };

std::string_view name_of(Type type);

class Value;
using List = std::vector<Value>;
using Map = std::map<std::string, Value, std::less<>>;

/// Binary data, as opposed to text.
struct Bytes {
  std::string data;
  bool operator==(const Bytes&) const = default;
};

namespace detail {

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool> && !std::same_as<T, char>;

[[noreturn]] void throw_integer_too_large(std::uint64_t number);
[[noreturn]] void throw_wrong_type(Type found, Type wanted);

template <Integer T>
std::int64_t to_int64(T number) {
  if (!std::in_range<std::int64_t>(number)) throw_integer_too_large(number);
  return static_cast<std::int64_t>(number);
}

}  // namespace detail

/// A value that owns its content. An accessor of the wrong type throws `Error`.
class Value {
 public:
  Value() = default;
  Value(std::nullptr_t) {}
  Value(std::same_as<bool> auto truth) : content_(truth) {}
  Value(detail::Integer auto number) : content_(detail::to_int64(number)) {}
  Value(std::floating_point auto number) : content_(static_cast<double>(number)) {}
  Value(const char* text) : content_(std::string(text)) {}
  Value(std::string_view text) : content_(std::string(text)) {}
  Value(std::string text) : content_(std::move(text)) {}
  Value(Bytes bytes) : content_(std::move(bytes)) {}
  Value(List list) : content_(std::move(list)) {}
  Value(Map map) : content_(std::move(map)) {}

  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  Type type() const { return static_cast<Type>(content_.index()); }
  bool is_null() const { return type() == Type::null; }

  bool boolean() const;
  std::int64_t integer() const;
  /// Also reads an integer.
  double real() const;
  const std::string& str() const;
  const std::string& bytes() const;
  const List& list() const;
  const Map& map() const;

  bool operator==(const Value& other) const;

 private:
  std::variant<std::monostate, bool, std::int64_t, double, std::string, Bytes, List, Map> content_;
};

/// The value as JSON, on one line. Bytes become a string of hexadecimal digits.
std::string to_string(const Value& value);

}  // namespace gale
