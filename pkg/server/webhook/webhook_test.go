package webhook_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/authentication/user"
	runtimeadmission "sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/server/webhook"
	"github.com/karmada-prism/prism/pkg/whatif"
)

type previewer = func(context.Context, prism.PropagationPreviewSpec) (prism.PropagationPreviewStatus, error)

// simulator gives one answer to both questions.
type simulator struct{ previewer previewer }

func (s simulator) Losses(ctx context.Context, _ whatif.Caller, spec prism.PropagationPreviewSpec) (prism.PropagationPreviewStatus, error) {
	return s.previewer(ctx, spec)
}

func (s simulator) Review(ctx context.Context, caller whatif.Caller, spec prism.PropagationPreviewSpec) (prism.PropagationPreviewStatus, error) {
	return s.Losses(ctx, caller, spec)
}

// review asks a webhook that denies more than one removal, for a caller who may not get Secrets.
func review(ctx context.Context, preview previewer, confirmed string) runtimeadmission.Response {
	return ask(ctx, webhook.Deny, preview, policy("PropagationPolicy", ""), policy("PropagationPolicy", confirmed))
}

// policy is at its third generation.
func policy(kind, confirmed string) []byte {
	return fmt.Appendf(nil, `{"apiVersion": "policy.karmada.io/v1alpha1", "kind": %q,
  "metadata": {"name": "p", "generation": 3, "annotations": {%q: %q}}}`, kind, prism.ConfirmAnnotation, confirmed)
}

// ask is about a deletion if next is nil.
func ask(ctx context.Context, mode string, preview previewer, stored, next []byte) runtimeadmission.Response {
	webhook := webhook.Webhook{
		Options: webhook.Options{Mode: mode, MaxRemovals: 1}, Simulator: simulator{preview}, Ready: func() bool { return true },
		Leaving: func(string) bool { return false },
		Caller: func(context.Context, user.Info) whatif.Caller {
			return whatif.Caller{May: func(key model.Key) bool { return key.Kind != "Secret" }}
		},
	}
	var request runtimeadmission.Request
	request.Operation, request.OldObject.Raw, request.Object.Raw = admissionv1.Update, stored, next
	if next == nil {
		request.Operation = admissionv1.Delete
	}
	return webhook.Handle(ctx, request)
}

func refusedWith(ending string) OmegaMatcher {
	return And(HaveField("AdmissionResponse.Allowed", false), HaveField("AdmissionResponse.Result.Message", HaveSuffix(ending)))
}

func removing(kinds ...string) previewer {
	return func(context.Context, prism.PropagationPreviewSpec) (status prism.PropagationPreviewStatus, _ error) {
		for _, kind := range kinds {
			status.Objects = append(status.Objects, prism.ObjectChange{
				Resource: prism.ObjectReference{APIVersion: "v1", Kind: kind, Namespace: "shop", Name: "web"},
				Risks:    []prism.Risk{{Type: prism.RiskRemovedFromCluster, Cluster: "member2"}},
			})
		}
		status.Summary.Risks = []prism.RiskCount{{Type: prism.RiskRemovedFromCluster, Objects: int32(len(kinds))}}
		return status, nil
	}
}

func answers(allowed bool, warnings ...any) OmegaMatcher {
	return And(HaveField("AdmissionResponse.Allowed", allowed), HaveField("AdmissionResponse.Warnings", ConsistOf(warnings...)))
}

func TestRemovalsAreNamedAndLimited(t *testing.T) {
	g := NewWithT(t)
	const named, hidden = "this deletes Service shop/web from member2", "this puts objects at risk that you may not get"
	g.Expect(review(t.Context(), removing(), "")).To(answers(true))
	g.Expect(review(t.Context(), removing("Service"), "")).To(answers(true, named))
	for confirmed, allowed := range map[string]bool{"": false, "true": false, "1": false, "2": true} {
		g.Expect(review(t.Context(), removing("Service", "Secret"), confirmed)).To(answers(allowed, named, hidden))
	}
}

func TestAConfirmationIsGoodForOneChange(t *testing.T) {
	g, two := NewWithT(t), removing("Service", "Service")
	for confirmed, allowed := range map[string]bool{"2": false, "any": false, "2@2": false, "1@3": false, "2@3": true, "any@3": true} {
		annotated := policy("PropagationPolicy", confirmed)
		for _, next := range [][]byte{annotated, nil} {
			response := ask(t.Context(), webhook.Deny, two, annotated, next)
			if allowed {
				g.Expect(response.Allowed).To(BeTrue(), confirmed)
			} else {
				g.Expect(response).To(refusedWith(prism.ConfirmAnnotation+"=2@3"), confirmed)
			}
		}
	}
}

