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
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"
	runtimeadmission "sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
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

// Handle answers within the deadline.
func (w *Webhook) Handle(ctx context.Context, request runtimeadmission.Request) runtimeadmission.Response {
	if w.Mode == Off {
		return runtimeadmission.Allowed("")
	}
	c, err := changeOf(request)
	if err != nil {
		return runtimeadmission.Errored(http.StatusBadRequest, err)
	}
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	// A preview may be waiting for the views' lock, which heeds no context.
	reviewed := make(chan outcome, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				reviewed <- unchecked("it failed")
			}
		}()
		reviewed <- w.review(ctx, request, c)
	}()
	var o outcome
	select {
	case o = <-reviewed:
	case <-ctx.Done():
		o = unchecked(tooSlow)
	}
	refusal := w.refusal(c, o)
	switch {
	case refusal == "":
		return runtimeadmission.Allowed("").WithWarnings(o.warnings...)
	case ptr.Deref(request.DryRun, false): // A diff makes a dry run, and must still be able to show the change.
		return runtimeadmission.Allowed("").WithWarnings(append(o.warnings, "Prism will refuse it: "+refusal)...)
	}
	return runtimeadmission.Denied(refusal).WithWarnings(o.warnings...)
}

// outcome is what a preview has found.
type outcome struct {
	warnings []string
	// removals and losses count the objects that leave a cluster, and those that lose data.
	removals, losses int
	// unknown says why the counts may be too low.
	unknown string
}

const tooSlow = "it took more than a second"

func unchecked(why string) outcome {
	return outcome{unknown: why, warnings: []string{"Prism could not preview this change, as " + why + "; see kubectl prism diff"}}
}

func (w *Webhook) review(ctx context.Context, request runtimeadmission.Request, c change) outcome {
	// Whoever deletes a namespace means all that is in it, and must not be left with one that never goes.
	if request.Namespace != "" && w.Leaving(request.Namespace) {
		return outcome{}
	}
	status, err := w.Preview(ctx, c.spec)
	switch {
	case ctx.Err() != nil:
		return unchecked(tooSlow)
	case apierrors.IsServiceUnavailable(err):
		return unchecked("it is not in step with Karmada")
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsForbidden(err):
		// Karmada's own webhook should say what is wrong with it, but may be one that takes it.
		return outcome{unknown: "it expects Karmada to refuse it (" + err.Error() + ")"}
	case err != nil:
		return unchecked("it failed")
	}
	var o outcome
	// What an override does to an object that the caller may not get would confirm a guess at its content.
	if status.Incomplete && !c.override {
		o = unchecked("it cannot follow every object")
	}
	o.warnings = append(o.warnings, warningsOf(&status, w.Access(ctx, callerOf(request)), !c.override)...)
	o.removals, o.losses = objectsAt(&status, prism.RiskRemovedFromCluster), objectsAt(&status, prism.RiskDeletesData)
	return o
}

// refusal is empty if the change may pass.
func (w *Webhook) refusal(c change, o outcome) string {
	var why string
	needed := strconv.Itoa(max(o.removals, o.losses))
	switch {
	case w.Mode != Deny, c.confirmed == anyNumber:
		return ""
	case o.unknown != "" && !c.override: // An override takes no object out of a cluster.
		why, needed = "Prism cannot tell what this removes from clusters, as "+o.unknown, confirmAny
	case o.removals > max(w.MaxRemovals, c.confirmed):
		why = fmt.Sprintf("this removes %d objects from clusters, and the limit is %d", o.removals, w.MaxRemovals)
	case o.losses > c.confirmed:
		why = fmt.Sprintf("this deletes the data of %d of the objects in clusters", o.losses)
	default:
		return ""
	}
	if c.generation > 0 {
		needed += "@" + strconv.FormatInt(c.generation, 10)
	}
	return why + "; if that is meant, annotate the policy, in its file if it has one, with " + prism.ConfirmAnnotation + "=" + needed
}

func callerOf(request runtimeadmission.Request) user.Info {
	info := request.UserInfo
	caller := &user.DefaultInfo{Name: info.Username, UID: info.UID, Groups: info.Groups, Extra: map[string][]string{}}
	for key, values := range info.Extra {
		caller.Extra[key] = values
	}
	return caller
}

func objectsAt(status *prism.PropagationPreviewStatus, wanted prism.RiskType) int {
	for _, risk := range status.Summary.Risks {
		if risk.Type == wanted {
			return int(risk.Objects)
		}
	}
	return 0
}
