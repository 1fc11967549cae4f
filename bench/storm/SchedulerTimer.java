import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.daemon.nimbus.Nimbus;
import org.apache.storm.metric.StormMetricsRegistry;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.ExecutorDetails;
import org.apache.storm.scheduler.IScheduler;
import org.apache.storm.scheduler.SupervisorDetails;
import org.apache.storm.scheduler.Topologies;
import org.apache.storm.scheduler.TopologyDetails;
import org.apache.storm.scheduler.resource.normalization.ResourceMetrics;
import org.apache.storm.testing.TestWordCounter;
import org.apache.storm.testing.TestWordSpout;
import org.apache.storm.topology.BoltDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.utils.Utils;

/**
 * Prints the least seconds that one of Storm's scheduler classes, named by the argument, takes for
 * the snapshot on standard input. It reads only what the benchmark's snapshots have: nothing runs
 * yet, components are in id order, and each executor has one task.
 */
public final class SchedulerTimer {
  private static final long PATIENCE_NANOS = 15_000_000_000L;
  private static final int MOST_RUNS = 20;

  private SchedulerTimer() {}

  private static TopologyDetails topology(JsonNode json, Map<String, Object> clusterConfig) {
    TopologyBuilder builder = new TopologyBuilder();
    Map<String, BoltDeclarer> bolts = new HashMap<>();
    Map<ExecutorDetails, String> executors = new HashMap<>();
    for (JsonNode component : json.get("components")) {
      String id = component.get("id").asText();
      int count = component.get("executors").asInt();
      if (component.get("kind").asText().equals("spout")) {
        builder.setSpout(id, new TestWordSpout(), count);
      } else {
        bolts.put(id, builder.setBolt(id, new TestWordCounter(), count));
      }
      for (int i = 0; i < count; i++) {
        executors.put(new ExecutorDetails(executors.size() + 1, executors.size() + 1), id);
      }
    }
    for (JsonNode edge : json.get("edges")) {
      bolts.get(edge.get("to").asText()).shuffleGrouping(edge.get("from").asText());
    }
    String id = json.get("id").asText();
    int workers = json.get("workers").asInt();
    Map<String, Object> config = new HashMap<>(clusterConfig);
    config.putAll(Map.of(Config.TOPOLOGY_NAME, id, Config.TOPOLOGY_WORKERS, workers));
    return new TopologyDetails(id, config, builder.createTopology(), workers, executors, "user");
  }

  private static Cluster cluster(JsonNode snapshot, Map<String, Object> config) {
    Map<String, SupervisorDetails> supervisors = new HashMap<>();
    for (JsonNode json : snapshot.get("supervisors")) {
      String id = json.get("id").asText();
      List<Integer> ports = new ArrayList<>();
      json.get("ports").forEach(port -> ports.add(port.asInt()));
      Map<String, Double> capacity = Map.of(
          Config.SUPERVISOR_CPU_CAPACITY, 400.0, Config.SUPERVISOR_MEMORY_CAPACITY_MB, 4096.0);
      supervisors.put(id, new SupervisorDetails(id, id, null, ports, capacity));
    }
    Map<String, TopologyDetails> topologies = new HashMap<>();
    for (JsonNode json : snapshot.get("topologies")) {
      topologies.put(json.get("id").asText(), topology(json, config));
    }
    return new Cluster(new Nimbus.StandaloneINimbus(),
        new ResourceMetrics(new StormMetricsRegistry()), supervisors, new HashMap<>(),
        new Topologies(topologies), config);
  }

  @SuppressWarnings("unchecked")
  public static void main(String[] args) throws Exception {
    PrintStream result = System.out;
    System.setOut(System.err); // Storm logs there
    ObjectMapper json = new ObjectMapper();
    JsonNode snapshot = json.readTree(System.in);
    Map<String, Object> config = Utils.readDefaultConfig();
    config.putAll(json.convertValue(snapshot.get("config"), Map.class));
    config.put(Config.TOPOLOGY_ACKER_EXECUTORS, 0);
    config.put(Config.TOPOLOGY_RAS_CONSTRAINT_MAX_STATE_SEARCH, 100_000);

    IScheduler scheduler = (IScheduler) Class.forName(args[0]).getConstructor().newInstance();
    scheduler.prepare(config, new StormMetricsRegistry());
    long least = Long.MAX_VALUE;
    long end = System.nanoTime() + PATIENCE_NANOS;
    for (int run = 0; run < MOST_RUNS && System.nanoTime() < end; run++) {
      Cluster cluster = cluster(snapshot, config);
      long start = System.nanoTime();
      scheduler.schedule(cluster.getTopologies(), cluster);
      least = Math.min(least, System.nanoTime() - start);
      for (TopologyDetails topology : cluster.getTopologies()) {
        if (!cluster.getUnassignedExecutors(topology).isEmpty()) {
          System.err.println("left unscheduled: " + cluster.getStatus(topology.getId()));
          result.println("nan");
          System.exit(0);
        }
      }
    }
    result.println(least / 1e9);
    System.exit(0);
  }
}
