#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gale/basics.hpp"
#include "gale/detail/record.hpp"
#include "gale/value.hpp"

namespace gale {

/// A field of a stream. With a type, every emit and every subscriber's `expects` is checked.
struct Field {
  Field() = default;
  Field(const char* field_name) : name(field_name) {}
  Field(std::string field_name, std::optional<Type> field_type = std::nullopt)
      : name(std::move(field_name)), type(field_type) {}
  bool operator==(const Field&) const = default;

  std::string name;
  std::optional<Type> type;
};

/// A value read in place. It dies with the tuple that it came from, and emitting it copies its
/// bytes without unpacking them. An accessor of the wrong type throws `Error`.
class ValueView {
 public:
  explicit ValueView(detail::Cell cell) : cell_(cell) {}

  /// Borrows binary data, to emit it as bytes and not as a string.
  static ValueView of_bytes(std::string_view data) { return ValueView({Type::bytes, data}); }

  Type type() const { return cell_.type; }
  bool is_null() const { return type() == Type::null; }

  bool boolean() const { return as(Type::boolean)[0] != 0; }
  std::int64_t integer() const { return detail::load<std::int64_t>(as(Type::integer).data()); }
  /// Also reads an integer.
  double real() const {
    if (type() == Type::integer) return static_cast<double>(integer());
    return detail::load<double>(as(Type::real).data());
  }
  std::string_view str() const { return as(Type::string); }
  std::string_view bytes() const { return as(Type::bytes); }

  /// The number of items in a list, or of entries in a map.
  std::size_t size() const;
  /// An item of a list, or the value of a map's entry. Entries are in the order of their keys.
  ValueView at(std::size_t index) const;
  std::string_view key_at(std::size_t index) const;
  std::optional<ValueView> find(std::string_view key) const;

  Value copy() const;
  detail::Cell cell() const { return cell_; }

 private:
  std::string_view as(Type wanted) const {
    if (type() != wanted) detail::throw_wrong_type(type(), wanted);
    return cell_.bytes;
  }

  detail::Cell cell_;
};

namespace detail {

struct Schema {
  std::string component;
  std::string stream;
  std::vector<Field> fields;
  std::size_t size = 0;  // of `fields`, without the division
};

template <class T>
concept FieldKey = Integer<T> || std::convertible_to<const T&, std::string_view>;

}  // namespace detail

/// A view of one tuple, valid until `execute` returns, or while its `Held` lives.
///
/// A field is given by position or by name. One that is missing, or of another type, throws an
/// `Error` that names the component, the stream and the field.
class Tuple {
 public:
  Tuple(const detail::Schema& schema, TaskId source_task, const char* body)
      : schema_(&schema), body_(body), source_task_(source_task) {}

  const std::string& source() const { return schema_->component; }
  TaskId source_task() const { return source_task_; }
  const std::string& stream() const { return schema_->stream; }
  const std::vector<Field>& fields() const { return schema_->fields; }
  std::size_t size() const { return schema_->size; }

  ValueView operator[](const detail::FieldKey auto& field) const { return at(index_of(field)); }

  bool boolean(const detail::FieldKey auto& field) const {
    return typed(index_of(field), Type::boolean).boolean();
  }
  std::int64_t integer(const detail::FieldKey auto& field) const {
    return typed(index_of(field), Type::integer).integer();
  }
  /// Also reads an integer.
  double real(const detail::FieldKey auto& field) const {
    const std::size_t index = index_of(field);
    return (at(index).type() == Type::integer ? at(index) : typed(index, Type::real)).real();
  }
  std::string_view str(const detail::FieldKey auto& field) const {
    return typed(index_of(field), Type::string).str();
  }
  std::string_view bytes(const detail::FieldKey auto& field) const {
    return typed(index_of(field), Type::bytes).bytes();
  }
  ValueView list(const detail::FieldKey auto& field) const {
    return typed(index_of(field), Type::list);
  }
  ValueView map(const detail::FieldKey auto& field) const {
    return typed(index_of(field), Type::map);
  }

  List copy() const;

 private:
  std::size_t index_of(std::string_view name) const;
  std::size_t index_of(detail::Integer auto position) const {
    const auto index = static_cast<std::size_t>(position);
    if (index >= size()) throw_no_position(static_cast<std::int64_t>(position));
    return index;
  }
  ValueView at(std::size_t index) const { return ValueView(detail::cell_at(body_, size(), index)); }
  ValueView typed(std::size_t index, Type wanted) const {
    const ValueView value = at(index);
    if (value.type() != wanted) throw_wrong_type(index, wanted);
    return value;
  }
  [[noreturn]] void throw_no_position(std::int64_t position) const;
  [[noreturn]] void throw_wrong_type(std::size_t index, Type wanted) const;

  const detail::Schema* schema_;
  const char* body_;
  TaskId source_task_;
};

}  // namespace gale
