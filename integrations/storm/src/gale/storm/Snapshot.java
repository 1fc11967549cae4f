package gale.storm;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.storm.Config;
import org.apache.storm.daemon.StormCommon;
import org.apache.storm.generated.ComponentCommon;
import org.apache.storm.generated.Grouping;
import org.apache.storm.generated.SharedMemory;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.SchedulerAssignment;
import org.apache.storm.scheduler.SupervisorDetails;
import org.apache.storm.scheduler.Topologies;
import org.apache.storm.scheduler.TopologyDetails;
import org.apache.storm.scheduler.WorkerSlot;
import org.apache.storm.shade.net.minidev.json.JSONValue;
import org.apache.storm.utils.Utils;

/** Storm's view of a cluster as the JSON values of a Gale snapshot. */
final class Snapshot {
  /** Other settings mean nothing to a scheduler, and may be passwords. */
  private static final List<String> SCHEDULING_KEYS =
      List.of("isolation.scheduler.", "jstorm.reserve.workers", "nimbus.even.rebalance.",
          "resource.aware.scheduler.", "storm.worker.min.cpu.", "supervisor.monitor.frequency.secs",
          "task.on.differ.node", "topology.component.", "topology.priority", "topology.ras.",
          "topology.scheduler.", "topology.spread.components", "topology.worker.max.heap.size.mb",
          "use.single.node.assignment", "use.userdefine.assignment");

  private final Map<String, Object> defaults = Utils.readDefaultConfig();
  private final Map<String, Object> clusterConfig;
  // Storm 2 does not tell a supervisor's uptime, so it counts from its first round here.
  private final Map<String, Long> firstSeenMillis = new HashMap<>();

  Snapshot(Map<String, Object> clusterConfig) {
    this.clusterConfig = clusterConfig;
  }

  Map<String, Object> of(Topologies topologies, Cluster cluster) {
    Map<String, Object> supervisors = new TreeMap<>();
    Map<String, String> racks = cluster.getHostToRack();
    firstSeenMillis.keySet().retainAll(cluster.getSupervisors().keySet());
    cluster.getSupervisors().forEach(
        (id, details) -> supervisors.put(id, supervisor(details, racks)));

    List<Object> described = new ArrayList<>();
    for (TopologyDetails topology : topologies.getTopologies()) {
      SchedulerAssignment assignment = cluster.getAssignmentById(topology.getId());
      described.add(topology(topology, assignment));
      // Workers outlive their supervisor. Gale would take them for dead if it were not listed.
      for (WorkerSlot slot : assignment == null ? Set.<WorkerSlot>of() : assignment.getSlots()) {
        supervisors.putIfAbsent(
            slot.getNodeId(), Map.of("id", slot.getNodeId(), "ports", List.of()));
      }
    }
    return Map.of("supervisors", new ArrayList<>(supervisors.values()), "topologies", described,
        "blacklist", new ArrayList<>(cluster.getBlacklistedHosts()), "greylist",
        cluster.getGreyListedSupervisors(), "config", settings(clusterConfig, defaults));
  }

  private Map<String, Object> supervisor(SupervisorDetails details, Map<String, String> racks) {
    Map<String, Object> json = new HashMap<>(
        Map.of("id", details.getId(), "ports", new ArrayList<>(details.getAllPorts())));
    if (details.getHost() == null) { // nimbus knows only that it has workers there
      return json;
    }
    long now = System.currentTimeMillis();
    json.putAll(Map.of("host", details.getHost(), "cpu", details.getTotalCpu(), "memory_mb",
        details.getTotalMemory(), "resources", details.getTotalGenericResources(), "uptime_secs",
        Math.max(0, now - firstSeenMillis.computeIfAbsent(details.getId(), id -> now)) / 1000));
    json.put("rack", racks.get(details.getHost()));
    return json;
  }

  /** What differs from the wider settings. Storm's defaults are no declared demands. */
  private static Map<String, Object> settings(Map<String, Object> own, Map<String, Object> wider) {
    Map<String, Object> kept = new TreeMap<>();
    own.forEach((key, value) -> {
      Object inherited = wider.get(key);
      boolean isSame = value instanceof Number && inherited instanceof Number
          ? ((Number) value).doubleValue() == ((Number) inherited).doubleValue()
          : Objects.equals(value, inherited);
      if (!isSame && SCHEDULING_KEYS.stream().anyMatch(key::startsWith)) {
        kept.put(key, value);
      }
    });
    return kept;
  }

