package signalbox.peers;

import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Measures one engine on one database, and prints a line of JSON for each workload. Its settings
 * are system properties, which scripts/compare sets and explains.
 */
public final class Main {
  private final List<String> names = List.of(System.getProperty("workloads").split(","));
  private final int standing = Integer.getInteger("standing");
  private final int repeats = Integer.getInteger("repeats");
  private final double seconds = Double.parseDouble(System.getProperty("seconds"));
  private final double warmUp = Double.parseDouble(System.getProperty("warm-up"));
  private double jvmWarmUp = Double.parseDouble(System.getProperty("jvm-warm-up"));

  private final Database database =
      new Database(System.getProperty("url"), System.getenv("DATABASE_PASSWORD"));
  private final Peer peer = switch (System.getProperty("engine")) {
    case "camunda" -> new Camunda(database.pool());
    case "flowable" -> new Flowable(database.pool());
    default -> throw new IllegalArgumentException("expected -Dengine=camunda or flowable");
  };

  private Main() {}

  public static void main(String[] arguments) throws InterruptedException {
    System.exit(new Main().measureAll() ? 0 : 1);
  }

  /** Returns whether all passed. A failure costs only the workloads of that population. */
  private boolean measureAll() throws InterruptedException {
    boolean passed = true;
    for (Population.Kind kind : chosen().stream().map(Workload::standing).distinct().toList()) {
      try {
        measureAmong(kind);
      } catch (SQLException | RuntimeException error) {
        error.printStackTrace();
        passed = false;
      }
    }
    return passed;
  }

  private List<Workload> chosen() {
    return Workload.ALL.stream()
        .filter(workload -> names.contains(workload.name()) && workload.runsOn(peer))
        .toList();
  }

  private void measureAmong(Population.Kind kind) throws InterruptedException, SQLException {
    Population population = populate(kind);
    for (Workload workload : chosen()) {
      if (workload.standing() == kind) {
        measure(workload, population);
      }
    }
  }

  private Population populate(Population.Kind kind) throws InterruptedException, SQLException {
    database.clear();
    var population = new Population(peer, kind);
    // Plans that were made for empty tables would scan them for each foreign key.
    for (int count : List.of(standing / 10, standing - standing / 10)) {
      population.grow(count, database.threadCounts().get(1));
      database.refresh();
    }
    return population;
  }

  private void measure(Workload workload, Population population)
      throws InterruptedException, SQLException {
    Runnable operation = () -> workload.operation().accept(peer, population);
    int threads = warmUp(operation);
    var rates = new ArrayList<Double>();
    double compiling = 0;
    for (int run = 0; run < repeats; run++) {
      database.refresh();
      double before = secondsOfCompiling();
      rates.add(Driver.rate(threads, seconds, operation));
      compiling += secondsOfCompiling() - before;
      population.verify(standing);
    }
    System.out.printf(
        "{\"workload\": \"%s\", \"title\": \"%s\", \"threads\": %s, \"rates\": %s, \"jit\": %s}%n",
        workload.name(), peer.title(), threads, rates, compiling / (repeats * seconds));
  }

  /** Returns the best thread count. It begins with one thread, to leave the JIT a core. */
  private int warmUp(Runnable operation) throws InterruptedException, SQLException {
    Driver.rate(1, jvmWarmUp + warmUp / 2, operation);
    jvmWarmUp = 0;
    database.refresh();
    return Driver.bestThreadCount(database.threadCounts(), warmUp / 2, operation);
  }

  private static double secondsOfCompiling() {
    return ManagementFactory.getCompilationMXBean().getTotalCompilationTime() / 1e3;
  }
}
