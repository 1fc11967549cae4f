#include "components/input_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "base/error.hpp"

namespace gale::components {

InputFiles::InputFiles(const model::TopologySpec& topology) {
  for (const model::Component& component : topology.components) {
    for (const std::string& path : component.files) {
      try {
        add(path, static_cast<int>(model::task_count(topology, component)));
      } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", model::title_of(component), error.what()));
      }
    }
  }
}

void InputFiles::add(const std::string& path, int readers) {
  if (const auto known = locations_.find(path); known != locations_.end()) {
    if (!known->second.streamed) return;
    throw Error(
        fmt::format("{} has another reader, and can be read only once", title_of_input(path)));
  }

  // Opening a named pipe would otherwise wait for its writer.
  Fd file = path == "-" ? Fd(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0))
                        : Fd::open(path, O_RDONLY | O_NONBLOCK);
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0)
    throw_errno("cannot read " + title_of_input(path));
  if (S_ISDIR(status.st_mode)) {
    throw Error(fmt::format("{} is a folder, not a file", title_of_input(path)));
  }

  // A name such as /dev/stdin means something else in a worker.
  std::error_code nameless;
  const std::filesystem::path real_path = std::filesystem::canonical(path, nameless);
  if (path != "-" && S_ISREG(status.st_mode) && !nameless) {
    locations_[path] = {real_path};
  } else {
    locations_[path] = {feeders_.emplace_back(std::move(file), readers).path(), true};
  }
}

std::string title_of_input(const std::string& path) {
  return path == "-" ? "standard input" : fmt::format("'{}'", path);
}

}  // namespace gale::components
