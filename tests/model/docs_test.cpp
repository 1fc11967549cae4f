#include <gmock/gmock.h>

#include <fstream>
#include <sstream>

#include "model/settings.hpp"

namespace gale::model {
namespace {

TEST(Docs, ListEverySetting) {
  std::ostringstream page;
  page << std::ifstream(DOCS_DIR "/api.md").rdbuf();
  for (const std::string& key : known_keys())
    EXPECT_THAT(page.str(), testing::HasSubstr("| `" + key + "` |"));
}

}  // namespace
}  // namespace gale::model
