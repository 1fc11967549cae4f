#include "gale/value.hpp"

#include <fmt/format.h>

#include <array>

#include "gale/basics.hpp"

namespace gale {
namespace {

template <class T>
const T& content_as(const auto& content, Type wanted) {
  const T* held = std::get_if<T>(&content);
  if (held == nullptr) detail::throw_wrong_type(static_cast<Type>(content.index()), wanted);
  return *held;
}

}  // namespace

std::string_view name_of(Type type) {
  constexpr std::array kNames = {"null",   "boolean", "integer", "real",
                                 "string", "bytes",   "list",    "map"};
  return kNames.at(static_cast<std::size_t>(type));
}

void detail::throw_integer_too_large(std::uint64_t number) {
  throw Error(fmt::format("{} does not fit a signed 64-bit integer", number));
}

void detail::throw_wrong_type(Type found, Type wanted) {
  throw Error(fmt::format("a value of type {} was read as {}", name_of(found), name_of(wanted)));
}

// Out of line, because the variant's members are dear to compile in every user's file.
Value::Value(const Value&) = default;
Value::Value(Value&&) noexcept = default;
Value& Value::operator=(const Value&) = default;
Value& Value::operator=(Value&&) noexcept = default;
Value::~Value() = default;

bool Value::operator==(const Value& other) const { return content_ == other.content_; }

bool Value::boolean() const { return content_as<bool>(content_, Type::boolean); }

std::int64_t Value::integer() const { return content_as<std::int64_t>(content_, Type::integer); }

double Value::real() const {
  if (type() == Type::integer) return static_cast<double>(integer());
  return content_as<double>(content_, Type::real);
}

const std::string& Value::str() const { return content_as<std::string>(content_, Type::string); }

const std::string& Value::bytes() const { return content_as<Bytes>(content_, Type::bytes).data; }

const List& Value::list() const { return content_as<List>(content_, Type::list); }

const Map& Value::map() const { return content_as<Map>(content_, Type::map); }

}  // namespace gale
