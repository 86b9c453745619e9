package preview_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/store"
)

func TestAPreviewConfirmsNoGuessOfAHiddenQuota(t *testing.T) {
	requesting := func(replicas int) string {
		return strings.Replace(deployment("web", "app: web", replicas), "name: c,",
			`name: c, resources: {requests: {cpu: "1"}},`, 1)
	}
	withoutQuotas := func(key model.Key) bool { return key.GroupKind() != karmada.QuotaKind }
	for name, known := range map[string]karmada.Settings{
		"on":      {Gates: karmada.Gates{karmada.FederatedQuotaEnforcement: true}},
		"unknown": {Assumed: sets.New(string(karmada.FederatedQuotaEnforcement))},
	} {
		scaleUp := func(limit string, may redact.Access) prism.PropagationPreviewStatus {
			w := newWorld(t, prism.ModeObserve, requesting(1), one, `{apiVersion: policy.karmada.io/v1alpha1,
  kind: FederatedResourceQuota, metadata: {namespace: ns, name: cap}, spec: {overall: {cpu: `+limit+`}}}`)
			w.views.Configure(known, w.views.Engine().Mode)
			w.options.May = may
			return w.preview(requesting(3))
		}
		g := NewWithT(t)
		g.Expect(scaleUp("2", nil)).NotTo(Equal(scaleUp("3", nil)), name)
		g.Expect(scaleUp("2", withoutQuotas)).To(And(
			Equal(scaleUp("3", withoutQuotas)),
			HaveField("Gaps", ConsistOf(HaveField("Message", ContainSubstring("that you may not get"))))), name)
	}
}

func TestAPreviewOfAQuotaConfirmsNoGuessOfWhatOthersRequest(t *testing.T) {
	limit := func(cpus string, may redact.Access) prism.PropagationPreviewStatus {
		w := newWorld(t, prism.ModeObserve, one, strings.Replace(deployment("web", "app: web", 3), "name: c,",
			`name: c, resources: {requests: {cpu: "1"}},`, 1))
		w.views.Configure(karmada.Settings{Gates: karmada.Gates{karmada.FederatedQuotaEnforcement: true}}, w.views.Engine().Mode)
		w.views.Update(func(s *store.Store) {
			s.SetKind(model.Kind{GroupKind: karmada.QuotaKind, Version: "v1alpha1", Namespaced: true, Synced: true})
		})
		w.options.May = may
		return w.preview(`{apiVersion: policy.karmada.io/v1alpha1, kind: FederatedResourceQuota,
  metadata: {namespace: ns, name: cap}, spec: {overall: {cpu: ` + cpus + `}}}`)
	}
	onlyQuotas := func(key model.Key) bool { return key.GroupKind() == karmada.QuotaKind }
	g := NewWithT(t)
	g.Expect(limit("2", nil)).NotTo(Equal(limit("3", nil)))
	g.Expect(limit("2", onlyQuotas)).To(And(Equal(limit("3", onlyQuotas)), HaveField("Verdict", prism.VerdictUnknown)))
}
