package repo

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/sets"
)

// grouping finds which units go together. It takes one revision or two, so that both sides of a diff are cut alike.
type grouping struct {
	// revisions has the units of each by name.
	revisions             []map[string]*unit
	references, conflicts relation
	// words are those of each unit's name, and whole the units that need no other.
	words map[string][]string
	whole sets.Set[*unit]
	// editedNamespaces are lent to every environment.
	editedNamespaces sets.Set[topic]
}

func newGrouping(revisions ...[]*unit) *grouping {
	g := &grouping{references: relation{}, conflicts: relation{}, words: map[string][]string{}, whole: sets.New[*unit]()}
	for _, all := range revisions {
		units := map[string]*unit{}
		for _, u := range all {
			units[u.name], g.words[u.name] = u, wordsOf(u.name)
			if u.test != nil || u.isDeployed() && u.isWhole() {
				g.whole.Insert(u)
			}
		}
		g.revisions = append(g.revisions, units)
		g.conflicts.addConflicts(all)
		g.references.addReferences(all, g.conflicts)
	}
	if len(revisions) == 2 {
		g.references.addMoves(revisions[0], revisions[1])
		g.editedNamespaces = g.findEditedNamespaces()
	}
	return g
}

func wordsOf(name string) []string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return sets.List(sets.New(words...).Delete("yaml", "yml", "json", "values"))
}

// closeness counts the words that two units' names share, such as "staging".
func (g *grouping) closeness(a, b string) (shared int) {
	for _, word := range g.words[a] {
		if slices.Contains(g.words[b], word) {
			shared++
		}
	}
	return shared
}

// groups returns the names of each environment's units. A unit may be in several, as a folder of policies for all is.
func (g *grouping) groups() (groups [][]string) {
	// Those with the most alternatives are the most particular, so they choose first.
	seeds := slices.SortedFunc(maps.Keys(g.words), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(g.conflicts[b]), len(g.conflicts[a])), cmp.Compare(a, b))
	})
	covered := sets.New[string]()
	for _, seed := range seeds {
		if !covered.Has(seed) {
			groups = append(groups, g.around(seed, covered))
			covered.Insert(groups[len(groups)-1]...)
		}
	}
	return groups
}

// around returns a unit, and all that can be reached from it without a conflict.
func (g *grouping) around(seed string, covered sets.Set[string]) (members []string) {
	queue, seen := []string{seed}, sets.New(seed)
	rank := map[string]int{}
	for len(queue) > 0 {
		next := queue[0]
		queue = queue[1:]
		if slices.ContainsFunc(members, func(m string) bool { return g.areApart(m, next) }) || g.belongsElsewhere(next, members) {
			continue
		}
		members = append(members, next)
		for name := range g.references[next].Difference(seen) {
			seen.Insert(name)
			queue = append(queue, name)
			// Of two that are as close, the one that has no environment yet goes first.
			if rank[name] = 2 * g.closeness(seed, name); !covered.Has(name) {
				rank[name]++
			}
		}
		slices.SortFunc(queue, func(a, b string) int { return cmp.Or(cmp.Compare(rank[b], rank[a]), cmp.Compare(a, b)) })
	}
	return members
}

// areApart reports whether two units cannot be in one environment.
func (g *grouping) areApart(a, b string) bool {
	destinations, isWhole := sets.New[destination](), false
	for _, units := range g.revisions {
		u, v := units[a], units[b]
		for _, present := range []*unit{u, v} {
			if present != nil {
				destinations.Insert(present.destination)
			}
		}
		if u != nil && v != nil && g.whole.HasAny(u, v) && (!u.isDeployed() || !v.isDeployed()) {
			return true
		}
		isWhole = isWhole || g.whole.HasAny(u, v)
	}
	known := destinations.Delete(destination{}).UnsortedList()
	return g.conflicts[a].Has(b) || len(known) > 2 || len(known) == 2 && (isWhole || !known[0].mayBe(known[1]))
}

// belongsElsewhere reports whether a unit is closer to an alternative of a member than to that member, as prod/extra
// is to prod/policies and not to staging/policies.
func (g *grouping) belongsElsewhere(name string, members []string) bool {
	for _, member := range members {
		near := g.closeness(name, member)
		for alternative := range g.conflicts[member] {
			isPeer := strings.Count(alternative, "/") == strings.Count(member, "/") || g.references[name].Has(alternative)
			if isPeer && g.closeness(name, alternative) > near && !g.areApart(name, alternative) {
				return true
			}
		}
	}
	return false
}
