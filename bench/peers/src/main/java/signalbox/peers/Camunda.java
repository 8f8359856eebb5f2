package signalbox.peers;

import java.util.HashMap;
import java.util.Map;
import javax.sql.DataSource;
import org.camunda.bpm.engine.CaseService;
import org.camunda.bpm.engine.ProcessEngine;
import org.camunda.bpm.engine.RuntimeService;
import org.camunda.bpm.engine.TaskService;
import org.camunda.bpm.engine.impl.cfg.StandaloneProcessEngineConfiguration;
import org.camunda.bpm.engine.impl.interceptor.CommandExecutor;
import org.camunda.bpm.engine.runtime.MessageCorrelationBuilder;

/** Camunda 7, the engine that Operaton was forked from. */
final class Camunda implements Peer {
  private final CommandExecutor commands;
  private final RuntimeService runtime;
  private final CaseService cases;
  private final TaskService tasks;

  /** A start by id saves the query for the latest version. */
  private final Map<String, String> definitionIds = new HashMap<>();

  Camunda(DataSource pool) {
    var configuration = configure(pool);
    ProcessEngine engine = configuration.buildProcessEngine();
    commands = configuration.getCommandExecutorTxRequired();
    runtime = engine.getRuntimeService();
    cases = engine.getCaseService();
    tasks = engine.getTaskService();

    var deployment = engine.getRepositoryService().createDeployment();
    PROCESSES.forEach(process -> deployment.addClasspathResource(process + ".bpmn"));
    var deployed = deployment.addClasspathResource("claim.cmmn").deployWithResult();
    deployed.getDeployedProcessDefinitions()
        .forEach(it -> definitionIds.put(it.getKey(), it.getId()));
    definitionIds.put("claim", deployed.getDeployedCaseDefinitions().get(0).getId());
  }

  private static StandaloneProcessEngineConfiguration configure(DataSource pool) {
    var configuration = new StandaloneProcessEngineConfiguration();
    configuration.setDataSource(pool);
    configuration.setDatabaseSchemaUpdate("true");
    configuration.setHistory("none");
    configuration.setIdBlockSize(ID_BLOCK);
    configuration.setEnforceHistoryTimeToLive(false);
    configuration.setJobExecutorActivate(false);
    configuration.setMetricsEnabled(false);
    configuration.setTaskMetricsEnabled(false);
    configuration.setTenantCheckEnabled(false);
    configuration.setDmnEnabled(false);
    return configuration;
  }

  @Override
  public String title() {
    return "Camunda " + ProcessEngine.class.getPackage().getImplementationVersion();
  }

  @Override
  public void together(Runnable calls) {
    commands.execute(context -> {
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
    var instance = cases.createCaseInstanceById(
        definitionIds.get("claim"), Peer.key(number), Peer.variables(number));
    return new Member(number, instance.getId());
  }

  @Override
  public void payByKey(Member order) {
    payment().processInstanceBusinessKey(Peer.key(order.number())).correlate();
  }

  @Override
  public void payByVariable(Member order) {
    payment().processInstanceVariableEquals("orderId", order.number()).correlate();
  }

  private MessageCorrelationBuilder payment() {
    return runtime.createMessageCorrelation("paid").setVariable("paid", true);
  }

  @Override
  public void approve(Member approval) {
    var query = tasks.createTaskQuery().processInstanceId(approval.instance());
    together(() -> tasks.complete(query.singleResult().getId()));
  }

  /** A completed case stays in the runtime tables until it is closed. */
  @Override
  public void settle(Member claim) {
    var query = tasks.createTaskQuery().caseInstanceId(claim.instance());
    together(() -> {
      tasks.complete(query.singleResult().getId());
      cases.closeCaseInstance(claim.instance());
    });
  }

  @Override
  public long countInstances() {
    return runtime.createProcessInstanceQuery().count() + cases.createCaseInstanceQuery().count();
  }
}
