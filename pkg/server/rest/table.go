package rest

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/meta/table"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

const (
	none = "<none>"
	// wide is the priority of columns that only -o wide shows.
	wide = 1
)

var (
	nameColumn    = metav1.TableColumnDefinition{Name: "Name", Type: "string", Format: "name", Description: "The view's name."}
	findingColumn = metav1.TableColumnDefinition{Name: "Finding", Type: "string", Description: "The worst finding, and how many more there are."}
	ageColumn     = metav1.TableColumnDefinition{Name: "Age", Type: "string", Description: "The age of the source object."}
	messageColumn = metav1.TableColumnDefinition{Name: "Message", Type: "string", Priority: wide, Description: "The worst finding's message."}
)

var bindingColumns = []metav1.TableColumnDefinition{
	nameColumn,
	{Name: "State", Type: "string", Description: "Sums up the object's propagation."},
	{Name: "Health", Type: "string", Description: "Whether it runs, in its worst cluster."},
	{Name: "Policy", Type: "string", Description: "The policy that holds the object, or the object that it follows."},
	{Name: "Clusters", Type: "string", Description: "Its clusters and their replicas. A leading ~ marks a prediction."},
	{Name: "Overrides", Type: "string", Description: "The override policies applied in at least one cluster."},
	findingColumn,
	ageColumn,
	{Name: "Ready", Type: "string", Priority: wide, Description: "Ready replicas, of those that ready members report."},
	{Name: "Binding", Type: "string", Priority: wide, Description: "The name of its binding."},
	{Name: "Actions", Type: "string", Priority: wide, Description: "The writes that are due."},
	messageColumn,
}

var matchColumns = []metav1.TableColumnDefinition{
	nameColumn,
	{Name: "Matched", Type: "integer", Description: "Objects that the policy selects."},
	{Name: "Held", Type: "integer", Description: "Those that it holds or changes."},
	{Name: "Lost", Type: "integer", Description: "Those that another policy holds."},
	{Name: "Applied", Type: "integer", Description: "Held objects that every target cluster has taken."},
	{Name: "Failed", Type: "integer", Description: "Held objects that are Blocked or Failed."},
	{Name: "Healthy", Type: "integer", Description: "Held objects that are Healthy."},
	findingColumn,
	ageColumn,
	{Name: "Unmatched-Selectors", Type: "integer", Priority: wide, Description: "Selectors that select nothing."},
	messageColumn,
}

func (r *resource[T]) ConvertToTable(_ context.Context, object, options runtime.Object) (*metav1.Table, error) {
	result := newTable(r.columns, options)
	addRow := func(view runtime.Object) error {
		result.Rows = append(result.Rows, metav1.TableRow{Cells: r.cells(view), Object: runtime.RawExtension{Object: view}})
		return nil
	}
	list, isList := object.(metav1.ListInterface)
	if !isList {
		result.ResourceVersion = object.(metav1.Object).GetResourceVersion()
		return result, addRow(object)
	}
	result.ListMeta = metav1.ListMeta{ResourceVersion: list.GetResourceVersion(), Continue: list.GetContinue(), RemainingItemCount: list.GetRemainingItemCount()}
	result.Rows = make([]metav1.TableRow, 0, meta.LenList(object))
	return result, meta.EachListItem(object, addRow)
}

func newTable(columns []metav1.TableColumnDefinition, options runtime.Object) *metav1.Table {
	if o, ok := options.(*metav1.TableOptions); ok && o != nil && o.NoHeaders {
		columns = nil
	}
	return &metav1.Table{ColumnDefinitions: columns, Rows: []metav1.TableRow{}}
}

func bindingCells(view *prism.EffectiveBinding) []any {
	status := &view.Status
	var overrides, actions []string
	for i := range status.Clusters {
		for _, override := range status.Clusters[i].Overrides {
			overrides = appendNew(overrides, override.Policy.Name)
		}
	}
	for i := range status.Actions {
		actions = appendNew(actions, status.Actions[i].Type)
	}
	bindingName := none
	if status.Binding != nil {
		bindingName = status.Binding.Name
	}
	reason, message := findingCells(status.Findings)
	return []any{
		view.Name, string(status.State), healthCell(status.Health),
		policyCell(status), clustersCell(status), abridge(overrides, len(overrides), 2),
		reason, table.ConvertToHumanReadableDateType(view.CreationTimestamp),
		readyCell(status), bindingName, abridge(actions, len(actions), 3), message,
	}
}

func matchCells(view *prism.PolicyMatch) []any {
	status := &view.Status
	reason, message := findingCells(status.Findings)
	return []any{
		view.Name, int64(status.Matched), int64(status.Held), int64(status.Lost), int64(status.Applied),
		int64(status.Failed), int64(status.Healthy),
		reason, table.ConvertToHumanReadableDateType(view.CreationTimestamp), int64(len(status.UnmatchedSelectors)), message,
	}
}

func policyCell(status *prism.EffectiveBindingStatus) string {
	holder := status.Policy
	if holder == nil {
		if len(status.RequiredBy) == 0 {
			return none
		}
		parent := status.RequiredBy[0]
		return "follows " + abridge([]string{strings.ToLower(parent.Kind) + "/" + parent.Name}, len(status.RequiredBy), 1)
	}
	cell := "pp/" + holder.Name
	if holder.Namespace == "" {
		cell = "cpp/" + holder.Name
	}
	if holder.By == prism.HeldByWildcard {
		cell += " (wildcard)"
	}
	return cell
}

func clustersCell(status *prism.EffectiveBindingStatus) string {
	const shown = 3
	names := make([]string, min(shown, len(status.Clusters)))
	for i := range names {
		cluster := &status.Clusters[i]
		if names[i] = cluster.Name; cluster.Replicas != nil {
			names[i] += ":" + strconv.Itoa(int(*cluster.Replicas))
		}
	}
	if status.Predicted && len(names) > 0 {
		names[0] = "~" + names[0]
	}
	return abridge(names, len(status.Clusters), shown)
}

func findingCells(findings []prism.Finding) (reason, message string) {
	if len(findings) == 0 {
		return none, none
	}
	return abridge([]string{findings[0].Reason}, len(findings), 1), oneLine(findings[0].Message)
}

// abridge joins the first of total names, and counts the rest.
func abridge(names []string, total, shown int) string {
	switch {
	case total == 0:
		return none
	case total <= shown:
		return strings.Join(names, ",")
	}
	return fmt.Sprintf("%s +%d", strings.Join(names[:shown], ","), total-shown)
}

func appendNew(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

// oneLine keeps a message, which can quote users' text, inside its cell.
func oneLine(message string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, message)
}
