#pragma once

#include <string>
#include <string_view>

namespace gale::test {

/// A fresh folder that is removed, with all in it, on destruction.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  std::string path(std::string_view name) const;
  /// Writes a file and returns its path.
  std::string write(std::string_view name, std::string_view content) const;
  /// A missing file reads as empty.
  std::string read(std::string_view name) const;

 private:
  std::string root_;
};

}  // namespace gale::test
