#pragma once

// Turns the arguments of `emit` into cells. `stage` makes what a cell can borrow from, and that
// lives until the end of the call.

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

#include "gale/detail/record.hpp"
#include "gale/tuple.hpp"

namespace gale {

/// Emits the items of a list as the values of a tuple, for when their number is not fixed.
struct Spread {
  const List& values;
};

namespace detail {

/// A list or map: a u32 count, then a body. A map's cells are its keys and values in turn.
struct Packed {
  Type type;
  std::string bytes;
};

Packed pack(const Value& value);
Packed pack(const List& list);
Packed pack(const Map& map);

inline Cell stage(std::nullptr_t) { return {Type::null, {}}; }
inline Cell stage(ValueView value) { return value.cell(); }
inline Cell stage(const Bytes& bytes) { return {Type::bytes, bytes.data}; }
inline Packed stage(const List& list) { return pack(list); }
inline Packed stage(const Map& map) { return pack(map); }
Packed stage(const std::same_as<Value> auto& value) { return pack(value); }
bool stage(std::same_as<bool> auto truth) { return truth; }
std::int64_t stage(Integer auto number) { return to_int64(number); }
double stage(std::floating_point auto number) { return static_cast<double>(number); }
Cell stage(const std::convertible_to<std::string_view> auto& text) {
  return {Type::string, std::string_view(text)};
}

inline Cell to_cell(Cell cell) { return cell; }
inline Cell to_cell(const Packed& packed) { return {packed.type, packed.bytes}; }
inline Cell to_cell(const bool& truth) { return {Type::boolean, bytes_of(truth)}; }
inline Cell to_cell(const std::int64_t& number) { return {Type::integer, bytes_of(number)}; }
inline Cell to_cell(const double& number) { return {Type::real, bytes_of(number)}; }

/// The cells of a whole tuple or spread list.
class Row {
 public:
  explicit Row(const Tuple& tuple);
  explicit Row(Spread spread);

  std::span<const Cell> cells() const { return cells_; }

 private:
  std::vector<Packed> packed_;
  std::vector<Cell> cells_;
};

template <class T>
concept Stageable = requires(const T& value) { stage(value); };

template <class... Ts>
concept WholeRow = sizeof...(Ts) == 1 && (std::constructible_from<Row, const Ts&> && ...);

/// What `emit` takes: values, or one `Tuple`, or one `Spread`.
template <class... Ts>
concept Values = WholeRow<Ts...> || (Stageable<Ts> && ...);

}  // namespace detail
}  // namespace gale
