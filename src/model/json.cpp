#include "model/json.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "base/text.hpp"

using Json = nlohmann::json;

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(Json& json, const std::optional<T>& value) {
    json = value ? Json(*value) : Json();
  }
  static void from_json(const Json& json, std::optional<T>& value) {
    value = json.is_null() ? std::optional<T>() : json.get<T>();
  }
};

// JSON writes what is not finite as null.
template <>
struct nlohmann::adl_serializer<double> {
  static void to_json(Json& json, double number) { nlohmann::to_json(json, number); }
  static void from_json(const Json& json, double& number) {
    number = std::numeric_limits<double>::quiet_NaN();
    if (!json.is_null()) nlohmann::from_json(json, number);
  }
};

template <>
struct nlohmann::adl_serializer<gale::Value> {
  static void to_json(Json& json, const gale::Value& value) {
    using gale::Type;
    switch (value.type()) {
      case Type::null: json = nullptr; break;
      case Type::boolean: json = value.boolean(); break;
      case Type::integer: json = value.integer(); break;
      case Type::real: json = std::isfinite(value.real()) ? Json(value.real()) : Json(); break;
      case Type::string: json = value.str(); break;
      case Type::bytes: json = hexadecimal(value.bytes()); break;
      case Type::list: json = value.list(); break;
      case Type::map: json = value.map(); break;
    }
  }

  static void from_json(const Json& json, gale::Value& value) {
    if (json.is_boolean()) value = json.get<bool>();
    if (json.is_number_float()) value = json.get<double>();
    if (json.is_number_integer()) {
      value = json.is_number_unsigned() ? gale::Value(json.get<std::uint64_t>())
                                        : gale::Value(json.get<std::int64_t>());
    }
    if (json.is_string()) value = json.get<std::string>();
    if (json.is_array()) value = json.get<gale::List>();
    if (json.is_object()) value = json.get<gale::Map>();
  }

  static std::string hexadecimal(std::string_view bytes) {
    const auto* begin = reinterpret_cast<const unsigned char*>(bytes.data());
    return fmt::format("{:02x}", fmt::join(begin, begin + bytes.size(), ""));
  }
};

namespace gale {

NLOHMANN_JSON_SERIALIZE_ENUM(Type, {{Type::null, "null"},
                                    {Type::boolean, "boolean"},
                                    {Type::integer, "integer"},
                                    {Type::real, "real"},
                                    {Type::string, "string"},
                                    {Type::bytes, "bytes"},
                                    {Type::list, "list"},
                                    {Type::map, "map"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Field, name, type)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FileLocation, path, streamed)

static void to_json(Json& json, const Config& config) { json = config.entries(); }
static void from_json(const Json& json, Config& config) { config = Config(json.get<Map>()); }

std::string to_string(const Value& value) {
  return Json(value).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace gale

namespace gale::placement {

static void to_json(Json& json, GroupingKind grouping) {
  json = model::kGroupingNames.at(static_cast<std::size_t>(grouping));
}
static void from_json(const Json& json, GroupingKind& grouping) {
  const auto* name = std::ranges::find(model::kGroupingNames, json.get<std::string>());
  if (name == model::kGroupingNames.end()) throw Error("a control message has an unknown grouping");
  grouping = static_cast<GroupingKind>(name - model::kGroupingNames.begin());
}

static void to_json(Json& json, const Executor& executor) {
  json = {executor.first, executor.last};
}
static void from_json(const Json& json, Executor& executor) { executor = {json.at(0), json.at(1)}; }

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Slot, supervisor, port)

}  // namespace gale::placement

namespace gale::model {

NLOHMANN_JSON_SERIALIZE_ENUM(ComponentKind,
                             {{ComponentKind::spout, "spout"}, {ComponentKind::bolt, "bolt"}})

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stream, id, fields)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Input, component, stream, grouping, key, rate)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Component, id, kind, parallelism, load, config, streams, inputs,
                                   expects, files, bounded, has_finish)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TopologySpec, name, config, components)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HistogramSummary, count, p50, p99, max)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TaskStats, task, executed, emitted, untracked, acked, failed,
                                   dropped, errors, last_error, positions, counters, gauges,
                                   histograms)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ExecutorStats, executor, cpu_seconds, blocked_seconds,
                                   ledger_full, bytes_to, tasks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkerStats, peak_resident_bytes, refused_connections, executors)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Description, topology)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Measurements, loads, rates)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Submission, topology, overrides, command, files, measured)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AssignmentRecord, version, workers, hosts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Deployment, topology_id, submission, assignment)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Launch, deployment, slot, incarnation, link_secret)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Directive, open, active, round, finished_bolts, stop,
                                   grace_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Endpoint, address, port, incarnation)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Orders, directive, peers, positions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fault, message, transient)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkerState, ready, started, exhausted, round, quiet,
                                   broken_links, first_failure, fault)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkerStart, pid)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkerExit, status, signal, error)

