package gale.storm;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.ExecutorDetails;
import org.apache.storm.scheduler.SchedulerAssignment;
import org.apache.storm.scheduler.Topologies;
import org.apache.storm.scheduler.TopologyDetails;
import org.apache.storm.scheduler.WorkerSlot;

/** What `gale plan` has answered. All of it is checked before any of it is applied. */
final class Answer {
  private final Cluster cluster;
  private final Map<String, Map<WorkerSlot, Set<ExecutorDetails>>> workers = new HashMap<>();
  private final Map<String, String> statuses = new HashMap<>();

  /** Throws a RuntimeException if the answer does not fit the cluster. */
  Answer(Object json, Topologies topologies, Cluster cluster) {
    this.cluster = cluster;
    Set<WorkerSlot> assignable = new HashSet<>(cluster.getAssignableSlots());
    Set<WorkerSlot> used = new HashSet<>();
    for (Object decision : listAt(json, "topologies")) {
      String id = (String) at(decision, "id");
      TopologyDetails topology = topologies.getById(id);
      require(topology != null && !workers.containsKey(id),
          "topology " + id + " is unknown or repeated");
      Set<ExecutorDetails> unplaced = new HashSet<>(topology.getExecutors());
      Set<WorkerSlot> own = heldBy(id).keySet();
      workers.put(id, new HashMap<>());

      for (Object worker : listAt(decision, "assignment")) {
        WorkerSlot slot =
            new WorkerSlot((String) at(worker, "supervisor"), (Number) at(worker, "port"));
        require((assignable.contains(slot) || own.contains(slot)) && used.add(slot),
            "slot " + slot + " cannot be had");
        Set<ExecutorDetails> executors =
            listAt(worker, "executors").stream().map(Answer::executor).collect(Collectors.toSet());
        require(!executors.isEmpty() && unplaced.containsAll(executors),
            "slot " + slot + " has wrong executors");
        unplaced.removeAll(executors);
        workers.get(id).put(slot, executors);
      }
      String reasons = listAt(decision, "reasons")
                           .stream()
                           .map(reason -> "; " + reason)
                           .collect(Collectors.joining());
      statuses.put(id, "Gale: " + at(decision, "status") + reasons);
    }
    require(workers.size() == topologies.getTopologies().size(), "a topology is left out");
  }

  /** Every slot that changes is freed first, since it may go to another topology. */
  void apply() {
    workers.forEach((id, wanted) -> heldBy(id).forEach((slot, executors) -> {
      if (executors.equals(wanted.get(slot))) {
        wanted.remove(slot);
      } else {
        cluster.freeSlot(slot);
      }
    }));
    workers.forEach(
        (id, changed) -> changed.forEach((slot, executors) -> cluster.assign(slot, id, executors)));
    statuses.forEach(cluster::setStatus);
  }

  private Map<WorkerSlot, Set<ExecutorDetails>> heldBy(String topology) {
    Map<WorkerSlot, Set<ExecutorDetails>> held = new HashMap<>();
    SchedulerAssignment assignment = cluster.getAssignmentById(topology);
    if (assignment != null) {
      assignment.getSlotToExecutors().forEach(
          (slot, executors) -> held.put(slot, new HashSet<>(executors)));
    }
    return held;
  }

  private static ExecutorDetails executor(Object range) {
    List<?> ends = (List<?>) range;
    return new ExecutorDetails(
        ((Number) ends.get(0)).intValue(), ((Number) ends.get(1)).intValue());
  }

  private static Object at(Object json, String field) {
    Object value = json instanceof Map ? ((Map < ?, ? >) json).get(field) : null;
    require(value != null, field + " is missing");
    return value;
  }

  private static List<?> listAt(Object json, String field) {
    return (List<?>) at(json, field);
  }

  private static void require(boolean holds, String fault) {
    if (!holds) {
      throw new IllegalArgumentException("invalid answer: " + fault);
    }
  }
}
