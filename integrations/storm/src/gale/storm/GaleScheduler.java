package gale.storm;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.storm.metric.StormMetricsRegistry;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.IScheduler;
import org.apache.storm.scheduler.Topologies;
import org.apache.storm.scheduler.TopologyDetails;
import org.apache.storm.shade.net.minidev.json.JSONValue;
import org.apache.storm.shade.net.minidev.json.parser.ParseException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has `gale plan` make each of Storm's scheduling rounds. It decides nothing itself. */
public final class GaleScheduler implements IScheduler {
  private static final Logger LOG = LoggerFactory.getLogger(GaleScheduler.class);

  private Snapshot snapshot;
  private String command;
  private String scheduler;
  private long timeoutMillis;

  @Override
  public void prepare(Map<String, Object> config, StormMetricsRegistry metrics) {
    snapshot = new Snapshot(config);
    command = String.valueOf(config.getOrDefault("gale.command", "gale"));
    scheduler = String.valueOf(config.getOrDefault("gale.scheduler", "traffic"));
    timeoutMillis = (long) (Double.parseDouble(String.valueOf(
                                config.getOrDefault("gale.scheduler.timeout.secs", 10)))
        * 1000);
  }

  @Override
  public void schedule(Topologies topologies, Cluster cluster) {
    if (topologies.getTopologies().isEmpty()) {
      return;
    }
    // An exception from here would halt nimbus.
    try {
      Object answer = JSONValue.parseWithException(
          plan(JSONValue.toJSONString(snapshot.of(topologies, cluster))));
      new Answer(answer, topologies, cluster).apply();
    } catch (IOException | ParseException | RuntimeException error) {
      LOG.error("gale plan failed, so this round changes nothing", error);
      for (TopologyDetails topology : topologies.getTopologies()) {
        cluster.setStatus(topology.getId(), "gale plan failed: " + error.getMessage());
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public Map<String, Object> config() {
    return Map.of();
  }

  // Files, so that neither side can block on a full pipe.
  private String plan(String input) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("gale-plan");
    Path in = folder.resolve("snapshot");
    Path out = folder.resolve("answer");
    Path errors = folder.resolve("errors");
    try {
      Process process = new ProcessBuilder(command, "plan", "--scheduler", scheduler, "--json", "-")
                            .redirectInput(Files.writeString(in, input).toFile())
                            .redirectOutput(out.toFile())
                            .redirectError(errors.toFile())
                            .start();
      if (!process.waitFor(timeoutMillis, TimeUnit.MILLISECONDS)) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
        throw new IOException("it did not finish within " + timeoutMillis + " ms");
      }
      if (process.exitValue() != 0) {
        throw new IOException(
            "exit status " + process.exitValue() + ": " + Files.readString(errors).strip());
      }
      return Files.readString(out);
    } finally {
      for (Path path : new Path[] {in, out, errors, folder}) {
        Files.deleteIfExists(path);
      }
    }
  }
}
