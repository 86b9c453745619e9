package rest

import (
	"context"
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/endpoints/request"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

func TestAReportTellsOnlyOfWhatItsCallerMayRead(t *testing.T) {
	g := NewWithT(t)
	backend := &fakeBackend{}
	group := New(backend, history)
	put(group, "web", prism.EffectiveBindingStatus{State: prism.StatePropagated})
	group.SetCluster("m2", &prism.EffectiveCluster{Status: prism.EffectiveClusterStatus{
		Findings: []prism.Finding{{Reason: "ClusterNotReady", Severity: prism.SeverityError}},
	}})
	ofNamespace, ofAll := &reports{group, true}, &reports{group, false}

	g.Expect(ofAll.Get(inAll, "check", nil)).To(HaveField("Status.Verdict", prism.VerdictFail))
	g.Expect(ofNamespace.Get(inShop, "check", nil)).To(And(
		HaveField("Status.Verdict", prism.VerdictPass), HaveField("Status.Objects", int32(1))))
	g.Expect(ofNamespace.Get(request.WithNamespace(inAll, "other"), "check", nil)).To(HaveField("Status.Objects", int32(0)))

	group.LacksNamespace = func(context.Context, string) bool { return true }
	g.Expect(ofNamespace.Get(request.WithNamespace(inAll, "shpo"), "check", nil)).Error().To(MatchError(`namespaces "shpo" not found`))

	refusal := errors.New("refused")
	group.MayReadAll = func(context.Context) error { return refusal }
	g.Expect(ofAll.Get(inAll, "rules", nil)).Error().To(MatchError(refusal))
	g.Expect(ofNamespace.Get(inShop, "chek", nil)).Error().To(MatchError(ContainSubstring("check, actions and rules")))
	backend.starting = true
	g.Expect(ofNamespace.Get(inShop, "check", nil)).Error().To(Satisfy(apierrors.IsServiceUnavailable))
}
