package signalbox.peers;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.flowable.cmmn.engine.CmmnEngine;
import org.flowable.cmmn.engine.CmmnEngineConfiguration;
import org.flowable.common.engine.impl.history.HistoryLevel;
import org.flowable.engine.ProcessEngine;
import org.flowable.engine.RuntimeService;
import org.flowable.engine.impl.cfg.StandaloneProcessEngineConfiguration;
import org.flowable.eventregistry.api.EventRegistry;
import org.flowable.eventregistry.api.runtime.EventPayloadInstance;
import org.flowable.eventregistry.impl.EventRegistryEngineConfiguration;
import org.flowable.eventregistry.impl.EventRegistryEngines;
import org.flowable.eventregistry.impl.event.FlowableEventRegistryEvent;
import org.flowable.eventregistry.impl.runtime.EventInstanceImpl;
import org.flowable.eventregistry.impl.runtime.EventPayloadInstanceImpl;
import org.flowable.eventregistry.model.EventModel;

/** Flowable's process and case engines side by side, so that neither pays for the other. */
final class Flowable implements Peer, Peer.Events {
  // Native queries, because the query builder's correlated subqueries start from every execution.
  private static final String AWAITING_PAYMENT = """
      select E.* from ACT_RU_EXECUTION E
      join ACT_RU_EVENT_SUBSCR S
        on S.EXECUTION_ID_ = E.ID_ and S.EVENT_TYPE_ = 'message' and S.EVENT_NAME_ = 'paid'
      """;
  private static final String BY_KEY = AWAITING_PAYMENT + """
      join ACT_RU_EXECUTION P on P.ID_ = E.PROC_INST_ID_ where P.BUSINESS_KEY_ = #{value}
      """;
  private static final String BY_VARIABLE = AWAITING_PAYMENT + """
      where E.PROC_INST_ID_ in
        (select PROC_INST_ID_ from ACT_RU_VARIABLE where LONG_ = #{value} and NAME_ = 'orderId')
      """;

  private final ProcessEngine processes;
  private final CmmnEngine cases;
  private final RuntimeService runtime;
  private final EventRegistry registry;
  private final EventModel customerChange;

  /** A start by id saves the query for the latest version. */
  private final Map<String, String> definitionIds = new HashMap<>();

  Flowable(DataSource pool) {
    processes = processEngine(pool);
    cases = caseEngine(pool);
    runtime = processes.getRuntimeService();

    var events = EventRegistryEngines.getDefaultEventRegistryEngine();
    refuseUnmatched(events.getEventRegistryEngineConfiguration());
    registry = events.getEventRegistry();
    var repository = events.getEventRepositoryService();
    repository.createDeployment().addClasspathResource("customer-change.event").deploy();
    customerChange = repository.getEventModelByKey("customerChange");

    deployProcesses();
    deployClaim();
  }

  private static ProcessEngine processEngine(DataSource pool) {
    var configuration = new StandaloneProcessEngineConfiguration();
    configuration.setDataSource(pool);
    configuration.setDatabaseSchemaUpdate("true");
    configuration.setHistoryLevel(HistoryLevel.NONE);
    configuration.setDisableIdmEngine(true);
    configuration.setCreateDiagramOnDeploy(false);
    configuration.setIdBlockSize(ID_BLOCK);
    return configuration.buildProcessEngine();
  }

  private static CmmnEngine caseEngine(DataSource pool) {
    var configuration = new CmmnEngineConfiguration();
    configuration.setDataSource(pool);
    configuration.setDatabaseSchemaUpdate("true");
    configuration.setHistoryLevel(HistoryLevel.NONE);
    configuration.setDisableIdmEngine(true);
    configuration.setDisableEventRegistry(true);
    return configuration.buildCmmnEngine();
  }

  private static void refuseUnmatched(EventRegistryEngineConfiguration configuration) {
    configuration.setNonMatchingEventConsumer((event, outcome) -> {
      throw new IllegalStateException("expected the event to match a subscription, found none");
    });
  }

