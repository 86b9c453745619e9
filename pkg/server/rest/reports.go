package rest

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/report"
	"github.com/karmada-prism/prism/pkg/server/watchcache"
)

// reports serves the sums of the group's views, for one namespace or for all.
type reports struct {
	group      *Group
	namespaced bool
}

var _ interface {
	rest.Storage
	rest.Scoper
	rest.Getter
	rest.SingularNameProvider
	rest.TableConvertor
} = (*reports)(nil)

var reportMakers = map[string]func(*report.Views) prism.PropagationReportStatus{
	prism.ReportCheck: (*report.Views).Check, prism.ReportActions: (*report.Views).Actions, prism.ReportRules: (*report.Views).Rules,
}

func (r *reports) New() runtime.Object   { return r.object(prism.PropagationReport{}) }
func (r *reports) Destroy()              {}
func (r *reports) NamespaceScoped() bool { return r.namespaced }

func (r *reports) GetSingularName() string {
	if r.namespaced {
		return "propagationreport"
	}
	return "clusterpropagationreport"
}

func (r *reports) object(answer prism.PropagationReport) runtime.Object {
	if r.namespaced {
		return &answer
	}
	return new(prism.ClusterPropagationReport(answer))
}

func (r *reports) Get(ctx context.Context, name string, _ *metav1.GetOptions) (runtime.Object, error) {
	sum, known := reportMakers[name]
	if !known {
		err := apierrors.NewNotFound(prism.Resource(r.GetSingularName()+"s"), name)
		err.ErrStatus.Message += "; the reports are check, actions and rules"
		return nil, err
	}
	g, namespace := r.group, request.NamespaceValue(ctx)
	gaps, err := gapsOnceReady(ctx, g.bindings.backend, engine.Scope{Namespace: namespace, Selectors: engine.AllPolicies})
	if err != nil {
		return nil, err
	}
	if !r.namespaced && g.MayReadAll != nil {
		if err := g.MayReadAll(ctx); err != nil {
			return nil, err
		}
	}
	views := g.viewsIn(namespace)
	views.Gaps = gaps
	// A report on a mistyped name would pass.
	if r.namespaced && len(views.Bindings)+len(views.Matches) == 0 && g.LacksNamespace != nil && g.LacksNamespace(ctx, namespace) {
		return nil, apierrors.NewNotFound(schema.GroupResource{Resource: "namespaces"}, namespace)
	}
	return r.object(prism.PropagationReport{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Status: sum(views)}), nil
}

// viewsIn returns those of a namespace, or with none, all. A namespace's have nothing that its tenant may not read.
func (r *Group) viewsIn(namespace string) *report.Views {
	r.bindings.refresh(namespace, "")
	ofBinding := func(b binding) prism.EffectiveBinding { return *b.view }
	views := &report.Views{Bindings: current(r.bindings, namespace, ofBinding), Matches: current(r.matches, namespace, value)}
	if namespace == "" {
		views.Bindings = slices.Concat(current(r.clusterBindings, "", ofBinding), views.Bindings)
		views.Matches = slices.Concat(current(r.clusterMatches, "", value), views.Matches)
		views.Clusters, views.Everywhere = current(r.clusters, "", value), true
	}
	return views
}

func value[T any](view *T) T { return *view }

func current[T, V any](r *resource[T], namespace string, view func(T) V) (views []V) {
	for item := range r.store.Snapshot().Items(watchcache.Filter[T]{Namespace: namespace}, watchcache.Key{}) {
		views = append(views, view(item.Value))
	}
	return views
}

var reportColumns = []metav1.TableColumnDefinition{
	nameColumn,
	{Name: "Verdict", Type: "string", Description: "Pass, Fail or Unknown."},
	{Name: "Objects", Type: "integer", Description: "How many were looked at."},
}

func (r *reports) ConvertToTable(_ context.Context, object, options runtime.Object) (*metav1.Table, error) {
	answer, namespaced := object.(*prism.PropagationReport)
	if !namespaced {
		answer = (*prism.PropagationReport)(object.(*prism.ClusterPropagationReport))
	}
	table := newTable(reportColumns, options)
	table.Rows = []metav1.TableRow{{
		Cells: []any{answer.Name, string(answer.Status.Verdict), answer.Status.Objects}, Object: runtime.RawExtension{Object: object},
	}}
	return table, nil
}
