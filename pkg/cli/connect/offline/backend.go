package offline

import (
	"context"
	"math"
	"net/http"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	clientrest "k8s.io/client-go/rest"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	prismclient "github.com/karmada-prism/prism/generated/clientset/versioned/typed/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/connect/inprocess"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/interpreter"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/server/rest"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
	"github.com/karmada-prism/prism/pkg/whatif/preview"
)

// The server's limits protect its other callers, and here there are none.
var limits = whatif.Limits{Concurrent: 1, Timeout: 24 * time.Hour, Limits: preview.Limits{
	RequestObjects: math.MaxInt, RequestBytes: math.MaxInt, AnswerObjects: math.MaxInt, AnswerBytes: math.MaxInt, WorkBytes: math.MaxInt,
}}

// backend is the views of some files, as a registry's backend.
type backend struct {
	views     *memo.Views
	simulator *whatif.Simulator
	// config leads to the API that it serves.
	config   *clientrest.Config
	settings []prism.EffectiveSetting
	// publish serves the views. A preview has no need of them.
	publish func()

	undecided controllers.Undecided
	unsettled map[model.Key]bool
	// omitted were skipped, and refused have errors.
	omitted, refused []files.Omission
	guessed          []schema.GroupKind
	// forCheck is Input.ForCheck.
	forCheck bool
}

var _ rest.Backend = (*backend)(nil)

// serve returns a client for the views, which works until ctx ends.
func (b *backend) serve(ctx context.Context, catalog *kinds.Catalog) (*connect.Client, error) {
	b.simulator = whatif.New(whatif.Source{Views: b.views, Scripts: interpreter.Offline}, limits)
	served := rest.New(b, 1)
	served.SetSettings(b.settings)
	b.publish = sync.OnceFunc(func() { b.publishTo(served) })
	transport, err := inprocess.Serve(ctx, served, func(*http.Request) error { return nil })
	if err != nil {
		return nil, err
	}
	// The loader has said all that the warnings would.
	b.config = &clientrest.Config{Host: "http://files", Transport: transport, QPS: -1, WarningHandler: clientrest.NoWarnings{}}
	api, err := prismclient.NewForConfig(b.config)
	return &connect.Client{
		API: api, Kinds: func() (*kinds.Catalog, error) { return catalog, nil },
		HasCluster: func(_ context.Context, name string) (has bool) {
			b.views.Read(func(r *store.Reader) { has = r.Cluster(name) != nil })
			return has
		},
	}, err
}

func (*backend) Ready() bool                           { return true }
func (b *backend) Gaps(scope engine.Scope) []prism.Gap { return b.views.Unseen(scope) }
func (b *backend) Flush()                              { b.publish() }
func (b *backend) Sync(string)                         { b.publish() }
func (b *backend) SyncName(string, string)             { b.publish() }

// Coverage says that files have no history.
func (*backend) Coverage(archive.Scope) (time.Time, []prism.Gap) { return time.Time{}, nil }

func (*backend) ShowsAllHistory(context.Context) (bool, error) { return true, nil }

// Manifests withholds only what no caller sees: whoever has the files may read all that is in them.
func (b *backend) Manifests(_ context.Context, namespace, name, cluster string) (*prism.Manifests, error) {
	result := b.views.Lookup(namespace, name)
	switch {
	case result == nil || result.View == nil:
		return nil, nil
	case b.isUnknown(result.Key):
		return &prism.Manifests{}, nil
	}
	return b.views.ManifestsOf(result, cluster, nil), nil
}

func (b *backend) Preview(ctx context.Context, spec prism.PropagationPreviewSpec) (*prism.PropagationPreview, error) {
	status, err := b.simulator.Preview(ctx, whatif.Caller{}, spec)
	return &prism.PropagationPreview{Status: status}, err
}

func (b *backend) Drill(ctx context.Context, spec prism.DrillSpec) (prism.DrillStatus, error) {
	return b.simulator.Drill(ctx, whatif.Caller{}, spec)
}

func (b *backend) Plan(ctx context.Context, spec prism.PlacementPlanSpec) (prism.PlacementPlanStatus, error) {
	return b.simulator.Plan(ctx, whatif.Caller{}, spec)
}

func (b *backend) Schedule(_ context.Context, namespace, name string) (*prism.Schedule, error) {
	result := b.views.Lookup(namespace, name)
	switch {
	case result == nil || result.View == nil:
		return nil, nil
	case b.isUnknown(result.Key):
		return &prism.Schedule{Resource: result.View.Spec.Resource, Gaps: b.known(result).Status.Gaps}, nil
	}
	return b.views.ScheduleOf(result, nil), nil
}
