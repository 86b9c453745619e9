package direct

import (
	"context"
	"math"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientrest "k8s.io/client-go/rest"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/input/cluster"
	"github.com/karmada-prism/prism/pkg/input/settings"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/server/rest"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif"
	"github.com/karmada-prism/prism/pkg/whatif/apiserver"
	"github.com/karmada-prism/prism/pkg/whatif/preview"
)

// These are a server's defaults.
const (
	systemNamespace = "karmada-system"
	history         = 20000
	qps, burst      = 100, 300
)

// The time is the user's own, and the memory too.
var limits = whatif.Limits{Concurrent: 2, Timeout: time.Hour, Limits: preview.Limits{WorkBytes: math.MaxInt32}}

// backend is the views of what has been read of the control plane.
type backend struct {
	*storedHistory
	views     *memo.Views
	source    *cluster.Partial
	served    *rest.Group
	simulator *whatif.Simulator
	pending   *pendingViews
	progress  *progressLine
	// finding guards the finder, and what it last saw: the number of objects that were listed, and the time.
	finding sync.Mutex
	finder  settings.Finder
	foundIn int64
	foundAt time.Time
	found   atomic.Pointer[settings.Found]
	// publishing keeps one question from finding its views evaluated, but not yet served, by another.
	publishing sync.Mutex
}

var _ rest.Backend = (*backend)(nil)

func newBackend(ctx context.Context, config *clientrest.Config, o Options) (*backend, error) {
	e := &engine.Engine{Records: plan.Records{Namespace: systemNamespace}, Validate: apiserver.Stored}
	b := &backend{views: memo.NewWithHealth(e, store.NewPartial()), finder: o.Finder}
	b.finder.Memory = settings.NewMemory(systemNamespace, b.finder.Mode)
	b.found.Store(&settings.Found{})
	config = clientrest.CopyConfig(config)
	config.QPS, config.Burst = qps, burst
	var err error
	b.source, err = cluster.NewPartial(ctx, config, b.views.Update)
	if err != nil {
		return nil, err
	}
	e.Interpreter = b.source.Interpreter().Waiting()
	b.served, b.pending = rest.New(b, history), newPendingViews(b.views)
	b.served.LacksNamespace = b.lacksNamespace
	b.storedHistory = &storedHistory{lifetime: ctx, config: config, receiver: archive.Receiver{Entry: b.served.SetChange}}
	b.simulator = whatif.New(whatif.Source{
		Views: b.views, Interpreter: b.source.Interpreter().ForPreview,
		OnControlPlane: true, Gaps: b.ownGaps,
	}, limits)
	b.progress = &progressLine{show: o.Progress, progress: b.source.Progress}
	return b, nil
}

// prepare reads all that a question needs, and brings its views in the registry up to date.
func (b *backend) prepare(ctx context.Context, q question) error {
	defer b.progress.working()()
	kinds := b.source.Kinds()
	start := q.reading(kinds)
	if err := b.read(ctx, slices.Concat(start.essential, start.subjects, start.others)); err != nil {
		return err
	}
	if err := b.require(ctx, start.essential); err != nil {
		return err
	}
	if q.family == allSettings {
		return b.findSettings(ctx)
	}
	if err := b.read(ctx, b.reachOfPolicies(q, kinds)); err != nil {
		return err
	}
	if err := b.complete(ctx, q); err != nil {
		return err
	}
	// A list has its own gaps.
	named := q.name != "" && q.family != clusters && !q.everywhere()
	if gaps := b.gapsIn(start.subjects); named && len(gaps) > 0 && b.viewOf(q.namespace, q.name) == nil {
		return refusal(gaps)
	}
	return nil
}

// complete reads what the views in question turn out to need, until they need no more.
func (b *backend) complete(ctx context.Context, q question) error {
	for {
		if err := b.findSettings(ctx); err != nil {
			return err
		}
		unread := b.publish(q)
		if len(unread) == 0 {
			return nil
		}
		if err := b.read(ctx, unread); err != nil {
			return err
		}
	}
}

