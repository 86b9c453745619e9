package archive

import (
	"cmp"
	"hash/fnv"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

type entryKey struct{ namespace, name string }

func compareEntries(a, b entryKey) int {
	return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.namespace, b.namespace))
}

// part is a Part that was read. Its effects are sorted.
type part struct {
	Part
	// in is nil once its segment is gone.
	in *segment
	// first and last span its effects, in microseconds. It is hidden by last.
	first, last int64
	weight      int
	// live is set unless it is hidden, or its entry would be the same without it.
	live   bool
	digest uint64
}

func (p *part) key() entryKey { return entryKey{p.Namespace, p.Name} }

func (p *part) sum() uint64 {
	if p.digest == 0 {
		hash := fnv.New64a()
		hash.Write(marshal(p.PropagationChangeStatus))
		p.digest = hash.Sum64()
	}
	return p.digest
}

// compareParts orders by content, so that it does not matter which was stored first. Of two copies the newer leads.
func compareParts(a, b *part) int {
	if order := cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(a.last, b.last), compareObjects(a.Effects[0].Object, b.Effects[0].Object)); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.sum(), b.sum()), cmp.Compare(b.in.sequence, a.in.sequence), cmp.Compare(b.in.slot, a.in.slot))
}

func compareObjects(a, b prism.ObjectReference) int {
	return cmp.Or(strings.Compare(group(a), group(b)), strings.Compare(a.Kind, b.Kind), strings.Compare(a.Name, b.Name))
}

func group(object prism.ObjectReference) string {
	return object.APIVersion[:max(0, strings.IndexByte(object.APIVersion, '/'))]
}

// entry is all the stored parts of one PropagationChange.
type entry struct {
	parts []*part
	// shown is what the receiver was told. It is nil if every part is hidden.
	shown *prism.PropagationChange
	// oldest is the least last time of the parts that are not hidden.
	oldest int64
}

// refresh merges the parts that end after a time, and reports whether the entry has changed.
func (e *entry) refresh(key entryKey, after int64) bool {
	e.parts = slices.DeleteFunc(e.parts, func(p *part) bool { return p.in == nil })
	slices.SortStableFunc(e.parts, compareParts)
	var visible []*part
	for _, p := range e.parts {
		p.live = false
		if p.last > after {
			if len(visible) == 0 || p.last < e.oldest {
				e.oldest = p.last
			}
			visible = append(visible, p)
		}
	}
	if len(visible) == 0 {
		changed := e.shown != nil
		e.shown = nil
		return changed
	}
	status := merge(visible)
	if e.shown != nil && reflect.DeepEqual(e.shown.Status, status) {
		if len(visible) == 1 {
			// A part that was carried forward need not be held twice.
			visible[0].PropagationChangeStatus = e.shown.Status
		}
		return false
	}
	e.shown = &prism.PropagationChange{Status: status, ObjectMeta: metav1.ObjectMeta{
		Namespace: key.namespace, Name: key.name,
		UID:               types.UID(uuid.NewSHA1(uuid.NameSpaceURL, []byte(namePrefix+key.namespace+"/"+key.name)).String()),
		CreationTimestamp: metav1.NewTime(time.UnixMicro(visible[0].first).Truncate(time.Second)),
	}}
	return true
}

// source is an effect and the part that has it.
type source struct {
	*prism.Effect
	part *part
}

// merge joins ordered parts, and marks as live those that it takes something from.
func merge(parts []*part) prism.PropagationChangeStatus {
	status := parts[0].PropagationChangeStatus
	parts[0].live = true
	var sources []source
	for _, p := range parts {
		status.Causes = withUsers(status.Causes, p)
		for i := range p.Effects {
			sources = append(sources, source{&p.Effects[i], p})
		}
	}
	slices.SortStableFunc(sources, func(a, b source) int { return compareObjects(a.Object, b.Object) })
	var effects []prism.Effect
	for len(sources) > 0 {
		n := 1
		for n < len(sources) && compareObjects(sources[0].Object, sources[n].Object) == 0 {
			n++
		}
		effects, sources = append(effects, mergeEffects(sources[:n])), sources[n:]
	}
	// Most entries have one part, whose memory they share.
	if len(parts) > 1 || len(effects) < len(status.Effects) {
		status.Effects = slices.Clone(effects)
	}
	return status
}

// withUsers adds what a later part knows of users: who made an edit, or that someone else made one that is counted with it.
func withUsers(causes []prism.Cause, p *part) []prism.Cause {
	for _, c := range p.Causes {
		if c.User == "" || slices.ContainsFunc(causes, func(known prism.Cause) bool { return known.Object == c.Object && known.User == c.User }) {
			continue
		}
		causes = slices.DeleteFunc(slices.Clone(causes), func(known prism.Cause) bool { return known.Object == c.Object && known.Time.Equal(&c.Time) })
		causes, p.live = append(causes, c), true
		slices.SortStableFunc(causes, func(a, b prism.Cause) int { return a.Time.Compare(b.Time.Time) })
	}
	return causes
}

// mergeEffects joins what the parts say of one object.
func mergeEffects(sources []source) prism.Effect {
	earliest, latest, most := sources[0], sources[0], sources[0]
	var rewritten, writes []string
	for _, s := range sources {
		if s.Time.Before(&earliest.Time) {
			earliest = s
		}
		if cmp.Or(s.LastTime.Compare(latest.LastTime.Time), cmp.Compare(s.Count, latest.Count)) > 0 {
			latest = s
		}
		if s.Count > most.Count {
			most = s
		}
		known := len(rewritten) + len(writes)
		rewritten, writes = union(rewritten, s.Rewritten), union(writes, s.Writes)
		if len(rewritten)+len(writes) > known {
			s.part.live = true
		}
	}
	earliest.part.live, latest.part.live, most.part.live = true, true, true
	return prism.Effect{
		Object: latest.Object, Time: earliest.Time, Before: earliest.Before, LastTime: latest.LastTime, After: latest.After,
		Count: most.Count, Rewritten: rewritten, Writes: writes,
	}
}

// union joins two sorted sets, and changes neither.
func union(a, b []string) []string {
	switch {
	case len(b) == 0 || slices.Equal(a, b):
		return a
	case len(a) == 0:
		return b
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
