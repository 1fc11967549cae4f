#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gale::store {

/// A cluster's records: JSON texts, each under a folder and a name. Every call may throw `Error`.
class Store {
 public:
  struct Change {
    std::string folder;
    std::string name;
    std::optional<std::string> content;  // none: remove it
  };

  virtual ~Store() = default;

  /// The records of a folder, by name.
  virtual std::map<std::string, std::string> read(const std::string& folder) = 0;
  /// Durable on return; all of the changes or none.
  virtual void commit(const std::vector<Change>& changes) = 0;
};

/// The path of a store that lives only as long as its object.
inline constexpr const char* kInMemory = ":memory:";

/// A store for one nimbus, in a file that it makes if need be.
std::unique_ptr<Store> open_sqlite(const std::string& path);

}  // namespace gale::store
