#include "transport/wire.hpp"

#include <fmt/format.h>

#include <numeric>

#include "gale/detail/record.hpp"

namespace gale::transport {
namespace {

std::string greeting(std::string_view password) {
  return fmt::format("gale {} {}", model::kProtocolVersion, password);
}

// The time taken must not show how much of a guess was right.
bool same_secret(std::string_view guess, std::string_view secret) {
  return guess.size() == secret.size() &&
         std::transform_reduce(guess.begin(), guess.end(), secret.begin(), 0, std::bit_or<>(),
                               std::bit_xor<>()) == 0;
}

}  // namespace

std::string encode(const Hello& hello, std::string_view password) {
  return std::string(detail::bytes_of(hello)) + greeting(password);
}

std::optional<Hello> decode_hello(std::string_view frame, std::string_view password) {
  if (frame.size() < sizeof(Hello)) return std::nullopt;
  if (!same_secret(frame.substr(sizeof(Hello)), greeting(password))) return std::nullopt;
  return detail::load<Hello>(frame.data());
}

}  // namespace gale::transport
