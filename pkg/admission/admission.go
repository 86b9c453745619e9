// Package admission previews each change of a policy or override as it is made, and warns of its risks or refuses it.
package admission

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"
	runtimeadmission "sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/admit"
	"github.com/karmada-prism/prism/pkg/redact"
)

// Path is where the webhook is served. It lies in Prism's API group, so that the API server calls it through
// the aggregator, as itself. Nobody else can then ask in another user's name.
const Path = "/apis/" + prism.GroupName + "/v1alpha1/admissionreviews"

// deadline leaves a tenth of a second for the way there and back.
const deadline = 900 * time.Millisecond

// Values of --admission.
const (
	Off  = "off"
	Warn = "warn"
	Deny = "deny"
)

// Options say what the webhook does.
type Options struct {
	Mode        string
	MaxRemovals int
}

// AddFlags registers the flags and sets o to their defaults.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Mode, "admission", Off,
		"What the admission webhook does with a risky change of a policy or override: off, warn or deny.")
	flags.IntVar(&o.MaxRemovals, "admission-max-removals", 10,
		"With --admission=deny, the most objects that a change may remove from clusters, unless its annotation "+
			prism.ConfirmAnnotation+" allows more.")
}

// Validate reports a bad value.
func (o *Options) Validate() error {
	if !slices.Contains([]string{Off, Warn, Deny}, o.Mode) {
		return fmt.Errorf("--admission: %q is not one of off, warn, deny", o.Mode)
	}
	if o.MaxRemovals < 0 {
		return errors.New("--admission-max-removals must not be negative")
	}
	return nil
}

// Webhook answers AdmissionReviews.
type Webhook struct {
	Options
	// Preview shows every object, whoever asks.
	Preview func(ctx context.Context, spec prism.PropagationPreviewSpec) (prism.PropagationPreviewStatus, error)
	// Access says what a user may get.
	Access func(ctx context.Context, caller user.Info) redact.Access
	// Leaving reports whether a namespace is being deleted.
	Leaving func(namespace string) bool
}

// Handler returns the webhook as an HTTP handler.
func (w *Webhook) Handler() http.Handler {
	return &runtimeadmission.Webhook{
		Handler:        runtimeadmission.HandlerFunc(w.Handle),
		LogConstructor: func(logr.Logger, *runtimeadmission.Request) logr.Logger { return klog.Background() },
	}
}

// Handle answers within the deadline, and refuses only what it has seen to be too much.
func (w *Webhook) Handle(ctx context.Context, request runtimeadmission.Request) runtimeadmission.Response {
	if w.Mode == Off {
		return runtimeadmission.Allowed("")
	}
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	// A preview may be waiting for the views' lock, which heeds no context.
	answered := make(chan runtimeadmission.Response, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				answered <- unchecked("it failed")
			}
		}()
		answered <- w.review(ctx, request)
	}()
	select {
	case response := <-answered:
		return response
	case <-ctx.Done():
		return unchecked(tooSlow)
	}
}

const tooSlow = "it took more than a second"

func unchecked(why string) runtimeadmission.Response {
	return runtimeadmission.Allowed("").WithWarnings("Prism could not preview this change, as " + why + "; see kubectl prism diff")
}

func (w *Webhook) review(ctx context.Context, request runtimeadmission.Request) runtimeadmission.Response {
	// Whoever deletes a namespace means all that is in it, and must not be left with one that never goes.
	if request.Namespace != "" && w.Leaving(request.Namespace) {
		return runtimeadmission.Allowed("")
	}
	spec, confirmed, err := changeOf(request)
	if err != nil {
		return unchecked("it cannot read the object")
	}
	status, err := w.Preview(ctx, spec)
	switch {
	case ctx.Err() != nil:
		return unchecked(tooSlow)
	case apierrors.IsServiceUnavailable(err):
		return unchecked("it is not in step with Karmada")
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsForbidden(err):
		return runtimeadmission.Allowed("") // Karmada's own webhook says what is wrong with it.
	case err != nil:
		return unchecked("it failed")
	}
	warnings := warningsOf(&status, w.Access(ctx, callerOf(request)))
	removals := removalsOf(&status)
	if w.Mode != Deny || removals <= max(w.MaxRemovals, confirmed) {
		return runtimeadmission.Allowed("").WithWarnings(warnings...)
	}
	refusal := fmt.Sprintf("this removes %d objects from clusters, and the limit is %d; if that is meant, annotate the policy with %s=%d",
		removals, w.MaxRemovals, prism.ConfirmAnnotation, removals)
	// A diff makes a dry run, and must still be able to show the change.
	if ptr.Deref(request.DryRun, false) {
		return runtimeadmission.Allowed("").WithWarnings(append(warnings, "Prism will refuse it: "+refusal)...)
	}
	return runtimeadmission.Denied(refusal).WithWarnings(warnings...)
}

// changeOf also returns how many removals the policy's annotation confirms.
func changeOf(request runtimeadmission.Request) (spec prism.PropagationPreviewSpec, confirmed int, err error) {
	deleted := request.Operation == admissionv1.Delete
	raw := request.Object.Raw
	if deleted {
		raw = request.OldObject.Raw
	}
	object, err := admit.Parse(raw)
	if err != nil {
		return spec, 0, err
	}
	confirmed, _ = strconv.Atoi(object.GetAnnotations()[prism.ConfirmAnnotation]) // Anything else confirms none.
	if deleted {
		spec.Delete = []prism.ObjectReference{admit.KeyOf(object).Reference()}
		return spec, confirmed, nil
	}
	// Prism may not have seen the last version yet.
	object.SetResourceVersion("")
	raw, err = object.MarshalJSON()
	spec.Replace = []runtime.RawExtension{{Raw: raw}}
	return spec, confirmed, err
}

func callerOf(request runtimeadmission.Request) user.Info {
	info := request.UserInfo
	caller := &user.DefaultInfo{Name: info.Username, UID: info.UID, Groups: info.Groups, Extra: map[string][]string{}}
	for key, values := range info.Extra {
		caller.Extra[key] = values
	}
	return caller
}

func removalsOf(status *prism.PropagationPreviewStatus) int {
	for _, risk := range status.Summary.Risks {
		if risk.Type == prism.RiskRemovedFromCluster {
			return int(risk.Objects)
		}
	}
	return 0
}
