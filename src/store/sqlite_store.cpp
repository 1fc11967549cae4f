#include <fmt/format.h>
#include <sqlite3.h>

#include <initializer_list>

#include "gale/basics.hpp"
#include "store/store.hpp"

namespace gale::store {
namespace {

constexpr std::string_view kFormatVersion = "1";

class SqliteStore final : public Store {
 public:
  explicit SqliteStore(std::string path) : path_(std::move(path)) {
    sqlite3* opened = nullptr;
    const int result = sqlite3_open(path_.c_str(), &opened);
    database_.reset(opened);
    require(result, SQLITE_OK);

    const std::string version = execute("PRAGMA user_version").at(0).at(0);
    if (version == "0") {
      execute(
          "CREATE TABLE IF NOT EXISTS records (folder TEXT, name TEXT, content TEXT NOT NULL, "
          "PRIMARY KEY (folder, name))");
      execute(fmt::format("PRAGMA user_version = {}", kFormatVersion));
    } else if (version != kFormatVersion) {
      throw Error(fmt::format("the store '{}' has format {}, but this version of Gale reads {}",
                              path_, version, kFormatVersion));
    }
  }

  std::map<std::string, std::string> read(const std::string& folder) override {
    std::map<std::string, std::string> records;
    for (Row& row : execute("SELECT name, content FROM records WHERE folder = ?", {folder})) {
      records.emplace(std::move(row.at(0)), std::move(row.at(1)));
    }
    return records;
  }

  void commit(const std::vector<Change>& changes) override {
    execute("BEGIN IMMEDIATE");
    try {
      for (const auto& [folder, name, content] : changes) {
        if (content) {
          execute("REPLACE INTO records VALUES (?, ?, ?)", {folder, name, *content});
        } else {
          execute("DELETE FROM records WHERE folder = ? AND name = ?", {folder, name});
        }
      }
      execute("COMMIT");
    } catch (const Error&) {
      // Some errors have rolled back already, and then this one fails, harmlessly.
      sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
      throw;
    }
  }

 private:
  using Row = std::vector<std::string>;

  std::vector<Row> execute(const std::string& sql,
                           std::initializer_list<std::string_view> texts = {}) {
    sqlite3_stmt* prepared = nullptr;
    require(sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &prepared, nullptr), SQLITE_OK);
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement(prepared,
                                                                               sqlite3_finalize);
    int parameter = 0;
    for (const std::string_view text : texts) {
      require(sqlite3_bind_text64(prepared, ++parameter, text.data(), text.size(), SQLITE_STATIC,
                                  SQLITE_UTF8),
              SQLITE_OK);
    }

    std::vector<Row> rows;
    int result = SQLITE_OK;
    while ((result = sqlite3_step(prepared)) == SQLITE_ROW) {
      Row& row = rows.emplace_back();
      for (int column = 0; column < sqlite3_column_count(prepared); ++column) {
        const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(prepared, column));
        row.emplace_back(text, sqlite3_column_bytes(prepared, column));
      }
    }
    require(result, SQLITE_DONE);
    return rows;
  }

  void require(int result, int wanted) const {
    if (result == wanted) return;
    throw Error(fmt::format("the store '{}' failed: {}", path_, sqlite3_errmsg(database_.get())));
  }

  std::string path_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database_{nullptr, sqlite3_close};
};

}  // namespace

std::unique_ptr<Store> open_sqlite(const std::string& path) {
  return std::make_unique<SqliteStore>(path);
}

}  // namespace gale::store
