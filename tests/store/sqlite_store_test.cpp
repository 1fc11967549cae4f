#include <gmock/gmock.h>

#include "store/store.hpp"
#include "support/expect.hpp"
#include "support/temp_dir.hpp"

namespace gale::store {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

TEST(SqliteStore, KeepsRecordsAcrossLives) {
  const test::TempDir dir;
  open_sqlite(dir.path("db"))->commit({{"a", "x", "1"}, {"a", "y", "2"}, {"b", "x", "3"}});
  open_sqlite(dir.path("db"))->commit({{"a", "x", "4"}, {"a", "y"}, {"a", "never there"}});
  const auto store = open_sqlite(dir.path("db"));
  EXPECT_THAT(store->read("a"), ElementsAre(Pair("x", "4")));
  EXPECT_THAT(store->read("b"), ElementsAre(Pair("x", "3")));
  EXPECT_THAT(store->read("c"), ElementsAre());
}

TEST(SqliteStore, NamesStayText) {
  const std::string name = "'); DROP TABLE records; --";
  const auto store = open_sqlite(kInMemory);
  store->commit({{name, name, ""}});
  EXPECT_THAT(store->read(name), ElementsAre(Pair(name, "")));
}

TEST(SqliteStore, RefusesAFileThatItCannotRead) {
  const test::TempDir dir;
  const std::string text = dir.write("notes", std::string(5000, 'x'));
  EXPECT_THAT(test::error_of([&] { open_sqlite(text); }),
              HasSubstr("notes' failed: file is not a database"));

  open_sqlite(dir.path("db"));
  std::string newer = dir.read("db");
  newer.at(63) = 2;  // the last byte of user_version
  EXPECT_THAT(test::error_of([&] { open_sqlite(dir.write("db", newer)); }),
              HasSubstr("has format 2"));
}

}  // namespace
}  // namespace gale::store
