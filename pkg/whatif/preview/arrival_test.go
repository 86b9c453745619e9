package preview_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/whatif/preview"
)

func TestOnlyAnOverwriteOfWhatNoMemberHasTakenIsAGap(t *testing.T) {
	aborts, overwrites := policy("p", "app: web", "m1", ""), policy("p", "app: web", "m1", "conflictResolution: Overwrite")
	web := deployment("web", "app: web", 2)
	for name, c := range map[string]struct {
		base, change []string
		member       prism.MemberObject
		gap          bool
	}{
		"new under Abort":                {[]string{aborts}, []string{web}, prism.MemberUnasked, false},
		"new under Overwrite":            {[]string{overwrites}, []string{web}, prism.MemberUnasked, true},
		"from Abort to Overwrite":        {[]string{aborts, web}, []string{overwrites}, prism.MemberUnasked, true},
		"an edit of what is overwritten": {[]string{overwrites, web}, []string{deployment("web", "app: web", 3)}, "", false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, prism.ModeObserve, c.base...)
			status := w.preview(c.change...)
			w.Expect(status.Objects).To(ConsistOf(HaveField("Manifests", ConsistOf(HaveField("Member", c.member)))))
			if c.gap {
				w.Expect(status.Gaps).To(ConsistOf(HaveField("Message", preview.MembersUnasked.Message)))
			} else {
				w.Expect(status.Gaps).To(BeEmpty())
			}
		})
	}
}

func TestTakeoverRisks(t *testing.T) {
	g, secret := NewWithT(t), schema.GroupKind{Kind: "Secret"}
	risks := func(kind schema.GroupKind, has, gets string, complete bool) []prism.Risk {
		return preview.TakeoverRisks(kind, "m1", []byte(has), []byte(gets), complete)
	}
	says := func(text string) OmegaMatcher { return ConsistOf(HaveField("Message", ContainSubstring(text))) }
	const masked, retyped = `{"data":{"a":"***"}}`, `{"type":"b","data":{"a":"***"}}`
	g.Expect(risks(secret, masked, masked, false)).To(says("not all of which could be compared"))
	g.Expect(risks(secret, masked, retyped, false)).To(says("would lose its own data."))
	g.Expect(risks(secret, `{"data":{"own":"YQ=="}}`, `{"type":"b"}`, true)).To(says("would lose its own data under own."))

	workload := schema.GroupKind{Group: "apps", Kind: "Deployment"}
	pod := func(more string) string { return `{"spec":{"template":{"spec":{"hostname":"a"` + more + `}}}}` }
	g.Expect(risks(workload, pod(``), pod(``), true)).To(says("nothing but bookkeeping"))
	g.Expect(risks(workload, pod(`,"affinity":{}`), pod(``), true)).To(ContainElement(HaveField("Type", prism.RiskRestarts)))
	g.Expect(risks(workload, pod(`,"nodeSelector":{"a":"b","worker":""}`), pod(`,"nodeSelector":{"a":"b"}`), true)).To(
		ContainElement(HaveField("Type", prism.RiskRestarts)))
}
