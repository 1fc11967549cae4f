import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringTokenizer;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.shade.net.minidev.json.JSONValue;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/**
 * Gale's benchmark topologies for Storm, all acked. Arguments: NAME FOLDER CONFIG_JSON, then "words
 * FILE", "rate" or "latency TUPLES_PER_SECOND".
 *
 * <p>About once a second each last bolt adds a line to its file in FOLDER: the steady clock in
 * nanoseconds, its count of tuples and, for latency, that second's p50 and p99 in microseconds. The
 * spout writes the clock at its first ack to FOLDER/first-ack.
 */
public final class Shapes {
  private static final long SECOND = 1_000_000_000L;

  private static void append(String folder, String name, String line) {
    try {
      Files.writeString(
          Path.of(folder, name), line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  /** Emits a file's lines again and again, or numbers, or the time at a fixed pace. */
  private static final class Source extends BaseRichSpout {
    private static final long serialVersionUID = 1;
    private final String folder;
    private final String file;
    private final long gap;
    private transient SpoutOutputCollector out;
    private transient List<String> lines;
    private long emitted;
    private long due;
    private boolean hasAck;

    Source(String folder, String file, long gap) {
      this.folder = folder;
      this.file = file;
      this.gap = gap;
    }

    @Override
    public void open(
        Map<String, Object> config, TopologyContext context, SpoutOutputCollector collector) {
      out = collector;
      try {
        lines =
            file == null ? null : Files.readAllLines(Path.of(file), StandardCharsets.ISO_8859_1);
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
    }

    @Override
    public void nextTuple() {
      if (gap == 0) {
        out.emit(new Values(
                     lines == null ? (Object) emitted : lines.get((int) (emitted % lines.size()))),
            emitted++);
        return;
      }
      long now = System.nanoTime();
      if (now < due) {
        return;
      }
      due = (due == 0 ? now : due) + gap;
      out.emit(new Values(now), emitted++);
    }

    @Override
    public void ack(Object id) {
      if (!hasAck) {
        hasAck = true;
        append(folder, "first-ack", Long.toString(System.nanoTime()));
      }
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
      declarer.declare(new Fields("value"));
    }
  }

  /** Splits text into words, and passes anything else on. */
  private static final class Middle extends BaseBasicBolt {
    private static final long serialVersionUID = 1;

    @Override
    public void execute(Tuple in, BasicOutputCollector out) {
      if (in.getValue(0) instanceof String line) {
        for (StringTokenizer words = new StringTokenizer(line); words.hasMoreTokens();) {
          out.emit(new Values(words.nextToken()));
        }
      } else {
        out.emit(in.getValues());
      }
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
      declarer.declare(new Fields("value"));
    }
  }

  private static final class Sink extends BaseBasicBolt {
    private static final long serialVersionUID = 1;
    private final String folder;
    private final boolean timed;
    private final HashMap<String, long[]> counts = new HashMap<>();
    private final long[] delays = new long[10_000];
    private int task;
    private long seen;
    private long reportDue;

    Sink(String folder, boolean timed) {
      this.folder = folder;
      this.timed = timed;
    }

    @Override
    public void prepare(Map<String, Object> config, TopologyContext context) {
      task = context.getThisTaskId();
    }

    @Override
    public void execute(Tuple in, BasicOutputCollector out) {
      if (timed) {
        delays[(int) (seen % delays.length)] = (System.nanoTime() - in.getLong(0)) / 1000;
      } else if (in.getValue(0) instanceof String word) {
        counts.computeIfAbsent(word, absent -> new long[1])[0]++;
      }
      if (++seen % delays.length == 0 && System.nanoTime() >= reportDue) {
        reportDue = System.nanoTime() + SECOND / 2;
        Arrays.sort(delays);
        append(folder, "sink-" + task,
            System.nanoTime() + " " + seen + " " + delays[5000] + " " + delays[9900]);
      }
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {}
  }

  @SuppressWarnings("unchecked")
  public static void main(String[] args) throws Exception {
    String folder = args[1];
    Config config = new Config();
    config.putAll((Map<String, Object>) JSONValue.parseWithException(args[2]));
    int workers = ((Number) config.getOrDefault(Config.TOPOLOGY_WORKERS, 1)).intValue();

    TopologyBuilder builder = new TopologyBuilder();
    switch (args[3]) {
      case "words" -> {
        builder.setSpout("a", new Source(folder, args[4], 0));
        builder.setBolt("b", new Middle(), workers).localOrShuffleGrouping("a");
        builder.setBolt("c", new Sink(folder, false), workers)
            .fieldsGrouping("b", new Fields("value"));
      }
      case "latency" -> {
        builder.setSpout("a", new Source(folder, null, SECOND / Long.parseLong(args[4])));
        builder.setBolt("b", new Middle()).shuffleGrouping("a");
        builder.setBolt("c", new Sink(folder, true)).shuffleGrouping("b");
      }
      default -> {
        builder.setSpout("a", new Source(folder, null, 0));
        builder.setBolt("b", new Sink(folder, false)).shuffleGrouping("a");
      }
    }
    StormSubmitter.submitTopology(args[0], config, builder.createTopology());
  }
}
