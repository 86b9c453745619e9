# Prometheus alert rules for Prism. Every replica counts all objects, so the rules take the highest value of a job.
groups:
  - name: karmada-prism-objects
    rules:
      - alert: PrismObjectsUnhealthy
        expr: max by (job, namespace) (karmada_prism_objects_by_health{health="Unhealthy"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Objects that a member refused or cannot run: {{ $value }}."
          description: "List them with: kubectl get eb,ceb -A --field-selector status.health=Unhealthy"
      - alert: PrismObjectsNotPropagated
        expr: >-
          max by (job, namespace, state) (karmada_prism_objects{state=~"Blocked|Failed|Drifted|Unknown"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Objects in the state {{ $labels.state }}: {{ $value }}."
          description: "List them with: kubectl get eb,ceb -A --field-selector status.state={{ $labels.state }}"
      - alert: PrismUnknownFields
        expr: max by (job, namespace) (karmada_prism_findings{on="object",reason="UnknownField"}) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Objects use fields of a later Karmada than Prism knows, and Prism writes nothing for them.
          description: "In full mode their edits reach no cluster. Upgrade Prism. List them with: kubectl prism check -A"
  - name: karmada-prism-rules
    rules:
      - alert: PrismRuleViolated
        expr: max by (job, namespace, rule) (karmada_prism_rule_objects{reason="RuleViolated"}) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Objects that violate the PlacementRule {{ $labels.rule }}: {{ $value }}."
          description: "See: kubectl prism explain placementrule/{{ $labels.rule }}"
      - alert: PrismRuleAtRisk
        expr: max by (job, namespace, rule) (karmada_prism_rule_objects{reason="RuleAtRisk"}) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Objects with which Karmada could break the PlacementRule {{ $labels.rule }}: {{ $value }}."
          description: "See: kubectl prism explain placementrule/{{ $labels.rule }}"
      - alert: PrismRulesUnjudged
        expr: max by (job, namespace) (karmada_prism_rule_gaps) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Prism cannot read or apply some PlacementRules, so a violation would go unseen.
          description: "See the cause with: kubectl prism check -A"
  - name: karmada-prism-clusters
    rules:
      - alert: PrismClusterNotReady
        expr: >-
          max by (job, namespace, member_cluster) (karmada_prism_cluster_ready) == 0
          unless max by (job, namespace, member_cluster) (karmada_prism_cluster_objects_only_here) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Cluster {{ $labels.member_cluster }} is not ready. All that it runs is also in a ready cluster."
          description: "See: kubectl prism explain cluster/{{ $labels.member_cluster }}"
      - alert: PrismObjectsStranded
        expr: >-
          max by (job, namespace, member_cluster) (karmada_prism_cluster_objects_only_here) > 0
          and max by (job, namespace, member_cluster) (karmada_prism_cluster_ready) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Cluster {{ $labels.member_cluster }} is not ready. Objects that no ready cluster has: {{ $value }}."
          description: "See: kubectl prism explain cluster/{{ $labels.member_cluster }}"
  - name: karmada-prism-server
    rules:
      - alert: PrismAbsent
        expr: absent(karmada_prism_fresh)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of Prism is being scraped.
          description: While Prism's APIService is unavailable, no namespace can finish its deletion.
      - alert: PrismNotSynced
        expr: karmada_prism_synced == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has not finished reading the control plane."
          description: Its log names what it cannot list.
      - alert: PrismCutOff
        expr: karmada_prism_fresh == 0 and karmada_prism_synced == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot reach the Karmada API server."
          description: Its answers, and the metrics behind the other alerts, are old.
      - alert: PrismNoLeader
        expr: max by (job, namespace) (karmada_prism_leader) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No replica of Prism holds the Lease.
          description: Nothing is reconciled, and no Events are emitted.
      - alert: PrismSeveralLeaders
        expr: sum by (job, namespace) (karmada_prism_leader) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} replicas of Prism reconcile at once."
          description: Check that all have leader election on, and share one Lease.
      - alert: PrismBrakeOn
        expr: max by (job, namespace) (karmada_prism_reconcile_repairs_held) == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The brake has stopped all removals and repairs.
          description: It stays on until someone reviews the writes that are due and lifts it.
      - alert: PrismWritesFailing
        expr: sum by (job, namespace) (rate(karmada_prism_reconcile_actions_total{result="failed"}[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Prism's writes to the Karmada API server keep failing.
          description: Its log, and the Warning Events of the objects, have the cause.
      - alert: PrismHistoryNotStored
        expr: max by (job, namespace) (karmada_prism_history_failing) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Prism cannot store its history.
          description: "The leader's log has the cause. Check its rights with: kubectl prism doctor"
