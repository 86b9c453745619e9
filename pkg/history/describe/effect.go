package describe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/words"
)

const (
	none  = "none"
	arrow = " → "
)

// Change is one respect in which an object changed.
type Change struct {
	// Of is what changed, such as "clusters".
	Of string
	// Before is empty where there is nothing to compare with.
	Before, After string
}

// Values returns the change without its subject.
func (c Change) Values() string {
	if c.Before == "" {
		return c.After
	}
	return c.Before + arrow + c.After
}

func (c Change) String() string { return c.Of + " " + c.Values() }

// Effect returns all that is known of an effect but its times, such as "ConfigMap shop/web: clusters a → a, b".
func Effect(e prism.Effect) string { return model.KeyFor(e.Object).String() + ": " + Outcome(e) }

// Outcome is Effect without the object's name.
func Outcome(e prism.Effect) string {
	var parts []string
	for _, change := range Changes(e) {
		parts = append(parts, change.String())
	}
	if e.Count > 1 {
		parts = append(parts, fmt.Sprintf("%d times", e.Count))
	}
	return strings.Join(parts, "; ")
}

// Changes returns at least one change. They name no namespace, so that like effects read alike in all.
func Changes(e prism.Effect) (changes []Change) {
	before, after := ptr.Deref(e.Before, prism.Standing{}), ptr.Deref(e.After, prism.Standing{})
	add := func(of, was, is string) {
		if was != is {
			changes = append(changes, Change{of, was, cmp.Or(is, none)})
		}
	}
	if e.After == nil {
		changes = append(changes, Change{"state", string(before.State), "gone"})
	} else {
		add("policy", policy(before.Policy), policy(after.Policy))
	}
	was, is := placements(before.Clusters, after.Clusters)
	add("clusters", was, is)
	changes = append(changes, overrides(before.Clusters, after.Clusters)...)
	// A new share or override is a new manifest, which need not be said twice.
	rewritten := slices.DeleteFunc(slices.Clone(e.Rewritten), func(name string) bool {
		return !Alike(In(e.Before, name), In(e.After, name))
	})
	if len(rewritten) > 0 {
		changes = append(changes, Change{Of: "manifest", After: "rewritten for " + words.Few(rewritten)})
	}
	if e.After != nil {
		add("state", string(before.State), string(after.State))
		add("health", string(before.Health), string(after.Health))
	}
	if len(e.Writes) > 0 {
		changes = append(changes, Change{Of: "Prism", After: "wrote " + strings.Join(e.Writes, ", ")})
	}
	if len(changes) == 0 {
		changes = append(changes, Change{Of: "state", After: "changed, and is " + string(after.State) + " as before"})
	}
	return changes
}

// In returns what a cluster had, or nil if it had nothing.
func In(standing *prism.Standing, cluster string) *prism.ClusterStanding {
	if standing == nil {
		return nil
	}
	return find(standing.Clusters, cluster)
}

// Alike reports whether two clusters' standings, which may be nil, are the same.
func Alike(a, b *prism.ClusterStanding) bool {
	if a == nil || b == nil {
		return a == b
	}
	return ptr.Equal(a.Replicas, b.Replicas) && slices.Equal(a.Overrides, b.Overrides)
}

// Span returns when the first of some effects began, and when the last ended.
func Span(effects []prism.Effect) (first, last time.Time) {
	for i := range effects {
		e := &effects[i]
		if first.IsZero() || e.Time.Time.Before(first) {
			first = e.Time.Time
		}
		if e.LastTime.After(last) {
			last = e.LastTime.Time
		}
	}
	return first, last
}

func find(clusters []prism.ClusterStanding, name string) *prism.ClusterStanding {
	if i := slices.IndexFunc(clusters, func(c prism.ClusterStanding) bool { return c.Name == name }); i >= 0 {
		return &clusters[i]
	}
	return nil
}

func policy(r *prism.PolicyReference) string {
	if r == nil {
		return none
	}
	return r.Kind + " " + r.Name
}

// placements words two sets of clusters. Of long ones, it names the first that differ.
func placements(before, after []prism.ClusterStanding) (was, is string) {
	const short, named = 5, 10
	long := max(len(before), len(after)) > short
	word := func(clusters, others []prism.ClusterStanding) string {
		var shares []string
		for _, c := range clusters {
			if other := find(others, c.Name); long && other != nil && ptr.Equal(c.Replicas, other.Replicas) {
				continue
			}
			share := c.Name
			if c.Replicas != nil {
				share += fmt.Sprintf(" (%d)", *c.Replicas)
			}
			shares = append(shares, share)
		}
		unchanged := len(clusters) - len(shares)
		if len(shares) > named {
			shares = append(shares[:named], fmt.Sprintf("%d more", len(shares)-named))
		}
		if unchanged > 0 {
			shares = append(shares, fmt.Sprintf("%d unchanged", unchanged))
		}
		return cmp.Or(strings.Join(shares, ", "), none)
	}
	return word(before, after), word(after, before)
}

// overrides returns one change for all the clusters whose overrides changed alike.
func overrides(before, after []prism.ClusterStanding) (changes []Change) {
	word := func(c *prism.ClusterStanding) string {
		var names []string
		for i := range c.Overrides {
			names = append(names, policy(&c.Overrides[i]))
		}
		return cmp.Or(strings.Join(names, ", "), none)
	}
	clusters := map[Change][]string{}
	for i := range after {
		change := Change{Of: "overrides", After: word(&after[i])}
		if old := find(before, after[i].Name); old != nil {
			change.Before = word(old)
		}
		if cmp.Or(change.Before, none) == change.After {
			continue
		}
		if clusters[change] == nil {
			changes = append(changes, change)
		}
		clusters[change] = append(clusters[change], after[i].Name)
	}
	for i, change := range changes {
		changes[i].After += " in " + words.Few(clusters[change])
	}
	return changes
}
