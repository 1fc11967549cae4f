#pragma once

#include <list>

#include "components/spool.hpp"
#include "model/messages.hpp"

namespace gale::components {

/// The `File` arguments of a topology, for as long as it runs on this machine. A regular file is
/// read where it is; standard input, a pipe or a device is spooled.
class InputFiles {
 public:
  /// Throws `Error`, naming the component and the file, if one cannot be read.
  explicit InputFiles(const model::TopologySpec& topology);

  const model::FileLocations& locations() const { return locations_; }

 private:
  void add(const std::string& path, int readers);

  model::FileLocations locations_;
  std::list<SpoolFeeder> feeders_;
};

/// "'words.txt'", or "standard input".
std::string title_of_input(const std::string& path);

}  // namespace gale::components