  private Map<String, Object> topology(TopologyDetails details, SchedulerAssignment assignment) {
    Map<String, List<Object>> executors = new TreeMap<>();
    StormTopology graph = details.getTopology();
    Map<String, Object> declared = StormCommon.allComponents(graph);
    declared.keySet().forEach(id -> executors.put(id, new ArrayList<>()));
    details.getExecutorToComponent().forEach(
        (executor, id)
            -> executors.computeIfAbsent(id, system -> new ArrayList<>()).add(executor.toList()));

    Map<String, Object> config = Utils.merge(clusterConfig, details.getConf());
    List<Object> components = new ArrayList<>();
    List<Object> edges = new ArrayList<>();
    executors.forEach((id, ranges) -> {
      Map<String, Object> component = new HashMap<>(Map.of("id", id, "executor_list", ranges));
      if (declared.containsKey(id)) {
        ComponentCommon common = StormCommon.getComponentCommon(declared.get(id));
        Map<String, Object> own = ownConfig(common);
        component.putAll(Map.of("kind", graph.get_spouts().containsKey(id) ? "spout" : "bolt",
            "config", settings(own, config), "shared_memory", sharedMemory(graph, id)));
        component.put("load", own.get("gale.load"));
        addInputs(id, common, own.get("gale.rate"), declared.keySet(), edges);
      }
      components.add(component);
    });

    List<Object> workers = new ArrayList<>();
    if (assignment != null) {
      assignment.getSlotToExecutors().forEach((slot, held) -> {
        List<Object> ranges = new ArrayList<>();
        held.forEach(executor -> ranges.add(executor.toList()));
        workers.add(
            Map.of("supervisor", slot.getNodeId(), "port", slot.getPort(), "executors", ranges));
      });
    }
    Map<String, Object> json = new HashMap<>(Map.of("id", details.getId(), "workers",
        Math.max(1, details.getNumWorkers()), "uptime_secs", Math.max(0, details.getUpTime()),
        "config", settings(config, clusterConfig), "components", components, "edges", edges,
        "assignment", workers));
    json.put("name", config.get(Config.TOPOLOGY_NAME));
    String owner = details.getTopologySubmitter();
    json.put("owner", owner == null || owner.isEmpty() ? null : owner);
    return json;
  }

  @SuppressWarnings("unchecked")
  private static Map<String, Object> ownConfig(ComponentCommon common) {
    return common.is_set_json_conf() ? (Map<String, Object>) JSONValue.parse(common.get_json_conf())
                                     : Map.of();
  }

  /** `rate` is one number for all of a bolt's inputs, or a map from source to number. */
  private static void addInputs(
      String id, ComponentCommon common, Object rate, Set<String> declared, List<Object> edges) {
    common.get_inputs().forEach((stream, grouping) -> {
      String source = stream.get_componentId();
      if (declared.contains(source)) {
        Map<String, Object> edge =
            new HashMap<>(Map.of("from", source, "to", id, "grouping", nameOf(grouping)));
        edge.put("rate", rate instanceof Map ? ((Map<?, ?>) rate).get(source) : rate);
        edges.add(edge);
      }
    });
  }

  private static String nameOf(Grouping grouping) {
    switch (grouping.getSetField()) {
      case FIELDS: return grouping.get_fields().isEmpty() ? "global" : "fields";
      case SHUFFLE: return "shuffle";
      case LOCAL_OR_SHUFFLE: return "local-or-shuffle";
      case NONE: return "none";
      case ALL: return "all";
      case DIRECT: return "direct";
      default: return "custom";
    }
  }

  private static List<Object> sharedMemory(StormTopology graph, String component) {
    List<Object> regions = new ArrayList<>();
    if (graph.is_set_component_to_shared_memory()) {
      for (String name : graph.get_component_to_shared_memory().getOrDefault(component, Set.of())) {
        SharedMemory region = graph.get_shared_memory().get(name);
        regions.add(Map.of("name", name, "on_heap_mb", region.get_on_heap(), "off_heap_worker_mb",
            region.get_off_heap_worker(), "off_heap_node_mb", region.get_off_heap_node()));
      }
    }
    return regions;
  }
}