  private void deployProcesses() {
    var repository = processes.getRepositoryService();
    var deployment = repository.createDeployment();
    PROCESSES.forEach(process -> deployment.addClasspathResource(process + ".bpmn"));
    deployment.addClasspathResource("on-change.bpmn").deploy();
    repository.createProcessDefinitionQuery().list()
        .forEach(it -> definitionIds.put(it.getKey(), it.getId()));
  }

  private void deployClaim() {
    var repository = cases.getCmmnRepositoryService();
    repository.createDeployment().addClasspathResource("claim.cmmn").deploy();
    definitionIds.put("claim", repository.createCaseDefinitionQuery().singleResult().getId());
  }

  @Override
  public String title() {
    return "Flowable " + ProcessEngine.class.getPackage().getImplementationVersion();
  }

  @Override
  public void together(Runnable calls) {
    processes.getManagementService().executeCommand(context -> {
      calls.run();
      return null;
    });
  }

  @Override
  public void togetherOnCases(Runnable calls) {
    cases.getCmmnEngineConfiguration().getCommandExecutor().execute(context -> {
      calls.run();
      return null;
    });
  }

  @Override
  public Member startProcess(String process, long number) {
    var instance = runtime.startProcessInstanceById(
        definitionIds.get(process), Peer.key(number), Peer.variables(number));
    return new Member(number, instance.getId());
  }

  @Override
  public Member startClaim(long number) {
    var instance = cases.getCmmnRuntimeService().createCaseInstanceBuilder()
        .caseDefinitionId(definitionIds.get("claim"))
        .businessKey(Peer.key(number))
        .variables(Peer.variables(number))
        .start();
    return new Member(number, instance.getId());
  }

  @Override
  public void payByKey(Member order) {
    pay(BY_KEY, Peer.key(order.number()));
  }

  @Override
  public void payByVariable(Member order) {
    pay(BY_VARIABLE, order.number());
  }

  /** Flowable has no call that correlates: one finds the execution, and then triggers it. */
  private void pay(String sql, Object value) {
    var order = runtime.createNativeExecutionQuery().sql(sql).parameter("value", value);
    together(() ->
        runtime.messageEventReceived("paid", order.singleResult().getId(), Map.of("paid", true)));
  }

  @Override
  public void approve(Member approval) {
    var tasks = processes.getTaskService();
    var query = tasks.createTaskQuery().processInstanceId(approval.instance());
    together(() -> tasks.complete(query.singleResult().getId()));
  }

  @Override
  public void settle(Member claim) {
    var tasks = cases.getCmmnTaskService();
    var query = tasks.createTaskQuery().caseInstanceId(claim.instance());
    togetherOnCases(() -> tasks.complete(query.singleResult().getId()));
  }

  @Override
  public long countInstances() {
    return runtime.createProcessInstanceQuery().count()
        + cases.getCmmnRuntimeService().createCaseInstanceQuery().count();
  }

  @Override
  public Member subscribe(long number) {
    runtime.createProcessInstanceStartEventSubscriptionBuilder()
        .processDefinitionKey("onChange")
        .addCorrelationParameterValue("customerId", Peer.key(number))
        .subscribe();
    return new Member(number, null);
  }

  /** Goes straight to the consumers, with no channel and no JSON to parse. */
  @Override
  public void send(Member subscription) {
    var payload = List.of(
        field("customerId", Peer.key(subscription.number())),
        field("changeType", "addressChange"),
        field("sourceType", "CRM"),
        field("data", "Hauptstr. 12"));
    registry.sendEventToConsumers(
        new FlowableEventRegistryEvent(new EventInstanceImpl(customerChange.getKey(), payload)));
  }

  private EventPayloadInstance field(String name, String value) {
    return new EventPayloadInstanceImpl(customerChange.getPayload(name), value);
  }

  @Override
  public long countSubscriptions() {
    return runtime.createEventSubscriptionQuery().eventType(customerChange.getKey()).count();
  }
}
