package admission_test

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
	"github.com/karmada-prism/prism/pkg/admission"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/state"
)

type previewer = func(context.Context, prism.PropagationPreviewSpec) (prism.PropagationPreviewStatus, error)

// review asks a webhook that denies more than one removal, for a caller who may not get Secrets.
func review(ctx context.Context, preview previewer, confirmed string) runtimeadmission.Response {
	webhook := admission.Webhook{
		Options: admission.Options{Mode: admission.Deny, MaxRemovals: 1}, Preview: preview,
		Leaving: func(string) bool { return false },
		Access: func(context.Context, user.Info) redact.Access {
			return func(key state.Key) bool { return key.Kind != "Secret" }
		},
	}
	var request runtimeadmission.Request
	request.Operation, request.Object.Raw = admissionv1.Update, fmt.Appendf(nil, `{"apiVersion": "policy.karmada.io/v1alpha1",
  "kind": "PropagationPolicy", "metadata": {"name": "p", "annotations": {%q: %q}}}`, prism.ConfirmAnnotation, confirmed)
	return webhook.Handle(ctx, request)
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

func TestItFailsOpenAndSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		released := make(chan struct{})
		defer close(released)
		for cause, fail := range map[string]func() error{
			"more than a second": func() error { <-released; return nil },
			"not in step":        func() error { return apierrors.NewServiceUnavailable("starting") },
			"it failed":          func() error { panic("a bug") },
		} {
			preview := func(context.Context, prism.PropagationPreviewSpec) (prism.PropagationPreviewStatus, error) {
				return prism.PropagationPreviewStatus{}, fail()
			}
			NewWithT(t).Expect(review(t.Context(), preview, "")).To(answers(true, ContainSubstring(cause)))
		}
	})
}
