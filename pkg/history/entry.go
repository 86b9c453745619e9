package history

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/history/describe"
)

// record is what one episode adds to the archive.
type record struct {
	from, to *archive.Baseline
	// entry is empty if only the baseline changed.
	entry  string
	blame  blame
	effect prism.Effect
}

// endEpisodes ends parents first, so that their dependencies find all their causes.
func (r *Recorder) endEpisodes(now time.Time, over func(*episode) bool) {
	var ended []*episode
	for _, e := range r.episodes {
		if over(e) {
			ended = append(ended, e)
		}
	}
	slices.SortFunc(ended, func(a, b *episode) int {
		return cmp.Or(cmp.Compare(a.parents.Len(), b.parents.Len()), a.key.Compare(b.key))
	})
	for _, e := range ended {
		r.end(e, now)
	}
}

func (r *Recorder) end(e *episode, now time.Time) {
	delete(r.episodes, e.key)
	if e.unwatched == nil {
		e.unwatched = r.outage.covering(e.began)
	}
	from := baselineIn(r.known, e.key)
	to := new(*from)
	if !e.outdated {
		to = new(*baselineOf(e.result, from, e.flips, now))
	}
	to.At = now
	effect := effectOf(from, to, e.began, e.changed)
	effect.Writes = e.writes
	for _, cluster := range sets.List(e.rewritten) {
		if describe.In(from.Standing, cluster) != nil && describe.In(to.Standing, cluster) != nil {
			effect.Rewritten = append(effect.Rewritten, cluster)
		}
	}

	t := r.trails[e.key]
	if t == nil {
		t = &trail{}
	}
	b, entry := r.attribute(e, &effect, t, now), ""
	// Something else, such as a member's report, may have opened the episode.
	if len(b.causes) > 0 && b.causes[0].Time.After(e.began) && !b.causes[0].Time.After(e.changed) {
		effect.Time = b.causes[0].Time
	}
	if !e.adopts && (!alike(from, to) || len(e.writes) > 0 && to.Standing != nil) {
		if entry = t.entry; entry == "" || !b.continues {
			entry = t.fold(nameOf(b, now), b, &effect, now)
		}
	}
	if t.leave(e, &effect, b, entry, now); !t.at.IsZero() {
		r.trails[e.key] = t
	}
	if entry != "" || !slices.Equal(from.Transitions, to.Transitions) {
		setBaseline(r.known, to)
		r.unsaved = append(r.unsaved, record{from: from, to: to, entry: entry, blame: b, effect: effect})
	}
}

func effectOf(from, to *archive.Baseline, began, changed time.Time) prism.Effect {
	key := from.Key
	apiVersion := cmp.Or(to.APIVersion, from.APIVersion, schema.GroupVersion{Group: key.Group}.String())
	return prism.Effect{
		Object: prism.ObjectReference{APIVersion: apiVersion, Kind: key.Kind, Namespace: key.Namespace, Name: key.Name},
		Time:   metav1.NewMicroTime(began), LastTime: metav1.NewMicroTime(changed), Before: from.Standing, After: to.Standing,
	}
}

// nameOf returns the same name for all effects of the same causes, whenever they come.
func nameOf(b blame, now time.Time) string {
	at, ids := now, []string{fmt.Sprint(b.unwatched != nil)}
	for _, c := range b.causes {
		at, ids = c.Time.Time, append(ids, c.id)
	}
	return strings.Replace(at.UTC().Format("20060102-150405.000-"), ".", "-", 1) + digest(strings.Join(ids, "\n"))[:8]
}

const (
	// ownEntries is how many edits in a row have an entry each, though they are alike and have the same effect.
	ownEntries = 3
	// maxRepeats is how many different effects an object may flap between.
	maxRepeats = 8
)

// repeat is an effect that may come again.
type repeat struct {
	// causes say what was changed by whom, and not when.
	causes        string
	before, after *prism.Standing
	at            time.Time
	// entry is the last of so many entries that have it, and count is how often that one does.
	entry          string
	entries, count int32
}

// fold returns the entry that an effect goes in: the one named, or an earlier one whose count it then raises.
func (t *trail) fold(entry string, b blame, effect *prism.Effect, now time.Time) string {
	if b.unwatched != nil {
		return entry
	}
	var alikeCauses strings.Builder
	separate := int32(1)
	for _, c := range b.causes {
		fmt.Fprintln(&alikeCauses, c.Object, c.Operation, c.Paths, c.Manager)
		if !c.isReport() {
			separate = ownEntries
		}
	}
	t.repeats = slices.DeleteFunc(t.repeats, func(r *repeat) bool { return now.Sub(r.at) > recent })
	i := slices.IndexFunc(t.repeats, func(r *repeat) bool {
		return r.causes == alikeCauses.String() && reflect.DeepEqual(r.before, effect.Before) && reflect.DeepEqual(r.after, effect.After)
	})
	if i < 0 {
		t.repeats = append(t.repeats[max(len(t.repeats)+1-maxRepeats, 0):], &repeat{causes: alikeCauses.String(), before: effect.Before, after: effect.After})
		i = len(t.repeats) - 1
	}
	r := t.repeats[i]
	if r.at = now; r.entries < separate {
		r.entry, r.entries, r.count = entry, r.entries+1, 1
	} else {
		r.count++
		effect.Count = r.count
	}
	return r.entry
}
