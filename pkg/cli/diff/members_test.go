package diff

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/drift"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/whatif/preview"
)

type fakeMembers func(cluster string) drift.Arrival

func (f fakeMembers) Foresee(
	_ context.Context, _ model.Key, m prism.ManifestChange, _ func() *unstructured.Unstructured,
) drift.Arrival {
	return f(m.Cluster)
}

// surveyed returns a preview that sends so many ConfigMaps to the clusters, once the members have answered.
func surveyed(
	t *testing.T, members fakeMembers, overwrite bool, listed, all int32, clusters ...string,
) prism.PropagationPreviewStatus {
	status := prism.PropagationPreviewStatus{Summary: prism.PreviewSummary{Affected: all}, Truncated: listed < all}
	for i := range listed {
		object := prism.ObjectChange{Resource: prism.ObjectReference{Kind: "ConfigMap", Name: fmt.Sprint(i)}}
		for _, cluster := range clusters {
			object.Manifests = append(object.Manifests, prism.ManifestChange{
				Cluster: cluster, After: &runtime.RawExtension{}, Member: prism.MemberUnasked, Overwrite: overwrite,
			})
			if overwrite {
				object.Risks = append(object.Risks, prism.Risk{Type: prism.RiskOverwrites, Cluster: cluster})
			}
		}
		status.Objects = append(status.Objects, object)
	}
	if overwrite {
		status.Summary.Risks = []prism.RiskCount{{Type: prism.RiskOverwrites, Objects: all}}
		verdict.OnPreview(&status, nil, preview.MembersUnasked)
	}
	s := survey{checker: members, template: func(context.Context, model.Key) *unstructured.Unstructured { return nil }}
	verdict.OnPreview(&status, []prism.RiskType{prism.RiskRefused}, s.ask(t.Context(), &status)...)
	return status
}

func hasNothing(string) drift.Arrival { return drift.Arrival{Member: prism.MemberAbsent} }

func TestMembersThatHaveNothingCloseTheGapAndTheRisk(t *testing.T) {
	NewWithT(t).Expect(surveyed(t, hasNothing, true, 3, 3, "a", "b")).To(And(
		HaveField("Verdict", prism.VerdictPass), HaveField("Summary.Risks", BeEmpty()), HaveField("Warnings", BeEmpty())))
}

func TestAMemberThatHangsDelaysNoOtherAndIsAskedOnce(t *testing.T) {
	for overwrite, want := range map[bool]prism.Verdict{true: prism.VerdictUnknown, false: prism.VerdictPass} {
		var others sync.WaitGroup
		var asked atomic.Int32
		others.Add(50)
		status := surveyed(t, func(cluster string) drift.Arrival {
			if cluster == "up" {
				others.Done()
				return hasNothing(cluster)
			}
			asked.Add(1)
			others.Wait()
			return drift.Arrival{Member: prism.MemberUnasked, Gap: &prism.Gap{Message: "It is down."}, Hopeless: true}
		}, overwrite, 50, 50, "down", "up")
		NewWithT(t).Expect(status.Verdict).To(Equal(want))
		NewWithT(t).Expect(asked.Load()).To(BeEquivalentTo(1))
	}
}

func TestOverwritesBeyondTheBoundsStayAGap(t *testing.T) {
	g := NewWithT(t)
	var asked atomic.Int32
	counting := func(cluster string) drift.Arrival { asked.Add(1); return hasNothing(cluster) }
	isTooLarge := HaveField("Gaps", ConsistOf(HaveField("Message", tooMany.Message)))
	g.Expect(surveyed(t, counting, true, 500, 500, "a", "b", "c", "d", "e")).To(isTooLarge)
	g.Expect(asked.Load()).To(BeEquivalentTo(mostReads))
	g.Expect(surveyed(t, hasNothing, true, 2, 5, "a")).To(And(isTooLarge,
		HaveField("Summary.Risks", ConsistOf(prism.RiskCount{Type: prism.RiskOverwrites, Objects: 3, Message: "3 objects may overwrite a member's own"}))))
}
