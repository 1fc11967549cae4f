#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

namespace gale::scheduler {

/// Finds the item with the least key, again and again, among items whose keys only ever rise and
/// which never come back once they have no key. Ties go to the lowest item.
template <class Key>
class LazyHeap {
 public:
  using KeyOf = std::function<std::optional<Key>(std::size_t)>;

  /// The items are 0 to `count` - 1.
  LazyHeap(std::size_t count, KeyOf key_of) : key_of_(std::move(key_of)) {
    for (std::size_t item = 0; item < count; ++item) {
      if (const auto key = key_of_(item)) heap_.emplace_back(*key, item);
    }
    std::ranges::make_heap(heap_, std::greater());
  }

  std::optional<std::size_t> least() {
    while (!heap_.empty()) {
      const std::size_t item = heap_.front().second;
      const std::optional<Key> key = key_of_(item);
      if (key == heap_.front().first) return item;
      std::ranges::pop_heap(heap_, std::greater());
      heap_.pop_back();
      if (!key) continue;
      heap_.emplace_back(*key, item);
      std::ranges::push_heap(heap_, std::greater());
    }
    return std::nullopt;
  }

 private:
  KeyOf key_of_;
  std::vector<std::pair<Key, std::size_t>> heap_;
};

}  // namespace gale::scheduler
