// Lists and maps, to and from their packed form, and the views that read tuples.

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "gale/detail/staging.hpp"
#include "model/topology.hpp"

namespace gale {
namespace {

using detail::Cell;
using detail::Packed;
using Count = std::uint32_t;

constexpr int kMaxNesting = 100;

Packed pack_value(const Value& value, int depth);

Packed pack_items(Type type, const std::vector<Packed>& items) {
  std::vector<Cell> cells;
  cells.reserve(items.size());
  for (const Packed& item : items) cells.push_back(detail::to_cell(item));
  const std::size_t size = detail::body_size(std::span<const Cell>(cells));
  // Far enough over the limit, the table's offsets would overflow before an emit could object.
  if (size > kMaxTupleBytes) {
    throw Error(fmt::format("a {} of {} is over the limit of {} for a tuple", name_of(type),
                            format_bytes(size), format_bytes(kMaxTupleBytes)));
  }
  Packed packed{type, std::string(sizeof(Count) + size, '\0')};
  detail::store(packed.bytes.data(), static_cast<Count>(cells.size()));
  detail::pack_body(packed.bytes.data() + sizeof(Count), std::span<const Cell>(cells));
  return packed;
}

Packed pack_list(const List& list, int depth) {
  std::vector<Packed> items;
  items.reserve(list.size());
  for (const Value& item : list) items.push_back(pack_value(item, depth + 1));
  return pack_items(Type::list, items);
}

Packed pack_map(const Map& map, int depth) {
  std::vector<Packed> items;
  items.reserve(map.size() * 2);
  for (const auto& [key, item] : map) {
    items.push_back({Type::string, key});
    items.push_back(pack_value(item, depth + 1));
  }
  return pack_items(Type::map, items);
}

Packed pack_value(const Value& value, int depth) {
  if (depth > kMaxNesting) throw Error(fmt::format("a value is nested over {} deep", kMaxNesting));
  const auto scalar = [&](auto content) {
    return Packed{value.type(), std::string(detail::bytes_of(content))};
  };
  switch (value.type()) {
    case Type::null: break;
    case Type::boolean: return scalar(value.boolean());
    case Type::integer: return scalar(value.integer());
    case Type::real: return scalar(value.real());
    case Type::string: return {Type::string, value.str()};
    case Type::bytes: return {Type::bytes, value.bytes()};
    case Type::list: return pack_list(value.list(), depth);
    case Type::map: return pack_map(value.map(), depth);
  }
  return {Type::null, {}};
}

Cell item_of(Cell container, std::size_t index) {
  const char* const bytes = container.bytes.data();
  return detail::cell_at(bytes + sizeof(Count), detail::load<Count>(bytes), index);
}

void check_index(ValueView container, std::size_t index) {
  if (index < container.size()) return;
  throw Error(fmt::format("a {} of {} items has none at position {}", name_of(container.type()),
                          container.size(), index));
}

std::string title_of(const detail::Schema& schema) {
  return fmt::format("stream '{}' of '{}'", schema.stream, schema.component);
}

}  // namespace

Packed detail::pack(const Value& value) { return pack_value(value, 0); }
Packed detail::pack(const List& list) { return pack_list(list, 0); }
Packed detail::pack(const Map& map) { return pack_map(map, 0); }

detail::Row::Row(const Tuple& tuple) {
  cells_.reserve(tuple.size());
  for (std::size_t i = 0; i < tuple.size(); ++i) cells_.push_back(tuple[i].cell());
}

detail::Row::Row(Spread spread) {
  packed_.reserve(spread.values.size());
  cells_.reserve(spread.values.size());
  for (const Value& value : spread.values) {
    cells_.push_back(to_cell(packed_.emplace_back(pack(value))));
  }
}

std::size_t ValueView::size() const {
  if (type() == Type::map) return detail::load<Count>(cell_.bytes.data()) / 2;
  return detail::load<Count>(as(Type::list).data());
}

ValueView ValueView::at(std::size_t index) const {
  check_index(*this, index);
  return ValueView(item_of(cell_, type() == Type::map ? (index * 2) + 1 : index));
}

std::string_view ValueView::key_at(std::size_t index) const {
  const Cell map{Type::map, as(Type::map)};
  check_index(*this, index);
  return item_of(map, index * 2).bytes;
}

std::optional<ValueView> ValueView::find(std::string_view key) const {
  const Cell map{Type::map, as(Type::map)};
  const auto key_of = [&](std::size_t entry) { return item_of(map, entry * 2).bytes; };
  const auto entries = std::views::iota(std::size_t{0}, size());
  const auto found = std::ranges::lower_bound(entries, key, {}, key_of);
  if (found == entries.end() || key_of(*found) != key) return std::nullopt;
  return at(*found);
}

Value ValueView::copy() const {
  switch (type()) {
    case Type::null: break;
    case Type::boolean: return boolean();
    case Type::integer: return integer();
    case Type::real: return real();
    case Type::string: return str();
    case Type::bytes: return Bytes{std::string(bytes())};
    case Type::list: {
      List list;
      list.reserve(size());
      for (std::size_t i = 0; i < size(); ++i) list.push_back(at(i).copy());
      return list;
    }
    case Type::map: {
      Map map;
      for (std::size_t i = 0; i < size(); ++i) map.emplace_hint(map.end(), key_at(i), at(i).copy());
      return map;
    }
  }
  return {};
}

List Tuple::copy() const {
  List values;
  values.reserve(size());
  for (std::size_t i = 0; i < size(); ++i) values.push_back(at(i).copy());
  return values;
}

std::size_t Tuple::index_of(std::string_view name) const {
  const auto found = std::ranges::find(fields(), name, &Field::name);
  if (found != fields().end()) return found - fields().begin();
  throw Error(fmt::format("{} has no field '{}'; {}", title_of(*schema_), name,
                          suggestion(name, model::Stream{stream(), fields()}.field_names())));
}

void Tuple::throw_no_position(std::int64_t position) const {
  throw Error(fmt::format("{} has no field at position {}; it has {}, counted from 0",
                          title_of(*schema_), position, size()));
}

void Tuple::throw_wrong_type(std::size_t index, Type wanted) const {
  throw Error(fmt::format("field '{}' of {} is of type {}, but was read as {}",
                          fields()[index].name, title_of(*schema_), name_of(at(index).type()),
                          name_of(wanted)));
}

}  // namespace gale
