package signalbox.peers;

import java.util.List;
import java.util.Map;

/** An engine with the models deployed and history off. Any thread may call it. */
interface Peer {
  List<String> PROCESSES = List.of("straight", "caller", "order", "catcher", "thrower", "approval");

  /** Ids taken from the database at once: so many that no run waits for them. */
  int ID_BLOCK = 1_000_000;

  /** One standing instance, or a subscription, which has no instance. */
  record Member(long number, String instance) {}

  static String key(long number) {
    return "K" + number;
  }

  static Map<String, Object> variables(long number) {
    return Map.of("orderId", number, "customer", "Customer 123", "amount", 99.95);
  }

  /** The name and version. */
  String title();

  /** Makes calls about processes in one transaction. */
  void together(Runnable calls);

  /** Makes calls about cases in one transaction. */
  default void togetherOnCases(Runnable calls) {
    together(calls);
  }

  Member startProcess(String process, long number);

  Member startClaim(long number);

  void payByKey(Member order);

  void payByVariable(Member order);

  void approve(Member approval);

  void settle(Member claim);

  /** Of processes and cases. */
  long countInstances();

  /** What only an engine with an event registry can do. */
  interface Events {
    Member subscribe(long number);

    /** Throws unless the event matches a subscription. */
    void send(Member subscription);

    long countSubscriptions();
  }
}
