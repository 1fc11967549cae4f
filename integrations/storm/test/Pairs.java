import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.generated.ExecutorSummary;
import org.apache.storm.generated.TopologyInfo;
import org.apache.storm.shade.net.minidev.json.JSONValue;
import org.apache.storm.testing.TestWordCounter;
import org.apache.storm.testing.TestWordSpout;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.utils.NimbusClient;
import org.apache.storm.utils.Utils;

/**
 * "submit" starts two pairs of a spout and a bolt on two workers, named so that Storm's own
 * scheduler would split both. "show" prints nimbus's view of them as the last line.
 */
public final class Pairs {
  private Pairs() {}

  public static void main(String[] args) throws Exception {
    if (args[0].equals("submit")) {
      TopologyBuilder builder = new TopologyBuilder();
      builder.setSpout("s1", new TestWordSpout()).addConfiguration("gale.load", 0.5).setCPULoad(30);
      builder.setSpout("s2", new TestWordSpout());
      builder.setBolt("b1", new TestWordCounter())
          .shuffleGrouping("s2")
          .addConfiguration("gale.rate", Map.of("s2", 7));
      builder.setBolt("b2", new TestWordCounter()).globalGrouping("s1");
      Map<String, Object> config = Map.of(Config.TOPOLOGY_WORKERS, 2,
          Config.EXECUTOR_METRICS_FREQUENCY_SECS, 1, "db.password", "hunter2");
      StormSubmitter.submitTopology("pairs", config, builder.createTopology());
      return;
    }
    try (NimbusClient nimbus = NimbusClient.Builder.withConf(Utils.readStormConfig()).build()) {
      TopologyInfo info = nimbus.getClient().getTopologyInfoByName("pairs");
      Map<String, TreeSet<String>> workers = new TreeMap<>();
      int emitting = 0;
      for (ExecutorSummary executor : info.get_executors()) {
        workers.computeIfAbsent(Integer.toString(executor.get_port()), port -> new TreeSet<>())
            .add(executor.get_component_id());
        boolean emits = executor.is_set_stats()
            && !executor.get_stats().get_emitted().getOrDefault(":all-time", Map.of()).isEmpty();
        emitting += emits && List.of("b1", "b2").contains(executor.get_component_id()) ? 1 : 0;
      }
      System.out.println(JSONValue.toJSONString(Map.of("status",
          String.valueOf(info.get_sched_status()), "workers", workers, "bolts at work", emitting)));
    }
  }
}
