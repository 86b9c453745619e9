package diff

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/model"
)

// smallestGroup is the number of objects from which saying their change once is shorter than saying it for each.
const smallestGroup = 3

// group is one object, or several of one kind that change alike.
type group []*prism.ObjectChange

// groupAlike keeps the order of the changes, and leaves out those that are bookkeeping.
func groupAlike(changes []prism.ObjectChange) (groups []group) {
	alike, keys := map[string]group{}, make([]string, len(changes))
	for i := range changes {
		keys[i] = likeness(&changes[i])
		alike[keys[i]] = append(alike[keys[i]], &changes[i])
	}
	for i := range changes {
		switch g := alike[keys[i]]; {
		case changes[i].Bookkeeping:
		case len(g) < smallestGroup:
			groups = append(groups, group{&changes[i]})
		case g[0] == &changes[i]:
			groups = append(groups, g)
		}
	}
	return groups
}

// likeness is equal for changes that differ only in their objects' names and sizes, and in where a field is edited.
func likeness(change *prism.ObjectChange) string {
	facts := sets.New(edits(change)...)
	add := func(parts ...any) { facts.Insert(fmt.Sprintln(parts...)) }
	add(change.Resource.Kind, change.Bookkeeping)
	for _, risk := range change.Risks {
		if risk.Type == prism.RiskRestarts {
			add(risk.Type)
		} else {
			add(risk.Message)
		}
	}
	for _, m := range change.Manifests {
		if m.Before == nil || m.After == nil {
			add(m.Cluster, m.Before == nil)
		}
	}
	for i, side := range []*prism.Placement{change.Before, change.After} {
		if side != nil {
			add(i, side.State)
		}
	}
	for i, findings := range [][]prism.Finding{change.FindingsIntroduced, change.FindingsFixed} {
		for _, f := range findings {
			add(i, f.Reason, f.Ignored)
		}
	}
	return fmt.Sprintf("%q", sets.List(facts))
}

var (
	listIndex = regexp.MustCompile(`/\d+(/|$)`)
	word      = regexp.MustCompile(`[\w.-]+|[^\w.-]`)
)

// edits returns a line for each field that changes in any cluster, with only the words of its value that do.
func edits(change *prism.ObjectChange) []string {
	lines := sets.New[string]()
	for _, m := range change.Manifests {
		for _, d := range m.Differences {
			lines.Insert(listIndex.ReplaceAllString(d.Path, "/*$1") + ": " + edit(d.Before, d.After))
		}
	}
	return sets.List(lines)
}

func edit(before, after string) string {
	switch {
	case before == "":
		return "added, " + after
	case after == "":
		return "removed, " + before
	case before[0] != '"' || after[0] != '"':
		return before + " → " + after
	}
	a, b := word.FindAllString(before[1:len(before)-1], -1), word.FindAllString(after[1:len(after)-1], -1)
	lead, trail := "", ""
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b, lead = a[1:], b[1:], "…"
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b, trail = a[:len(a)-1], b[:len(b)-1], "…"
	}
	quote := func(words []string) string { return `"` + lead + strings.Join(words, "") + trail + `"` }
	return quote(a) + " → " + quote(b)
}

// tree says what a change does to each of the objects.
func (g group) tree() *display.Node {
	if len(g) == 1 {
		return changeTree(g[0], false, false)
	}
	const longestEdit, mostNames = 200, 100
	common := g.common()
	root := changeTree(&common, g.differIn(holderName), g.differIn(clusterList))
	root.Label[0] = display.Bold(fmt.Sprintf("%d × %s", len(g), common.Resource.Kind))
	var names []string
	for _, change := range g {
		key := model.KeyFor(change.Resource)
		names = append(names, strings.TrimPrefix(key.Namespace+"/"+key.Name, "/"))
	}
	if root.Detail = strings.Join(names[:min(len(names), mostNames)], ", "); len(names) > mostNames {
		root.Detail += fmt.Sprintf(" and %d more", len(names)-mostNames)
	}
	for _, line := range edits(g[0]) {
		root.Add(display.Plain(display.Shorten(line, longestEdit)))
	}
	return root
}

// common returns the first change, with the clusters of all.
func (g group) common() prism.ObjectChange {
	common := *g[0].DeepCopy()
	for _, change := range g[1:] {
		for _, risk := range change.Risks {
			if risk.Type == prism.RiskRestarts && !slices.Contains(common.Risks, risk) {
				common.Risks = append(common.Risks, risk)
			}
		}
		for _, m := range change.Manifests {
			if !slices.ContainsFunc(common.Manifests, func(other prism.ManifestChange) bool { return other.Cluster == m.Cluster }) {
				common.Manifests = append(common.Manifests, m)
			}
		}
	}
	return common
}

func (g group) differIn(describe func(*prism.Placement) string) bool {
	differs := func(a, b *prism.Placement) bool { return a != nil && describe(a) != describe(b) }
	return slices.ContainsFunc(g, func(c *prism.ObjectChange) bool {
		return differs(g[0].Before, c.Before) || differs(g[0].After, c.After)
	})
}

// diffs returns the unified diffs. The tree of several objects has all of their change, unless they are new.
func (g group) diffs(p *display.Printer) (lines []display.Span) {
	if len(g) > 1 && g[0].Before != nil {
		return nil
	}
	for _, change := range g {
		lines = append(lines, manifestDiffs(p, change)...)
	}
	return lines
}
