package server

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	clientrest "k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/input/cluster"
	"github.com/karmada-prism/prism/pkg/input/settings"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/server/rest"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif"
)

// backend is the views of the control plane.
type backend struct {
	*memo.Views
	source          *cluster.Source
	bodies          *bodyKeeper
	simulator       *whatif.Simulator
	options         *options
	authorizer      authorizer.Authorizer
	finder          settings.Finder
	found           atomic.Pointer[settings.Found]
	publishSettings func([]prism.EffectiveSetting)
	records         corev1client.ConfigMapsGetter
	// brakeRoom and historian are set before anything is served.
	historian *historian
	brakeRoom func() int
	// newEvidence cuts the pause between two looks at the settings short.
	newEvidence chan struct{}
	// ready is closed once every view has been evaluated from synced state.
	ready chan struct{}
}

var _ rest.Backend = (*backend)(nil)

func newBackend(ctx context.Context, karmada *clientrest.Config, o *options, a authorizer.Authorizer) (*backend, error) {
	b := &backend{options: o, authorizer: a, newEvidence: make(chan struct{}, 1), ready: make(chan struct{})}
	deployed, err := o.host.Read(ctx)
	if err != nil {
		return nil, err
	}
	b.finder = settings.Finder{Given: o.given, Mode: o.reconcile.Mode, Deployed: deployed, Memory: settings.NewMemory(o.systemNamespace, o.reconcile.Mode)}
	if b.records, err = corev1client.NewForConfig(karmada); err != nil {
		return nil, err
	}
	b.found.Store(&settings.Found{})
	if b.source, err = cluster.New(karmada, func(change func(*store.Store)) { b.Update(change) }); err != nil {
		return nil, fmt.Errorf("connecting to the Karmada API server: %w", err)
	}
	b.Views = memo.NewWithHealth(&engine.Engine{
		Settings: o.karmada, Mode: o.reconcile.Mode, Interpreter: b.source.Interpreter(),
		Records: plan.Records{Namespace: o.systemNamespace},
	}, store.New())
	b.bodies = keepBodies(b.Views, b.source)
	b.simulator = whatif.New(whatif.Source{
		Views: b.Views, Interpreter: b.source.Interpreter().ForPreview, Fetch: b.source.Fetch,
		OnControlPlane: true, BrakeRoom: func() int { return b.brakeRoom() }, Gaps: b.ownGaps,
	}, o.limits)
	b.Subscribe(b.watchEvidence)
	return b, nil
}

// run evaluates nothing before the first sync, as it would all be redone.
func (b *backend) run(ctx context.Context) {
	started := time.Now()
	go b.source.Run(ctx)
	go b.bodies.run(ctx)
	synced := func(context.Context) (bool, error) {
		b.Read(func(*store.Reader) {}) // Moves the queued changes into the store.
		return b.source.Synced(), nil
	}
	if wait.PollUntilContextCancel(ctx, 50*time.Millisecond, true, synced) != nil {
		return
	}
	b.findSettings()
	b.Flush()
	b.historian.start(ctx, b.Views)
	close(b.ready)
	klog.InfoS("Finished the first sync", "took", time.Since(started))
	go b.followSettings(ctx)
	b.Run(ctx)
}

func (b *backend) Ready() bool {
	select {
	case <-b.ready:
		return true
	default:
		return false
	}
}

func (b *backend) Fresh() bool { return b.source.Fresh() }

func (b *backend) Gaps(scope engine.Scope) []prism.Gap {
	return append(b.ownGaps(), b.Unseen(scope)...)
}

// ownGaps are those of the server itself.
func (b *backend) ownGaps() []prism.Gap {
	return append(cluster.CutOff(b.Fresh()), b.found.Load().Gaps...)
}

// mayReadAll keeps a report from telling more than the views that it sums up.
func (b *backend) mayReadAll(ctx context.Context) error {
	caller := newAccess(ctx, b.authorizer, b.kind)
	if caller.may(model.Key{Group: prism.GroupName, Kind: "EffectiveBinding"}) {
		return nil
	}
	return caller.failureOr(apierrors.NewForbidden(prism.Resource("clusterpropagationreports"), "", errors.New(
		"they sum up the effectivebindings of every namespace; ask for the ClusterRole karmada-prism:view, by a ClusterRoleBinding")))
}

func (b *backend) lacksNamespace(ctx context.Context, name string) (lacks bool) {
	key := model.Key{Kind: "Namespace", Name: name}
	b.Read(func(r *store.Reader) { lacks = r.Known(key.GroupKind()) && r.Template(key) == nil })
	return lacks && b.Fresh() && newAccess(ctx, b.authorizer, b.kind).may(key)
}

func (b *backend) Manifests(ctx context.Context, namespace, name, member string) (*prism.Manifests, error) {
	result := b.Lookup(namespace, name)
	if result == nil || result.View == nil {
		return nil, nil
	}
	caller := newAccess(ctx, b.authorizer, b.kind)
	if key := result.Key; !caller.may(key) {
		refusal := fmt.Errorf("its manifests show the content of %s, which you may not get", key)
		return nil, caller.failureOr(apierrors.NewForbidden(caller.resourceOf(key.GroupKind()), key.Name, refusal))
	}
	return b.ManifestsOf(result, member, caller.may), caller.failureOr(nil)
}

func (b *backend) Schedule(ctx context.Context, namespace, name string) (*prism.Schedule, error) {
	result := b.Lookup(namespace, name)
	if result == nil || result.View == nil {
		return nil, nil
	}
	caller := newAccess(ctx, b.authorizer, b.kind)
	return b.ScheduleOf(result, caller.may), caller.failureOr(nil)
}

func (b *backend) Preview(ctx context.Context, spec prism.PropagationPreviewSpec) (*prism.PropagationPreview, error) {
	caller := newAccess(ctx, b.authorizer, b.kind)
	status, err := b.simulator.Preview(ctx, caller.caller(), spec)
	if err != nil {
		return nil, caller.failureOr(err)
	}
	answer := &prism.PropagationPreview{Status: status}
	if caller.may(model.Key{Kind: "Namespace"}) { // The flags can name any namespace.
		b.found.Load().Annotate(answer)
	}
	return answer, caller.failureOr(nil)
}

func (b *backend) Drill(ctx context.Context, spec prism.DrillSpec) (prism.DrillStatus, error) {
	return b.simulator.Drill(ctx, newAccess(ctx, b.authorizer, b.kind).caller(), spec)
}

func (b *backend) Plan(ctx context.Context, spec prism.PlacementPlanSpec) (prism.PlacementPlanStatus, error) {
	caller := newAccess(ctx, b.authorizer, b.kind)
	status, err := b.simulator.Plan(ctx, caller.caller(), spec)
	return status, caller.failureOr(err)
}

func (b *backend) kind(groupKind schema.GroupKind) (kind model.Kind, served bool) {
	b.Read(func(r *store.Reader) { kind, served = r.Kind(groupKind) })
	return kind, served
}
