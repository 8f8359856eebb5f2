package signalbox.peers;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Repeats an operation from several threads. */
final class Driver {
  private Driver() {}

  /** Returns how many operations finished, once none is under way. Throws the first failure. */
  static long runWhile(int threads, BooleanSupplier more, Runnable operation)
      throws InterruptedException {
    var finished = new LongAdder();
    var failure = new AtomicReference<Throwable>();
    Runnable serve = () -> {
      while (failure.get() == null && more.getAsBoolean()) {
        operation.run();
        finished.increment();
      }
    };
    List<Thread> clients = Stream.generate(() -> new Thread(serve)).limit(threads).toList();
    for (Thread client : clients) {
      client.setUncaughtExceptionHandler((thread, error) -> failure.compareAndSet(null, error));
      client.start();
    }
    for (Thread client : clients) {
      client.join();
    }
    if (failure.get() != null) {
      throw new IllegalStateException("an operation failed", failure.get());
    }
    return finished.sum();
  }

  /** Operations a second. */
  static double rate(int threads, double seconds, Runnable operation) throws InterruptedException {
    long began = System.nanoTime();
    long finished = runWhile(threads, () -> secondsSince(began) < seconds, operation);
    return finished / secondsSince(began);
  }

  /**
   * Tries the counts going up and then going down, so that a JVM that is still getting faster
   * favours none of them.
   */
  static int bestThreadCount(List<Integer> counts, double seconds, Runnable operation)
      throws InterruptedException {
    var turns = new ArrayList<>(counts);
    Collections.reverse(turns);
    turns.addAll(0, counts);
    var rates = new HashMap<Integer, Double>();
    for (int threads : turns) {
      rates.merge(threads, rate(threads, seconds / turns.size(), operation), Double::sum);
    }
    return Collections.max(rates.entrySet(), Map.Entry.comparingByValue()).getKey();
  }

  static double secondsSince(long nanoTime) {
    return (System.nanoTime() - nanoTime) / 1e9;
  }
}
