package diff

import (
	"fmt"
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
		if m.Member == prism.MemberUnmanaged {
			add(m.Cluster, m.Member)
		}
	}
	for i, side := range []*prism.Placement{change.Before, change.After} {
		if side != nil {
			add(i, side.State)
		}
	}
	for i, findings := range [][]prism.Finding{change.FindingsIntroduced, change.FindingsFixed} {
		for _, f := range findings {
			add(i, f.Reason, f.Ignored, f.Message)
		}
	}
	return fmt.Sprintf("%q", sets.List(facts))
}

// tree says what a change does to each of the objects.
func (g group) tree() *display.Node {
	if len(g) == 1 {
		return changeTree(g[0], false, false)
	}
	const mostNames = 100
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
	if g.differIn(clusterNames) {
		root.Add(display.Dim("Not every one is in each of these clusters."))
	}
	for _, line := range edits(g[0]) {
		root.Add(code(display.Shorten(line, longestEdit)))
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

func clusterNames(side *prism.Placement) (names string) {
	for _, c := range side.Clusters {
		names += c.Name + " "
	}
	return names
}

func (g group) differIn(describe func(*prism.Placement) string) bool {
	differs := func(a, b *prism.Placement) bool { return a != nil && describe(a) != describe(b) }
	return slices.ContainsFunc(g, func(c *prism.ObjectChange) bool {
		return differs(g[0].Before, c.Before) || differs(g[0].After, c.After)
	})
}

// diffs returns the unified diffs. The tree of several objects has all of their change, unless they are new or it is long.
func (g group) diffs(p *display.Printer) (lines []display.Span) {
	if len(g) > 1 && g[0].Before != nil {
		if !hasLongEdit(g[0]) {
			return nil
		}
		return append([]display.Span{display.Dim("In " + display.ObjectName(g[0].Resource) + ", as in each:")}, manifestDiffs(p, g[0])...)
	}
	for _, change := range g {
		lines = append(lines, manifestDiffs(p, change)...)
	}
	return lines
}