// reachOfPolicies returns what bears on the policies in question. That takes in every
// kind in their reach, since an object of any may nearly match.
func (b *backend) reachOfPolicies(q question, kinds []model.Kind) (ranges []store.Range) {
	if q.family != policies {
		return nil
	}
	b.sync(q)
	for namespace := range b.pending.namespacesOfPolicies(q) {
		ranges = append(ranges, reachOf(namespace, kinds)...)
	}
	return ranges
}

func (b *backend) read(ctx context.Context, ranges []store.Range) error {
	if err := b.source.Read(ctx, ranges); err != nil {
		return apierrors.NewServiceUnavailable(err.Error())
	}
	return nil
}

// require is read for ranges without which there is no answer.
func (b *backend) require(ctx context.Context, ranges []store.Range) error {
	if err := b.read(ctx, ranges); err != nil {
		return err
	}
	if gaps := b.gapsIn(ranges); len(gaps) > 0 {
		return refusal(gaps)
	}
	return nil
}

func (b *backend) gapsIn(ranges []store.Range) (gaps []store.Gap) {
	b.views.Read(func(r *store.Reader) {
		r.Need(ranges...)
		gaps = r.Gaps()
	})
	return gaps
}

// refusal is the error for an answer that depends on gaps.
func refusal(gaps []store.Gap) error {
	message := finding.Unread(gaps) + ", and without a Prism server this answer needs that"
	if slices.ContainsFunc(gaps, func(gap store.Gap) bool { return gap.Cause != store.Forbidden }) {
		return apierrors.NewServiceUnavailable(message)
	}
	return forbidden(message)
}

func forbidden(message string) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden, Message: message,
	}}
}

// publish serves the views for which all has been read. It returns what those in question still need.
func (b *backend) publish(q question) []store.Range {
	b.publishing.Lock()
	defer b.publishing.Unlock()
	b.sync(q)
	return b.pending.release(q, b.served)
}

func (b *backend) sync(q question) {
	if q.family == objects && q.name != "" && !q.everywhere() {
		b.views.Lookup(q.namespace, q.name)
	} else {
		b.views.Sync(q.namespace)
	}
}

func (b *backend) viewOf(namespace, name string) *engine.Result {
	if result := b.views.Lookup(namespace, name); result != nil && result.View != nil {
		return result
	}
	return nil
}

func (b *backend) lacksNamespace(ctx context.Context, name string) (lacks bool) {
	key := model.Key{Kind: "Namespace", Name: name}
	if b.require(ctx, []store.Range{{Key: key}}) != nil {
		return false
	}
	b.views.Read(func(r *store.Reader) { lacks = r.Template(key) == nil })
	return lacks
}

func (*backend) Ready() bool { return true }

func (b *backend) Gaps(scope engine.Scope) []prism.Gap {
	return append(b.ownGaps(), b.views.Unseen(scope)...)
}

// ownGaps are those of the connection and of the settings.
func (b *backend) ownGaps() []prism.Gap {
	return append(cluster.CutOff(b.source.Fresh()), b.found.Load().Gaps...)
}

// The registry sees a request only after prepare, so nothing is due by then.
func (*backend) Flush()                  {}
func (*backend) Sync(string)             {}
func (*backend) SyncName(string, string) {}

// Manifests withholds only what no caller sees: all else was read with the user's own rights.
func (b *backend) Manifests(_ context.Context, namespace, name, cluster string) (*prism.Manifests, error) {
	result, err := b.decided(namespace, name)
	if result == nil {
		return nil, err
	}
	return b.views.ManifestsOf(result, cluster, nil), nil
}

func (b *backend) Schedule(_ context.Context, namespace, name string) (*prism.Schedule, error) {
	result, err := b.decided(namespace, name)
	if result == nil {
		return nil, err
	}
	return b.views.ScheduleOf(result, nil), nil
}

// decided is viewOf, with an error for a result that rests on what could not be read.
func (b *backend) decided(namespace, name string) (*engine.Result, error) {
	result := b.viewOf(namespace, name)
	if result != nil && result.Undecided() {
		return nil, refusal(result.Gaps)
	}
	return result, nil
}
