package cli_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

var shopTemplate = strings.Replace(shopApp, "replicas: 4", "replicas: ${REPLICAS}", 1)

func TestADiffThatMayAffectWhatWasPassedOverIsIncomplete(t *testing.T) {
	g := NewWithT(t)
	inRepository(t, map[string]string{
		"plain/app.yaml": shopApp, "plain/policy.yaml": shopIn("oslo, rome"),
		"template/app.yaml": shopTemplate, "template/policy.yaml": shopIn("oslo, rome"),
		"moved/app.yaml": shopTemplate, "moved/policy.yaml": shopIn("oslo"),
	})
	g.Expect(run(t, "", "diff --base template -f template --prune")).To(exits(0, "No change"))
	g.Expect(run(t, "", "diff --base template -f moved --prune --fail-on any -o markdown")).To(exits(1, "incomplete", "app.yaml"))
	g.Expect(run(t, "", "diff --base plain -f template --prune")).To(
		And(exits(1, "incomplete"), HaveField("Out", Not(ContainSubstring("deleted")))))
}

func TestAChartBesideAnObjectDoesNotHideItsDeletion(t *testing.T) {
	tree := map[string]string{"before/app.yaml": shopApp}
	for _, revision := range []string{"before", "after"} {
		tree[revision+"/policy.yaml"] = shopIn("oslo, rome")
		tree[revision+"/chart/Chart.yaml"] = "{apiVersion: v2, name: side, version: 1.0.0}"
		tree[revision+"/chart/templates/app.yaml"] = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: {{ .Release.Name }}\n"
	}
	inRepository(t, tree)
	NewWithT(t).Expect(run(t, "", "diff --base before -f after --prune --fail-on RemovedFromCluster")).To(
		And(exits(1, "deleted from oslo"), HaveField("Out", Not(ContainSubstring("incomplete")))))
}

func TestACheckDoesNotMissWhatWasPassedOver(t *testing.T) {
	g := NewWithT(t)
	byName := func(name string) string {
		return cluster + policy("shop", "{resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: "+name+"}], placement: {}}")
	}
	inRepository(t, map[string]string{
		"named/app.yaml": shopTemplate, "named/policy.yaml": byName("shop"),
		"other/app.yaml": shopTemplate, "other/policy.yaml": byName("till"),
		"unread/app.yaml": shopApp + cluster, "unread/policy.yaml": shopIn("{{ .Values.cluster }}"),
	})
	g.Expect(run(t, "", "check --offline -f named --fail-on warning")).To(exits(1, "Could not tell (FileUnread)", "app.yaml"))
	g.Expect(run(t, "", "check --offline -f named --fail-on warning --allow-unknown")).To(exits(0))
	g.Expect(run(t, "", "check --offline -f other --fail-on warning")).To(exits(1, "SelectorMatchesNothing"))
	g.Expect(run(t, "", "check --offline -f unread --fail-on warning -o github")).To(exits(1, "::warning", "PolicyUnread", "policy.yaml"))
}

func TestAMistakeInASecretDoesNotShowItsValue(t *testing.T) {
	for _, value := range []string{"*hunter2", "!!int hunter2", "{[hunter2]: a}", "{{a: hunter2}: a}"} {
		got := run(t, "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n  password: "+value, "check --offline -f -")
		NewWithT(t).Expect(got).To(And(fails("<stdin>:"), HaveField("Err", Not(ContainSubstring("hunter2")))))
	}
	inRepository(t, map[string]string{"k/kustomization.yaml": "secretGenerator: [{name: db, literals: [hunter2]}]"})
	NewWithT(t).Expect(run(t, "", "check --offline -k k")).To(And(fails("KEY=VALUE"), HaveField("Err", Not(ContainSubstring("hunter2")))))
}