namespace {

constexpr std::array kToWorkerKinds = {"launch", "orders"};
constexpr std::array kFromWorkerKinds = {"endpoint", "state", "stats", "start", "exit"};

const auto& kinds_of(const ToWorker& /*message*/) { return kToWorkerKinds; }
const auto& kinds_of(const FromWorker& /*message*/) { return kFromWorkerKinds; }

template <class T>
concept Variant = requires { std::variant_size<T>::value; };

Json encode(const auto& message) { return message; }

Json encode(const Variant auto& message) {
  return {{kinds_of(message).at(message.index()),
           std::visit([](const auto& alternative) { return Json(alternative); }, message)}};
}

template <class T>
  requires(!Variant<T>)
void decode(const Json& json, T& message) {
  json.get_to(message);
}

template <std::size_t kIndex = 0, Variant T>
void decode(const Json& json, T& message) {
  if constexpr (kIndex == std::variant_size_v<T>) {
    throw Error("a control message is of no known kind");
  } else if (const auto body = json.find(kinds_of(message)[kIndex]); body != json.end()) {
    body->get_to(message.template emplace<kIndex>());
  } else {
    decode<kIndex + 1>(json, message);
  }
}

// A message that holds bytes which are not UTF-8 travels as CBOR, which does not mind them.
constexpr const char* kCborKey = "cbor";

std::string dump(const Json& json) {
  try {
    return json.dump();
  } catch (const Json::type_error&) {
    return Json{{kCborKey, Json::to_cbor(json)}}.dump();
  }
}

// The parser takes any depth, but all that walks its result recurses.
void check_depth(const Json& json, int depth) {
  if (!json.is_structured()) return;
  if (depth == kMaxJsonDepth)
    throw Error(fmt::format("JSON is nested more than {} deep", kMaxJsonDepth));
  for (const Json& item : json) check_depth(item, depth + 1);
}

Json parse(std::string_view text) {
  Json json = Json::parse(text);
  check_depth(json, 0);
  return json;
}

}  // namespace

template <class T>
std::string to_json(const T& message) {
  Json json = encode(message);
  json["protocol"] = kProtocolVersion;
  return dump(json);
}

template <class T>
T from_json(std::string_view text) try {
  Json json = parse(text);
  if (json.contains(kCborKey))
    json = Json::from_cbor(json[kCborKey].get<std::vector<std::uint8_t>>());
  if (const int version = json.at("protocol"); version != kProtocolVersion) {
    throw Error(
        fmt::format("the other side speaks protocol {} and this one {}; build the topology "
                    "with the same version of Gale",
                    version, kProtocolVersion));
  }
  T message;
  decode(json, message);
  return message;
} catch (const Json::exception& error) {
  throw Error(fmt::format("malformed control message: {}", abridged(error.what(), 200)));
}

template std::string to_json(const Description&);
template std::string to_json(const Submission&);
template std::string to_json(const AssignmentRecord&);
template std::string to_json(const ToWorker&);
template std::string to_json(const FromWorker&);
template Description from_json(std::string_view);
template Submission from_json(std::string_view);
template AssignmentRecord from_json(std::string_view);
template ToWorker from_json(std::string_view);
template FromWorker from_json(std::string_view);

Value parse_value(std::string_view text) {
  try {
    return parse(text).get<Value>();
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw Error(
        abridged(message.substr(message.find("] ") + 2), 300));  // without the library's code
  }
}

Value value_from_argument(std::string_view text) {
  try {
    return parse(text).get<Value>();
  } catch (const Json::exception&) {
    return text;
  }
}

std::string difference(const TopologySpec& expected, const TopologySpec& actual) {
  const auto by_id = [](const TopologySpec& topology) {
    Json json = topology;
    json["components"] = Json::object();
    for (const Component& component : topology.components)
      json["components"][component.id] = component;
    return json;
  };
  const Json before = by_id(expected);
  const Json changes = Json::diff(before, by_id(actual));
  if (changes.empty()) return "";

  const Json& change = changes.front();
  const std::string path = change.at("path");
  if (change.at("op") == "add") return fmt::format("{} is new", path);
  if (change.at("op") == "remove") return fmt::format("{} is missing", path);
  // A setting may be a password.
  if (path.find("/config/") != std::string::npos) return fmt::format("{} has another value", path);
  return fmt::format("{} is {}, not {}", path, gale::to_string(change.at("value").get<Value>()),
                     gale::to_string(before.at(Json::json_pointer(path)).get<Value>()));
}

}  // namespace gale::model
