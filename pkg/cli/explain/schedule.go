package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/server/rest"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// schedulesOf returns the working of each view, for one cluster or for all.
func schedulesOf(
	ctx context.Context,
	answers *connect.Client,
	views []runtime.Object,
	cluster string,
) ([]runtime.Object, error) {
	var schedules []runtime.Object
	for _, view := range views {
		object, isObject := view.(*prism.EffectiveBinding)
		if !isObject || object.Status.State == prism.StateControlPlane {
			return nil, errors.New("--cluster and --all-clusters take objects that Karmada schedules, such as deploy/nginx")
		}
		schedule, err := answers.Schedule(ctx, object)
		if err != nil {
			return nil, err
		}
		if unknown := len(schedule.Clusters) == 0 && len(schedule.Gaps) > 0; cluster != "" && !unknown {
			if err := keepCluster(schedule, cluster); err != nil {
				return nil, err
			}
		}
		schedules = append(schedules, schedule)
	}
	return schedules, nil
}

func keepCluster(schedule *prism.Schedule, cluster string) error {
	var names []string
	for _, row := range schedule.Clusters {
		if row.Name == cluster {
			schedule.Clusters = []prism.ClusterSchedule{row}
			return nil
		}
		names = append(names, row.Name)
	}
	return fmt.Errorf("there is no cluster named %q%s", cluster, words.Suggest(cluster, slices.Values(names)))
}

// printSchedule writes the figures as a table, and then the reason for each cluster.
func printSchedule(p *display.Printer, s *prism.Schedule) {
	p.Wrapped("", "  ", display.Bold(display.ObjectName(s.Resource)), display.Plain("  "+s.Strategy))
	if len(s.Clusters) > 0 {
		p.Line()
		printFigures(p, s.Clusters)
		p.Line()
	}
	printVerdicts(p, s.Clusters)
	for _, term := range s.Terms {
		if term.Failure == "" {
			p.Wrapped("", "  ", display.Plain(fmt.Sprintf("A fresh schedule uses the term %q.", term.Name)))
		} else {
			p.Wrapped("", "  ", display.Plain(fmt.Sprintf("The term %q does not work: %s.", term.Name, term.Failure)))
		}
	}
	if s.Failure != "" && len(s.Terms) == 0 {
		p.Wrapped("", "  ", display.Red("A fresh schedule fails: "), display.Plain(s.Failure+"."))
	}
	if s.History != "" {
		p.Wrapped("", "  ", display.Yellow("This is history. "), display.Plain(s.History+" See kubectl prism plan rebalance."))
	}
	p.Gaps(s.Gaps)
	p.Assumptions(s.Assumptions)
}

// printFigures leaves out the columns that have none.
func printFigures(p *display.Printer, clusters []prism.ClusterSchedule) {
	var rows [][]string
	for _, row := range clusters {
		rows = append(rows, rest.ScheduleCells(row))
	}
	lines := make([]string, len(rows)+1)
	for i, column := range rest.ScheduleColumns {
		if !slices.ContainsFunc(rows, func(cells []string) bool { return cells[i] != "" }) {
			continue
		}
		lines[0] += strings.ToUpper(column.Name) + "\t"
		for j, cells := range rows {
			lines[j+1] += display.Neutralize(cmp.Or(cells[i], "-")) + "\t"
		}
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	for _, line := range lines {
		_, _ = fmt.Fprintln(table, strings.TrimSuffix(line, "\t")) // A strings.Builder does not fail.
	}
	p.Remember(table.Flush())
	p.Write(text.String())
}

// printVerdicts says each thing once, for all the clusters of which it is true.
func printVerdicts(p *display.Printer, clusters []prism.ClusterSchedule) {
	var first []prism.ClusterSchedule
	names := map[string][]string{}
	text := func(row prism.ClusterSchedule) string { return row.Message + componentsOf(row) }
	for _, row := range clusters {
		if names[text(row)] == nil {
			first = append(first, row)
		}
		names[text(row)] = append(names[text(row)], row.Name)
	}
	for _, row := range first {
		sign := display.Green("+ ")
		if row.Now == nil {
			sign = display.Red("✗ ")
		}
		p.Wrapped("", "  ", sign, display.Bold(strings.Join(names[text(row)], ", ")), display.Plain("  "+text(row)))
	}
}

func componentsOf(row prism.ClusterSchedule) (text string) {
	for _, c := range row.Components {
		fit := "fits"
		if c.Room < c.Replicas {
			fit = "finds too little room"
		}
		text += fmt.Sprintf(" The component %s, with %s, %s: %s leaves room for %d.",
			c.Name, display.Count(c.Replicas, "replica"), fit, c.LimitedBy, c.Room)
	}
	return text
}
