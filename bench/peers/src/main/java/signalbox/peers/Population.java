package signalbox.peers;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import signalbox.peers.Peer.Member;

/** What stands while a workload runs, oldest first. Any thread may call it. */
final class Population {
  enum Kind { APPROVALS, CLAIMS, SUBSCRIPTIONS, CATCHERS, ORDERS }

  private static final int BATCH = 100;

  private final Peer peer;
  private final Kind kind;
  private final Queue<Member> members = new ConcurrentLinkedQueue<>();
  private final AtomicInteger drawn = new AtomicInteger();

  Population(Peer peer, Kind kind) {
    this.peer = peer;
    this.kind = kind;
  }

  /** Adds members, many in each transaction. */
  void grow(int count, int threads) throws InterruptedException {
    var missing = new AtomicInteger(count);
    Consumer<Runnable> together = kind == Kind.CLAIMS ? peer::togetherOnCases : peer::together;
    Driver.runWhile(threads, () -> missing.get() > 0, () -> together.accept(() -> {
      for (int added = 0; added < BATCH && missing.getAndDecrement() > 0; added++) {
        members.add(create());
      }
    }));
  }

  /** A number that was not drawn before, in no order: the sequence of signalbox-bench. */
  long draw() {
    int mixed = (drawn.incrementAndGet() * 0x9E3779B1) & 0x7FFFFFFF;
    return mixed ^ (mixed >>> 15);
  }

  /** Starts a newcomer in the place of the oldest, and returns the oldest. */
  Member replaceOldest() {
    members.add(create());
    return members.remove();
  }

  /** Each in turn. */
  synchronized Member next() {
    Member member = members.remove();
    members.add(member);
    return member;
  }

  /** Throws unless the engine holds this many members, and nothing else. */
  void verify(int size) {
    boolean subscribed = kind == Kind.SUBSCRIPTIONS;
    expect(subscribed ? 0 : size, "instances", peer.countInstances());
    if (peer instanceof Peer.Events events) {
      expect(subscribed ? size : 0, "subscriptions", events.countSubscriptions());
    }
  }

  private static void expect(long expected, String what, long found) {
    if (found != expected) {
      throw new IllegalStateException(
          "expected " + expected + " " + what + " to remain, found " + found);
    }
  }

  private Member create() {
    long number = draw();
    return switch (kind) {
      case APPROVALS -> peer.startProcess("approval", number);
      case CLAIMS -> peer.startClaim(number);
      case SUBSCRIPTIONS -> ((Peer.Events) peer).subscribe(number);
      case CATCHERS -> peer.startProcess("catcher", number);
      case ORDERS -> peer.startProcess("order", number);
    };
  }
}
