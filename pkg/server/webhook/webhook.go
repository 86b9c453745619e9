// Package webhook previews each change of a policy or override as it is made, and warns of its risks or refuses it.
package webhook

import (
	"cmp"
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
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"
	runtimeadmission "sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/whatif"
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

// Simulator is the part of whatif.Simulator that the webhook asks.
type Simulator interface {
	Losses(ctx context.Context, caller whatif.Caller, spec prism.PropagationPreviewSpec) (prism.PropagationPreviewStatus, error)
	Review(ctx context.Context, caller whatif.Caller, spec prism.PropagationPreviewSpec) (prism.PropagationPreviewStatus, error)
}

// Webhook answers AdmissionReviews.
type Webhook struct {
	Options
	Simulator Simulator
	// Ready is false until the first sync.
	Ready  func() bool
	Caller func(ctx context.Context, caller user.Info) whatif.Caller
	// Leaving reports whether a namespace is being deleted.
	Leaving func(namespace string) bool
	// Admitted, if set, is told who is about to write or delete a policy.
	Admitted func(policy model.Object, deleted bool, user string)
}

// Handler returns the webhook as an HTTP handler.
func (w *Webhook) Handler() http.Handler {
	return &runtimeadmission.Webhook{
		Handler:        runtimeadmission.HandlerFunc(w.Handle),
		LogConstructor: func(logr.Logger, *runtimeadmission.Request) logr.Logger { return klog.Background() },
	}
}

// Handle answers within the deadline. What the change removes or violates decides, and is worked out first. The time
// that is left goes to further warnings.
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
	caller := w.Caller(ctx, callerOf(request))
	j, err := inTime(ctx, func() (judgement, error) { return w.judge(ctx, request.Namespace, caller, c) })
	if err != nil {
		j = unjudged(err)
	}
	refusal, dryRun := w.refusal(c, j), ptr.Deref(request.DryRun, false)
	if refusal != "" && !dryRun {
		return runtimeadmission.Denied(refusal).WithWarnings(j.warnings(j.lines)...)
	}
	if w.Admitted != nil && !dryRun {
		w.tellAuthor(request)
	}
	warnings := j.warnings(j.lines)
	if j.reviewable {
		warnings = j.warnings(w.furtherLines(ctx, caller, c, j))
	}
	if refusal != "" { // A diff makes a dry run, and must still be able to show the change.
		warnings = append(warnings, "Prism will refuse it: "+refusal)
	}
	return runtimeadmission.Allowed("").WithWarnings(warnings...)
}

func (w *Webhook) tellAuthor(request runtimeadmission.Request) {
	object, deleted := request.Object, request.Operation == admissionv1.Delete
	if deleted {
		object = request.OldObject
	}
	// What does not decode here will not in the store either, and so causes nothing.
	if policy, err := model.Decode(object.Raw); err == nil {
		w.Admitted(policy, deleted, request.UserInfo.Username)
	}
}

// inTime returns when ctx ends, at the latest. A simulation may be waiting for the views' lock, which heeds no context.
func inTime[T any](ctx context.Context, work func() (T, error)) (T, error) {
	type answer struct {
		value T
		err   error
	}
	answered := make(chan answer, 1)
	go func() {
		a := answer{err: errors.New("it panicked")}
		defer func() {
			_ = recover() // The error above tells of it.
			answered <- a
		}()
		a.value, a.err = work()
	}()
	select {
	case a := <-answered:
		return a.value, cmp.Or(ctx.Err(), a.err)
	case <-ctx.Done():
		return *new(T), ctx.Err()
	}
}

func (w *Webhook) judge(ctx context.Context, namespace string, caller whatif.Caller, c change) (judgement, error) {
	if !w.Ready() {
		return judgement{}, apierrors.NewServiceUnavailable("starting")
	}
	// Whoever deletes a namespace means all that is in it, and must not be left with one that never goes.
	if namespace != "" && w.Leaving(namespace) {
		return judgement{}, nil
	}
	status, err := w.Simulator.Losses(ctx, caller, c.spec)
	if err != nil {
		return judgement{}, err
	}
	j := judgement{
		reviewable: true, gaps: status.Gaps,
		removals: objectsAt(&status, prism.RiskRemovedFromCluster), losses: objectsAt(&status, prism.RiskDeletesData),
	}
	j.breaches, j.breach = objectsAt(&status, prism.RiskBreaksRule), firstBreach(&status, caller.May)
	j.lines, j.hidden = linesFor(&status, caller.May)
	return j, nil
}

// furtherLines returns those of a whole preview, as the caller would get it.
func (w *Webhook) furtherLines(ctx context.Context, caller whatif.Caller, c change, j judgement) []string {
	lines, err := inTime(ctx, func() ([]string, error) {
		status, err := w.Simulator.Review(ctx, caller, c.spec)
		lines, _ := linesFor(&status, caller.May)
		return lines, err
	})
	if err != nil {
		return append([]string{"Prism checked only what this removes from clusters; kubectl prism diff shows the rest"}, j.lines...)
	}
	// The count also sees what rests on an override that the caller may not get.
	return append(slices.Clone(j.lines), slices.DeleteFunc(lines, func(line string) bool { return slices.Contains(j.lines, line) })...)
}

// refusal is empty if the change may pass.
func (w *Webhook) refusal(c change, j judgement) string {
	if w.Mode == Deny && j.breaches > 0 {
		return fmt.Sprintf("this makes %d of the objects violate a PlacementRule. %s No annotation waives that: "+
			"the rule's owner can list an object in its spec.except", j.breaches, j.breach)
	}
	if w.Mode != Deny || c.confirmed == anyNumber {
		return ""
	}
	var why string
	switch {
	case j.removals > max(w.MaxRemovals, c.confirmed):
		why = fmt.Sprintf("this removes %d objects from clusters, and the limit is %d", j.removals, w.MaxRemovals)
	case j.losses > c.confirmed:
		why = fmt.Sprintf("this deletes the data of %d of the objects in clusters", j.losses)
	}
	needed := strconv.Itoa(max(j.removals, j.losses))
	switch verdict.Of(why != "", j.gaps) {
	case prism.VerdictPass:
		return ""
	case prism.VerdictUnknown:
		unknown := "what this removes from clusters"
		if len(verdict.ButRules(j.gaps)) == 0 {
			unknown = "whether this keeps the rules"
		}
		why, needed = "Prism cannot tell "+unknown+" ("+j.cause()+")", confirmAny
	case prism.VerdictFail:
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
