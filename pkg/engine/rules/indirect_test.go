package rules_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/model"
)

func TestAParentThatWasNeverScheduledPutsItsDependencyAtRisk(t *testing.T) {
	p := newPlane(t, cluster("us1", 100, "taints: [{key: closed, effect: NoSchedule}]"))
	p.apply(rule(byLabel+inEU), cardYAML, policy("web", in("us1")), deployment("web", 2))
	p.Expect(p.findings(web)).To(finds(atRisk, "Secret ns/card could follow Deployment ns/web, and go to us1",
		"once a taint is lifted", "of PropagationPolicy ns/web"))
	p.apply(strings.Replace(cardYAML, "true", "no", 1))
	p.Expect(p.findings(web)).To(BeEmpty())
	p.apply(cardYAML, policy("web", in("eu1")))
	p.Expect(append(p.findings(web), p.findings(card)...)).To(BeEmpty())
}

func TestAWorkloadThatWaitsForItsSchedulerIsNotSentToARebalancer(t *testing.T) {
	p := newPlane(t, rule(ofWeb+"minClusters: 2"), policy("web", "", "schedulerName: other"), deployment("web", 2))
	p.Expect(p.findings(web)).To(finds(violated, "it is not being scheduled"))
}

func TestAnAutoscalerCanScaleBelowAMinimum(t *testing.T) {
	scaler := func(kind, target, spec string) string {
		return fmt.Sprintf(`{apiVersion: autoscaling.karmada.io/v1alpha1, kind: %s, metadata: {namespace: ns, name: web},
  spec: {scaleTargetRef: {%s, name: web}, %s}}`, kind, target, spec)
	}
	const workload = "apiVersion: apps/v1, kind: Deployment"
	const hpa = "apiVersion: autoscaling.karmada.io/v1alpha1, kind: FederatedHPA"
	p := newPlane(t, rule(ofWeb+"minClusters: 2"), policy("web", in("eu1, us1")+equally), deployment("web", 4))
	p.put(scaler("FederatedHPA", workload, "maxReplicas: 9"))
	p.Expect(p.findings(web)).To(finds(atRisk, "spec.minReplicas of FederatedHPA ns/web", "at least 2 replicas"))
	p.put(scaler("FederatedHPA", workload, "minReplicas: 2, maxReplicas: 9"))
	p.Expect(p.findings(web)).To(BeEmpty())
	p.put(scaler("CronFederatedHPA", hpa, "rules: [{targetMinReplicas: 3}, {targetMinReplicas: 1}]"))
	p.Expect(p.findings(web)).To(finds(atRisk, "spec.rules[1].targetMinReplicas of CronFederatedHPA ns/web"))
	p.apply(policy("web", in("eu1, us1")))
	p.Expect(p.findings(web)).To(BeEmpty(), "each copy keeps a replica")
	p.put(scaler("CronFederatedHPA", workload, "rules: [{targetReplicas: 0}]"))
	p.Expect(p.findings(web)).To(finds(atRisk, "will have no replicas"))
	p.put(scaler("CronFederatedHPA", workload, "rules: [{targetReplicas: 0, suspend: true}]"))
	p.Expect(p.findings(web)).To(BeEmpty())
}

func TestAnEditOfOneRuleLeavesWhatAnotherSelects(t *testing.T) {
	other := func(spec string) string { return strings.Replace(rule(spec), "name: pci", "name: other", 1) }
	otherKey := model.Key{Group: ruleKey.Group, Kind: ruleKey.Kind, Name: "other"}
	p := newPlane(t, cardYAML, rule(byLabel+inEU), other(byLabel+inEU))
	p.Expect(p.findings(otherKey)).To(BeEmpty())
	p.apply(other(ofWeb + inEU))
	p.Expect(p.findings(otherKey)).To(finds("RuleSelectsNothing"))
	p.delete(otherKey)
	p.Expect(p.findings(ruleKey)).To(BeEmpty())
}
