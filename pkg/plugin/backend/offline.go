package backend

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/drill"
	"github.com/karmada-prism/prism/pkg/files"
	"github.com/karmada-prism/prism/pkg/plugin/kinds"
	"github.com/karmada-prism/prism/pkg/preview"
	"github.com/karmada-prism/prism/pkg/state"
	"github.com/karmada-prism/prism/pkg/views"
)

// Offline runs Prism's engine on files.
type Offline struct {
	catalog      *kinds.Catalog
	documents    map[state.Key]*files.Document
	change       []*files.Document
	mistakes     error
	views        *views.Views
	fromSnapshot bool
	// assumesClusters is true if the files hold no Cluster.
	assumesClusters bool
	// unknown holds the objects whose clusters the files do not decide, and why.
	unknown                map[state.Key]string
	omitted, changeOmitted []files.Omission
}

var _ Backend = (*Offline)(nil)

// Whoever has the files may read all that is in them.
func mayRead(state.Key) bool { return true }

// Kinds implements Backend.
func (o *Offline) Kinds() (*kinds.Catalog, error) { return o.catalog, nil }

// Binding implements Backend.
func (o *Offline) Binding(_ context.Context, namespace, name string) (*prism.EffectiveBinding, error) {
	result := o.views.Lookup(namespace, name)
	if result == nil || result.View == nil {
		return nil, notFound(name)
	}
	return o.view(result), nil
}

// Match implements Backend.
func (o *Offline) Match(_ context.Context, namespace, name string) (*prism.PolicyMatch, error) {
	for _, view := range o.policyMatches() {
		if view.Namespace == namespace && view.Name == name {
			return view, nil
		}
	}
	return nil, notFound(name)
}

func notFound(name string) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusNotFound, Reason: metav1.StatusReasonNotFound,
		Message: fmt.Sprintf("the files give no view named %s", name),
	}}
}

func (f Filter) compile() (func(*metav1.ObjectMeta) bool, error) {
	selector, err := labels.Parse(f.Labels)
	return func(m *metav1.ObjectMeta) bool {
		return (f.Namespace == "" || f.Namespace == m.Namespace) && (f.Name == "" || f.Name == m.Name) && selector.Matches(labels.Set(m.Labels))
	}, err
}

// Bindings implements Backend.
func (o *Offline) Bindings(_ context.Context, filter Filter) ([]prism.EffectiveBinding, error) {
	passes, err := filter.compile()
	if err != nil {
		return nil, err
	}
	var found []prism.EffectiveBinding
	for _, result := range o.views.Results() {
		if result.View != nil && passes(&result.View.ObjectMeta) {
			found = append(found, *o.view(result))
		}
	}
	slices.SortFunc(found, func(a, b prism.EffectiveBinding) int { return listOrder(&a.ObjectMeta, &b.ObjectMeta) })
	return found, nil
}

// Matches implements Backend.
func (o *Offline) Matches(_ context.Context, filter Filter) ([]prism.PolicyMatch, error) {
	passes, err := filter.compile()
	if err != nil {
		return nil, err
	}
	var found []prism.PolicyMatch
	for _, view := range o.policyMatches() {
		if passes(&view.ObjectMeta) {
			found = append(found, *view)
		}
	}
	slices.SortFunc(found, func(a, b prism.PolicyMatch) int { return listOrder(&a.ObjectMeta, &b.ObjectMeta) })
	return found, nil
}

// listOrder is the order of the server's lists.
func listOrder(a, b *metav1.ObjectMeta) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

// Manifests implements Backend.
func (o *Offline) Manifests(_ context.Context, view *prism.EffectiveBinding, cluster string) ([]prism.ClusterManifest, error) {
	result := o.views.Lookup(view.Namespace, view.Name)
	if result == nil {
		return nil, notFound(view.Name)
	}
	if o.isUnknown(result.Key) {
		return nil, nil
	}
	return o.views.ManifestsOf(result, cluster, mayRead).Items, nil
}

// Preview implements Backend.
func (o *Offline) Preview(ctx context.Context, spec prism.PropagationPreviewSpec) (prism.PropagationPreviewStatus, error) {
	// The server's limits protect its other callers, and here there are none.
	const unlimited = math.MaxInt32
	return preview.Run(ctx, o.views, spec, preview.Options{
		May:     mayRead,
		Unknown: o.undecided,
		Limits:  preview.Limits{RequestObjects: unlimited, RequestBytes: unlimited, AnswerObjects: unlimited, AnswerBytes: unlimited},
	})
}

// Drill implements Backend.
func (o *Offline) Drill(ctx context.Context, spec prism.DrillSpec) (prism.DrillStatus, error) {
	return drill.Run(ctx, o.views, spec, drill.Options{Unknown: o.undecided})
}

// HasCluster implements Backend.
func (o *Offline) HasCluster(_ context.Context, name string) (has bool) {
	o.views.Read(func(r *state.Reader) { has = r.Cluster(name) != nil })
	return has
}

// Source implements Backend.
func (o *Offline) Source(key state.Key) string {
	if d := o.documents[key]; d != nil {
		return d.Position()
	}
	return ""
}