func TestAFileCannotSetItsOldConfirmationAgain(t *testing.T) {
	file := policy("PropagationPolicy", "2")
	stored := fmt.Appendf(nil, `{"apiVersion": "policy.karmada.io/v1alpha1", "kind": "PropagationPolicy", "metadata": {"name": "p",
  "generation": 3, "annotations": {%q: "9@2", "kubectl.kubernetes.io/last-applied-configuration": %q}}}`, prism.ConfirmAnnotation, file)
	NewWithT(t).Expect(ask(t.Context(), webhook.Deny, removing("Service", "Service"), stored, file)).To(refusedWith("=2@3"))
}

func TestDenyDoesNotCountOnKarmadaToRefuse(t *testing.T) {
	invalid := func(context.Context, prism.PropagationPreviewSpec) (status prism.PropagationPreviewStatus, _ error) {
		return status, apierrors.NewBadRequest("an unknown field")
	}
	g, plain := NewWithT(t), policy("PropagationPolicy", "")
	g.Expect(review(t.Context(), invalid, "")).To(And(refusedWith("=any@3"), HaveField("AdmissionResponse.Result.Message", ContainSubstring("an unknown field"))))
	g.Expect(ask(t.Context(), webhook.Warn, invalid, plain, plain)).To(answers(true))
}

func TestAnyLossOfDataNeedsAConfirmation(t *testing.T) {
	losing := func(ctx context.Context, spec prism.PropagationPreviewSpec) (prism.PropagationPreviewStatus, error) {
		status, err := removing("PersistentVolumeClaim")(ctx, spec)
		status.Summary.Risks = append(status.Summary.Risks, prism.RiskCount{Type: prism.RiskDeletesData, Objects: 1})
		return status, err
	}
	g := NewWithT(t)
	g.Expect(review(t.Context(), losing, "")).To(refusedWith("=1@3"))
	g.Expect(review(t.Context(), losing, "1").Allowed).To(BeTrue())
}

func TestWhatCannotBeJudgedIsSaidAndDenyRefusesIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, released := NewWithT(t), make(chan struct{})
		defer close(released)
		for cause, fail := range map[string]func() error{
			"more than a second":  func() error { <-released; return nil },
			"not in step":         func() error { return apierrors.NewServiceUnavailable("starting") },
			"it failed":           func() error { panic("a bug") },
			"follow every object": func() error { return nil },
		} {
			preview := func(context.Context, prism.PropagationPreviewSpec) (prism.PropagationPreviewStatus, error) {
				return prism.PropagationPreviewStatus{Gaps: []prism.Gap{{Reason: prism.GapInterpreterFailed}}}, fail()
			}
			plain, override, warned := policy("PropagationPolicy", ""), policy("OverridePolicy", ""), answers(true, ContainSubstring(cause))
			g.Expect(ask(t.Context(), webhook.Warn, preview, plain, plain)).To(warned)
			g.Expect(review(t.Context(), preview, "100")).To(refusedWith("=any@3"))
			g.Expect(review(t.Context(), preview, "any")).To(warned)
			g.Expect(ask(t.Context(), webhook.Deny, preview, override, override)).To(refusedWith("=any@3"))
		}
	})
}

func TestAChangeThatRemovesNothingPassesHoweverLongItTakesToRender(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		asked := 0
		slowToRender := func(ctx context.Context, _ prism.PropagationPreviewSpec) (status prism.PropagationPreviewStatus, _ error) {
			if asked++; asked > 1 {
				<-ctx.Done()
			}
			return status, ctx.Err()
		}
		NewWithT(t).Expect(review(t.Context(), slowToRender, "")).To(answers(true, ContainSubstring("checked only what this removes")))
	})
}

func TestNoConfirmationWaivesARule(t *testing.T) {
	breaking := func(kind string) previewer {
		return func(context.Context, prism.PropagationPreviewSpec) (status prism.PropagationPreviewStatus, _ error) {
			status.Objects = []prism.ObjectChange{{
				Resource: prism.ObjectReference{APIVersion: "v1", Kind: kind, Namespace: "shop", Name: "web"},
				FindingsIntroduced: []prism.Finding{{
					Reason: "RuleViolated", Severity: prism.SeverityError, Message: "It goes to member2.",
					Details: &prism.FindingDetails{Object: prism.ObjectReference{Kind: "PlacementRule", Name: "pci"}},
				}},
			}}
			status.Summary.Risks = []prism.RiskCount{{Type: prism.RiskBreaksRule, Objects: 1}}
			return status, nil
		}
	}
	g, plain := NewWithT(t), policy("PropagationPolicy", "")
	saying := func(text string) OmegaMatcher {
		return And(refusedWith("spec.except"), HaveField("AdmissionResponse.Result.Message", ContainSubstring(text)))
	}
	g.Expect(review(t.Context(), breaking("Service"), "any")).To(saying("It goes to member2."))
	g.Expect(review(t.Context(), breaking("Secret"), "any")).To(And(saying("You may not get"), Not(saying("member2"))))
	g.Expect(ask(t.Context(), webhook.Warn, breaking("Service"), plain, plain)).
		To(answers(true, "after this, Service shop/web violates PlacementRule pci"))
}
