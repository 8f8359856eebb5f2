package signalbox.peers;

import java.util.List;
import java.util.function.BiConsumer;
import signalbox.peers.Population.Kind;

/** One operation, and what stands while it is repeated. */
record Workload(String name, Kind standing, BiConsumer<Peer, Population> operation) {
  /** In the order of a run. The headline, {@code order}, comes when the JVM is warmest. */
  static final List<Workload> ALL = List.of(
      new Workload("task", Kind.APPROVALS,
          (peer, approvals) -> peer.approve(approvals.replaceOldest())),
      new Workload("case", Kind.CLAIMS,
          (peer, claims) -> peer.settle(claims.replaceOldest())),
      new Workload("signal", Kind.CATCHERS,
          (peer, catchers) -> peer.startProcess("thrower", catchers.replaceOldest().number())),
      new Workload("event", Kind.SUBSCRIPTIONS,
          (peer, subscriptions) -> ((Peer.Events) peer).send(subscriptions.next())),
      new Workload("call", Kind.ORDERS,
          (peer, orders) -> peer.startProcess("caller", orders.draw())),
      new Workload("straight", Kind.ORDERS,
          (peer, orders) -> peer.startProcess("straight", orders.draw())),
      new Workload("variable", Kind.ORDERS,
          (peer, orders) -> peer.payByVariable(orders.replaceOldest())),
      new Workload("order", Kind.ORDERS,
          (peer, orders) -> peer.payByKey(orders.replaceOldest())));

  boolean runsOn(Peer peer) {
    return standing != Kind.SUBSCRIPTIONS || peer instanceof Peer.Events;
  }
}
