package rest

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
)

// schedule serves the subresource of that name.
type schedule struct{ parent *resource[binding] }

var _ interface {
	rest.Storage
	rest.Getter
	rest.TableConvertor
} = (*schedule)(nil)

func (s *schedule) New() runtime.Object { return &prism.Schedule{} }
func (s *schedule) Destroy()            {}

func (s *schedule) Get(ctx context.Context, name string, _ *metav1.GetOptions) (runtime.Object, error) {
	namespace := request.NamespaceValue(ctx)
	gaps, err := gapsOnceReady(ctx, s.parent.backend, engine.Scope{Namespace: namespace})
	if err != nil {
		return nil, err
	}
	result, err := s.parent.backend.Schedule(ctx, namespace, name)
	switch {
	case err != nil:
		return nil, err
	case result == nil:
		return nil, s.parent.notFound(namespace, name)
	}
	result.Gaps = slices.Concat(gaps, result.Gaps)
	return result, nil
}

func (s *schedule) ConvertToTable(_ context.Context, object, options runtime.Object) (*metav1.Table, error) {
	result := newTable(ScheduleColumns, options)
	for _, row := range object.(*prism.Schedule).Clusters {
		var cells []any
		for _, cell := range ScheduleCells(row) {
			cells = append(cells, cmp.Or(cell, none))
		}
		result.Rows = append(result.Rows, metav1.TableRow{Cells: cells, Object: runtime.RawExtension{Object: object}})
	}
	return result, nil
}

// ScheduleColumns are those of a Schedule's table, which the plugin prints too.
var ScheduleColumns = []metav1.TableColumnDefinition{
	{Name: "Cluster", Type: "string", Description: "The cluster's name."},
	{Name: "Verdict", Type: "string", Description: "Why it does or does not get the object."},
	{Name: "Now", Type: "string", Description: "The replicas that it has."},
	{Name: "Score", Type: "string", Description: "Its rank for spreadConstraints."},
	{Name: "Room", Type: "string", Description: "How many further replicas it can take."},
	{Name: "Limited-By", Type: "string", Description: "The resource that runs out first."},
	{Name: "Weight", Type: "string", Description: "Its weight in a fresh schedule."},
	{Name: "Share", Type: "string", Description: "Its part of the replicas by that weight."},
	{Name: "Afresh", Type: "string", Description: "The replicas that a fresh schedule would give it."},
}

// ScheduleCells returns a cell for each column, which is empty if there is nothing to say.
func ScheduleCells(row prism.ClusterSchedule) []string {
	return []string{
		row.Name, row.Verdict, assigned(row.Now), figure(row.Score), figure(row.Room), row.LimitedBy,
		figure(row.Weight), row.ExactShare, assigned(row.Fresh),
	}
}

func figure[N int32 | int64](n *N) string {
	if n == nil {
		return ""
	}
	return strconv.FormatInt(int64(*n), 10)
}

func assigned(a *prism.Assignment) string {
	if a == nil {
		return ""
	}
	return cmp.Or(figure(a.Replicas), "copy")
}
