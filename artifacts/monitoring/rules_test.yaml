# Run with `make test-alerts`.
rule_files: [rules.yaml]
tests:
  - name: An ordinary control plane is quiet
    interval: 1m
    input_series:
      - {series: 'karmada_prism_objects_by_health{health="Unhealthy"}', values: 0x20 1x5 0x10}
      - {series: 'karmada_prism_objects_by_health{health="Unchecked"}', values: 7x40}
      - {series: 'karmada_prism_objects{state="Unmatched"}', values: 12x40}
      - {series: 'karmada_prism_objects{state="Failed"}', values: 0x40}
      - {series: 'karmada_prism_findings{on="object",reason="NearMiss"}', values: 2x40}
      - {series: 'karmada_prism_cluster_ready{member_cluster="paris"}', values: 1x40}
      - {series: 'karmada_prism_cluster_objects_only_here{member_cluster="paris"}', values: 3x40}
      - {series: 'karmada_prism_fresh{instance="a"}', values: 1x40}
      - {series: 'karmada_prism_synced{instance="a"}', values: 1x40}
      - {series: 'karmada_prism_leader{instance="a"}', values: 1x40}
      - {series: 'karmada_prism_leader{instance="b"}', values: 0x40}
      - {series: 'karmada_prism_reconcile_repairs_held', values: 0x40}
      - {series: 'karmada_prism_reconcile_actions_total{result="failed"}', values: 0x16 2x23}
      - {series: 'karmada_prism_reconcile_actions_total{result="done"}', values: 0+5x40}
      - {series: 'karmada_prism_rule_objects{rule="pci",reason="RuleViolated"}', values: 0x23 1 0x16}
      - {series: 'karmada_prism_rule_gaps', values: 1 0x40}
      - {series: 'karmada_prism_history_failing', values: 0x20 1x5 0x13}
    alert_rule_test:
      - {alertname: PrismRuleViolated, eval_time: 25m}
      - {alertname: PrismRuleAtRisk, eval_time: 25m}
      - {alertname: PrismRulesUnjudged, eval_time: 25m}
      - {alertname: PrismObjectsUnhealthy, eval_time: 25m}
      - {alertname: PrismObjectsNotPropagated, eval_time: 25m}
      - {alertname: PrismUnknownFields, eval_time: 25m}
      - {alertname: PrismClusterNotReady, eval_time: 25m}
      - {alertname: PrismObjectsStranded, eval_time: 25m}
      - {alertname: PrismAbsent, eval_time: 25m}
      - {alertname: PrismNotSynced, eval_time: 25m}
      - {alertname: PrismCutOff, eval_time: 25m}
      - {alertname: PrismNoLeader, eval_time: 25m}
      - {alertname: PrismSeveralLeaders, eval_time: 25m}
      - {alertname: PrismBrakeOn, eval_time: 25m}
      - {alertname: PrismWritesFailing, eval_time: 25m}
      - {alertname: PrismHistoryNotStored, eval_time: 25m}
  - name: Two replicas count the same troubled objects
    interval: 1m
    input_series:
      - {series: 'karmada_prism_objects_by_health{health="Unhealthy",instance="a"}', values: 2x20}
      - {series: 'karmada_prism_objects_by_health{health="Unhealthy",instance="b"}', values: 2x20}
      - {series: 'karmada_prism_objects{state="Blocked"}', values: 1x20}
    alert_rule_test:
      - alertname: PrismObjectsUnhealthy
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Objects that a member refused or cannot run: 2."
              description: "List them with: kubectl get eb,ceb -A --field-selector status.health=Unhealthy"
      - alertname: PrismObjectsNotPropagated
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, state: Blocked}
            exp_annotations:
              summary: "Objects in the state Blocked: 1."
              description: "List them with: kubectl get eb,ceb -A --field-selector status.state=Blocked"
  - name: Each dead cluster is loud once
    interval: 1m
    input_series:
      - {series: 'karmada_prism_cluster_ready{member_cluster="paris"}', values: 0x10}
      - {series: 'karmada_prism_cluster_objects_only_here{member_cluster="paris"}', values: 3x10}
      - {series: 'karmada_prism_cluster_ready{member_cluster="oslo"}', values: 0x10}
      - {series: 'karmada_prism_cluster_objects_only_here{member_cluster="oslo"}', values: 0x10}
    alert_rule_test:
      - alertname: PrismClusterNotReady
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, member_cluster: oslo}
            exp_annotations:
              summary: "Cluster oslo is not ready. All that it runs is also in a ready cluster."
              description: "See: kubectl prism explain cluster/oslo"
      - alertname: PrismObjectsStranded
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, member_cluster: paris}
            exp_annotations:
              summary: "Cluster paris is not ready. Objects that no ready cluster has: 3."
              description: "See: kubectl prism explain cluster/paris"
  - name: Prism goes away
    interval: 1m
    input_series:
      - {series: 'karmada_prism_fresh', values: 1 1 stale}
    alert_rule_test:
      - alertname: PrismAbsent
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "No replica of Prism is being scraped."
              description: "While Prism's APIService is unavailable, no namespace can finish its deletion."
  - name: One replica never syncs, and the other is cut off
    interval: 1m
    input_series:
      - {series: 'karmada_prism_synced{instance="a"}', values: 0x15}
      - {series: 'karmada_prism_fresh{instance="a"}', values: 0x15}
      - {series: 'karmada_prism_leader{instance="a"}', values: 0x15}
      - {series: 'karmada_prism_synced{instance="b"}', values: 1x15}
      - {series: 'karmada_prism_fresh{instance="b"}', values: 0x15}
      - {series: 'karmada_prism_leader{instance="b"}', values: 0x15}
    alert_rule_test:
      - alertname: PrismNotSynced
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: "a has not finished reading the control plane."
              description: "Its log names what it cannot list."
      - alertname: PrismCutOff
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, instance: b}
            exp_annotations:
              summary: "b cannot reach the Karmada API server."
              description: "Its answers, and the metrics behind the other alerts, are old."
      - alertname: PrismNoLeader
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "No replica of Prism holds the Lease."
              description: "Nothing is reconciled, and no Events are emitted."
  - name: The reconcile loop is in trouble
    interval: 1m
    input_series:
      - {series: 'karmada_prism_leader{instance="a"}', values: 1x20}
      - {series: 'karmada_prism_leader{instance="b"}', values: 1x20}
      - {series: 'karmada_prism_reconcile_repairs_held{instance="a"}', values: 1x20}
      - {series: 'karmada_prism_reconcile_repairs_held{instance="b"}', values: 0x20}
      - {series: 'karmada_prism_reconcile_actions_total{result="failed"}', values: 0+1x20}
    alert_rule_test:
      - alertname: PrismSeveralLeaders
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "2 replicas of Prism reconcile at once."
              description: "Check that all have leader election on, and share one Lease."
      - alertname: PrismBrakeOn
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "The brake has stopped all removals and repairs."
              description: "It stays on until someone reviews the writes that are due and lifts it."
      - alertname: PrismWritesFailing
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Prism's writes to the Karmada API server keep failing."
              description: "Its log, and the Warning Events of the objects, have the cause."
  - name: An object uses a field of a later Karmada
    interval: 1m
    input_series:
      - {series: 'karmada_prism_findings{on="object",reason="UnknownField",severity="Error"}', values: 1x5}
    alert_rule_test:
      - alertname: PrismUnknownFields
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Objects use fields of a later Karmada than Prism knows, and Prism writes nothing for them.
              description: "In full mode their edits reach no cluster. Upgrade Prism. List them with: kubectl prism check -A"
  - name: One rule is violated, one is at risk, and one cannot be read
    interval: 1m
    input_series:
      - {series: 'karmada_prism_rule_objects{rule="pci",reason="RuleViolated",instance="a"}', values: 2x70}
      - {series: 'karmada_prism_rule_objects{rule="pci",reason="RuleViolated",instance="b"}', values: 2x70}
      - {series: 'karmada_prism_rule_objects{rule="prod",reason="RuleAtRisk"}', values: 1x70}
      - {series: 'karmada_prism_rule_gaps', values: 1x70}
    alert_rule_test:
      - alertname: PrismRuleViolated
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, rule: pci}
            exp_annotations:
              summary: "Objects that violate the PlacementRule pci: 2."
              description: "See: kubectl prism explain placementrule/pci"
      - alertname: PrismRuleAtRisk
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning, rule: prod}
            exp_annotations:
              summary: "Objects with which Karmada could break the PlacementRule prod: 1."
              description: "See: kubectl prism explain placementrule/prod"
      - alertname: PrismRulesUnjudged
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Prism cannot read or apply some PlacementRules, so a violation would go unseen.
              description: "See the cause with: kubectl prism check -A"
  - name: The leader cannot store the history
    interval: 1m
    input_series:
      - {series: 'karmada_prism_history_failing{instance="a"}', values: 1x15}
      - {series: 'karmada_prism_history_failing{instance="b"}', values: 0x15}
    alert_rule_test:
      - alertname: PrismHistoryNotStored
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Prism cannot store its history.
              description: "The leader's log has the cause. Check its rights with: kubectl prism doctor"
