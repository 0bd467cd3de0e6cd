package dev.laneway.pipeline.simulation;

/** The invariant checkers of one simulation. */
record InvariantCheckers(
    MessageInvariantChecker messages,
    RunInvariantChecker runs,
    DeliveryInvariantChecker delivery,
    FailureInvariantChecker failures,
    OutageInvariantChecker outages,
    FairnessInvariantChecker fairness) {
  static InvariantCheckers create(
      SimulationContext context, Scenario scenario, MemoryTables tables, MemoryCluster cluster) {
    var runs = new RunInvariantChecker(context, scenario);
    return new InvariantCheckers(
        new MessageInvariantChecker(context, tables, cluster),
        runs,
        new DeliveryInvariantChecker(context, tables),
        new FailureInvariantChecker(context, scenario, tables, runs),
        new OutageInvariantChecker(context, tables, runs),
        new FairnessInvariantChecker(context, tables, cluster));
  }

  void onCrash(SimulatedGateway gateway) {
    runs.onLocksLost(gateway);
    failures.onCrash(gateway);
    fairness.resetWaits();
  }

  void onConnectionLost(SimulatedGateway gateway) {
    runs.onLocksLost(gateway);
    failures.onConnectionLost(gateway);
    onStorageFault();
  }

  void onStorageFault() {
    failures.onStorageFault();
    fairness.onStorageFault();
  }
}
