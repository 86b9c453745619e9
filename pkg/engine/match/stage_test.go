package match_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store/storetest"
)

func TestAStaleClaimHasNoHolderButASuccessor(t *testing.T) {
	g := NewWithT(t)
	r := storetest.Reader(t, storetest.Web(t, storetest.ClaimOf("old")),
		storetest.Policy(t, "old", "matchLabels: {team: a}", ""), storetest.Policy(t, "all", "", ""))
	c := match.Match(r, karmada.Settings{}, storetest.Subject(t, r))
	g.Expect(c.Holder()).To(BeNil())
	g.Expect(c.Next().Name).To(Equal("all"))
	g.Expect(c.ClaimDefeatsSelector()).To(BeFalse())
}

func TestOnlyASelectorThatRejectsItsOwnClaimExcludesIt(t *testing.T) {
	const id = "propagationpolicy.karmada.io/permanent-id"
	for requirement, want := range map[string]bool{
		"key: " + id + ", operator: DoesNotExist":        true,
		"key: " + id + ", operator: NotIn, values: [p]":  true,
		"key: " + id + ", operator: NotIn, values: [q]":  false,
		"key: " + id + ", operator: Exists":              false,
		"key: cluster" + id + ", operator: DoesNotExist": false,
	} {
		p := storetest.Policy(t, "p", "matchExpressions: [{"+requirement+"}]", "")
		NewWithT(t).Expect(match.ExcludesClaim(p, &p.Selectors[0])).To(Equal(want), requirement)
	}
}

func TestWildcardsLeaveOutToolsRecordsAndDerivedObjects(t *testing.T) {
	wildcard := storetest.Object[*model.Policy](t, `{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy,
  metadata: {namespace: ns, name: p}, spec: {resourceSelectors: [{apiVersion: "*", kind: "*"}]}}`)
	for _, test := range []struct {
		apiVersion, kind, labels string
		selected                 bool
	}{
		{"v1", "Secret", "owner: helm", false},
		{"v1", "ConfigMap", "owner: helm", false},
		{"v1", "ConfigMap", `kapp.k14s.io/is-app: ""`, false},
		{"v1", "Secret", "applyset.kubernetes.io/id: a", false},
		{"v1", "Endpoints", "endpoints.kubernetes.io/managed-by: endpoint-controller", false},
		{"discovery.k8s.io/v1", "EndpointSlice", "endpointslice.kubernetes.io/managed-by: endpointslice-controller.karmada.io", false},
		{"discovery.k8s.io/v1", "EndpointSlice", "endpointslice.kubernetes.io/managed-by: staff", true},
		{"v1", "Endpoints", "", true},
		{"v1", "Secret", "app.kubernetes.io/managed-by: Helm", true},
	} {
		object := storetest.Object[*model.Template](t, `{apiVersion: %s, kind: %s, metadata: {namespace: ns, name: a, labels: {%s}}}`,
			test.apiVersion, test.kind, test.labels)
		NewWithT(t).Expect(match.Selects(wildcard, &object.Meta)).To(Equal(test.selected), "%v", test)
	}
}
