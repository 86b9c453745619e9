package connect

import (
	"context"
	"math"
	"net/http"
	"sync"
	"time"

	clientrest "k8s.io/client-go/rest"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	prismclient "github.com/karmada-prism/prism/generated/clientset/versioned/typed/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect/inprocess"
	"github.com/karmada-prism/prism/pkg/engine"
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
var offlineLimits = whatif.Limits{Concurrent: 1, Timeout: 24 * time.Hour, Limits: preview.Limits{
	RequestObjects: math.MaxInt, RequestBytes: math.MaxInt, AnswerObjects: math.MaxInt, AnswerBytes: math.MaxInt, WorkBytes: math.MaxInt,
}}

// offline is the views of some files, as a registry's backend.
type offline struct {
	views     *memo.Views
	simulator *whatif.Simulator
	// publish serves the views. A preview has no need of them.
	publish func()

	undecided controllers.Undecided
	unsettled map[model.Key]bool
	omitted   []files.Omission
	// findingsOnly is Input.FindingsOnly.
	findingsOnly bool
}

var _ rest.Backend = (*offline)(nil)

// serve returns a client for the views, which works until ctx ends.
func (o *offline) serve(ctx context.Context, catalog *kinds.Catalog) (*Client, error) {
	o.simulator = whatif.New(whatif.Source{Views: o.views, Scripts: interpreter.Offline}, offlineLimits)
	served := rest.New(o, 1)
	o.publish = sync.OnceFunc(func() { o.publishTo(served) })
	transport, err := inprocess.Serve(ctx, served, func(*http.Request) error { return nil })
	if err != nil {
		return nil, err
	}
	// The loader has said all that the warnings would.
	api, err := prismclient.NewForConfig(&clientrest.Config{Host: "http://files", Transport: transport, QPS: -1, WarningHandler: clientrest.NoWarnings{}})
	return &Client{
		prism: api, kinds: func() (*kinds.Catalog, error) { return catalog, nil },
		hasCluster: func(_ context.Context, name string) (has bool) {
			o.views.Read(func(r *store.Reader) { has = r.Cluster(name) != nil })
			return has
		},
	}, err
}

func (*offline) Ready() bool                           { return true }
func (o *offline) Gaps(scope engine.Scope) []prism.Gap { return o.views.Unseen(scope) }
func (o *offline) Flush()                              { o.publish() }
func (o *offline) Sync(string)                         { o.publish() }
func (o *offline) SyncName(string, string)             { o.publish() }

// Manifests withholds only what no caller sees: whoever has the files may read all that is in them.
func (o *offline) Manifests(_ context.Context, namespace, name, cluster string) (*prism.Manifests, error) {
	result := o.views.Lookup(namespace, name)
	switch {
	case result == nil || result.View == nil:
		return nil, nil
	case o.isUnknown(result.Key):
		return &prism.Manifests{}, nil
	}
	return o.views.ManifestsOf(result, cluster, nil), nil
}

func (o *offline) Preview(ctx context.Context, spec prism.PropagationPreviewSpec) (*prism.PropagationPreview, error) {
	status, err := o.simulator.Preview(ctx, whatif.Caller{}, spec)
	return &prism.PropagationPreview{Status: status}, err
}

func (o *offline) Drill(ctx context.Context, spec prism.DrillSpec) (prism.DrillStatus, error) {
	return o.simulator.Drill(ctx, whatif.Caller{}, spec)
}
