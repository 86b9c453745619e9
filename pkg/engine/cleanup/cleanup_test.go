package cleanup_test

import (
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/cleanup"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/store/storetest"
)

const deletedWithConsent = `annotations: {karmada-prism.io/on-unmatch: Delete, karmada-prism.io/policy-deleted: "true",
  karmada-prism.io/policy: PropagationPolicy/ns/p, karmada-prism.io/policy-id: p}`

func leftOver(t *testing.T, metadata string, unknown bool) cleanup.Cleanup {
	r := storetest.Reader(t, storetest.Web(t, metadata), storetest.Binding(t, deletedWithConsent, "placement: {}"))
	subject := storetest.Subject(t, r)
	decision := &bind.Decision{Draft: bind.Draft{Current: subject.Binding()}, Outcome: bind.LeftOver}
	return cleanup.Plan(r, cleanup.Input{Subject: subject, Choice: &match.Choice{}, Decision: decision, Unknown: unknown})
}

func TestACleanupStartsGuardedAndSparesWhatIsMarked(t *testing.T) {
	for metadata, want := range map[string]string{"": "Delete", "annotations: {helm.sh/resource-policy: keep}": "Preserve"} {
		NewWithT(t).Expect(leftOver(t, metadata, false).Writes).To(ConsistOf(And(
			HaveField("Wait", plan.Grace), HaveField("Brake", plan.Removal),
			HaveField("New.Annotations.Map()", HaveKeyWithValue(prism.CleanupAnnotation, want)))))
	}
}

func TestNothingIsCleanedUpWhileAnAnswerIsMissing(t *testing.T) {
	NewWithT(t).Expect(leftOver(t, "", true).Writes).To(BeEmpty())
}

func TestAMarkedOrphanIsPreserved(t *testing.T) {
	r := storetest.Reader(t, storetest.Work(t, "m1", "Deployment", "annotations: {helm.sh/resource-policy: keep}"))
	c := cleanup.Plan(r, cleanup.Input{Subject: storetest.Subject(t, r), Choice: &match.Choice{}, Decision: &bind.Decision{}})
	NewWithT(t).Expect(c).To(And(HaveField("Orphaned", true), HaveField("Writes", ConsistOf(HaveField("Type", plan.PreserveWork)))))
}
