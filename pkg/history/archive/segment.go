package archive

import (
	"bytes"
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

const (
	slotCount          = 64
	namePrefix         = "karmada-prism-history-"
	sequenceAnnotation = "karmada-prism.io/sequence"
	dataKey            = "batches.gz"
)

// ConfigMapNames returns the name of every ConfigMap that the history may take.
func ConfigMapNames() []string {
	names := make([]string, slotCount)
	for i := range names {
		names[i] = slotName(i)
	}
	return names
}

// IsSegment reports whether a ConfigMap holds a part of the history.
func IsSegment(configMap metav1.Object) bool {
	_, named := slotIndex(configMap.GetName())
	_, labelled := configMap.GetLabels()[prism.HistoryLabel]
	return named && labelled
}

// Uses reports whether an object is one of the ConfigMaps that the archive writes.
func (a *Archive) Uses(key model.Key) bool {
	if key != (model.Key{Kind: "ConfigMap", Namespace: a.namespace, Name: key.Name}) {
		return false
	}
	_, named := slotIndex(key.Name)
	return named
}

func slotName(index int) string { return namePrefix + strconv.Itoa(index) }

func slotIndex(name string) (int, bool) {
	index, err := strconv.Atoi(strings.TrimPrefix(name, namePrefix))
	return index, err == nil && index >= 0 && index < slotCount && name == slotName(index)
}

// slot is one ConfigMap of the ring.
type slot struct {
	// segment is nil if there is no such ConfigMap.
	segment *segment
	// version is the newest resourceVersion seen, which may be that of a deletion.
	version string
	// changed is the value of Archive.changes when that was seen.
	changed uint64
}

// segment is what a ConfigMap holds between two rewrites. It only grows.
type segment struct {
	slot     int
	uid      types.UID
	sequence uint64
	// later is for a format that this Prism does not know. Nothing of it is read.
	later bool
	// damaged is for one that was read only up to a fault.
	damaged bool
	// lost is set once it is gone, and nothing carried its content forward.
	lost bool

	data      []byte
	weight    int
	mark      *mark
	parts     []*part
	horizons  map[string]int64
	authors   []author
	lastWrite int64
	// oldest is the least of its parts' last times.
	oldest int64
}

func (s *segment) size() int   { return len(s.data) + s.weight }
func (s *segment) sound() bool { return !s.later && !s.damaged }

func sequenceOf(stored *corev1.ConfigMap) uint64 {
	sequence, err := strconv.ParseUint(stored.Annotations[sequenceAnnotation], 10, 63)
	if err != nil {
		return 0
	}
	return sequence
}

// segments returns all there are, oldest first.
func (a *Archive) segments() []*segment {
	var all []*segment
	for _, s := range a.slots {
		if s.segment != nil {
			all = append(all, s.segment)
		}
	}
	slices.SortStableFunc(all, func(a, b *segment) int { return cmp.Compare(a.sequence, b.sequence) })
	return all
}

// heldBaseline is an object's newest baseline.
type heldBaseline struct {
	*Baseline
	// in is the newest segment that has it, or nil if that was lost.
	in *segment
	// standsIn is the highest sequence number of any baseline that says that the object exists.
	standsIn uint64
}

// put takes in what a slot now holds, which may be nil. The caller then calls settle.
func (a *Archive) put(index int, stored *corev1.ConfigMap, version string) {
	old := a.slots[index].segment
	a.changes++
	a.slots[index] = slot{version: version, changed: a.changes}
	if stored == nil {
		a.drop(old, true)
		return
	}
	data := stored.BinaryData[dataKey]
	s := &segment{slot: index, uid: stored.UID, sequence: sequenceOf(stored), later: stored.Labels[prism.HistoryLabel] != formatVersion}
	if old != nil && old.sound() && !s.later && old.uid == s.uid && old.sequence == s.sequence && bytes.HasPrefix(data, old.data) {
		s, old = old, nil
	}
	a.slots[index].segment = s
	if !s.later {
		err := unpack(data[len(s.data):], func(l *line) { a.take(s, l) })
		s.data, s.damaged = data, err != nil || s.mark == nil || s.sequence == 0
	}
	a.drop(old, old != nil && (old.uid != s.uid || !s.sound()))
}

func (a *Archive) take(s *segment, l *line) {
	s.weight += l.weight()
	s.lastWrite = max(s.lastWrite, l.At)
	s.mark = cmp.Or(s.mark, l.Mark)
	s.horizons = raise(s.horizons, l.Horizons)
	s.authors = append(s.authors, l.Authors...)
	for _, by := range l.Authors {
		a.authors[by.Edit] = by
	}
	for _, stored := range l.Parts {
		p := l.part(stored)
		p.in = s
		if len(s.parts) == 0 || p.last < s.oldest {
			s.oldest = p.last
		}
		s.parts = append(s.parts, p)
		if a.entries[p.key()] == nil {
			a.entries[p.key()] = &entry{}
		}
		e := a.entries[p.key()]
		e.parts = append(e.parts, p)
		a.staleEntries[p.key()] = true
	}
	for _, stored := range l.Baselines {
		a.takeBaseline(s, l.baseline(stored))
	}
}

func (a *Archive) takeBaseline(s *segment, b *Baseline) {
	held := a.baselines[b.Key]
	if held == nil {
		held = &heldBaseline{}
		a.baselines[b.Key] = held
	}
	if b.Standing != nil {
		held.standsIn = max(held.standsIn, s.sequence)
	}
	switch {
	case held.Baseline == nil || b.At.After(held.At):
		held.Baseline, held.in, a.newBaselines[b.Key] = b, s, b
	case b.At.Equal(held.At) && (held.in == nil || s.sequence >= held.in.sequence):
		held.in = s
		if !reflect.DeepEqual(b, held.Baseline) {
			held.Baseline, a.newBaselines[b.Key] = b, b
		}
	}
}

func (a *Archive) drop(s *segment, lost bool) {
	if s == nil {
		return
	}
	s.lost = lost
	a.replaced = append(a.replaced, s)
	for _, p := range s.parts {
		p.in = nil
		a.staleEntries[p.key()] = true
	}
}

// raise moves each of the horizons up to that in others.
func raise(horizons, others map[string]int64) map[string]int64 {
	for namespace, at := range others {
		if horizons == nil {
			horizons = map[string]int64{}
		}
		horizons[namespace] = max(horizons[namespace], at)
	}
	return horizons
}

// settle derives what follows from the segments, and tells the receiver what is new.
func (a *Archive) settle() {
	segments := a.segments()
	var newest mark
	var horizons map[string]int64
	a.lastWrite = 0
	for _, s := range segments {
		if s.mark != nil {
			newest = *s.mark
		}
		horizons = raise(horizons, s.horizons)
		a.lastWrite = max(a.lastWrite, s.lastWrite)
	}
	if newest.Start != a.mark.Start || len(segments) == 0 {
		a.highest = 0
	}
	if len(segments) > 0 {
		a.highest = max(a.highest, segments[len(segments)-1].sequence)
	}
	a.mark = newest
	if len(a.replaced) > 0 {
		a.forgetReplaced(segments)
	}

	aged := a.aged
	if a.limits.Age > 0 {
		// Whole minutes let replicas agree, and spare most calls the search.
		aged = max(aged, time.Now().Add(-a.limits.Age).Truncate(time.Minute).UnixMicro())
	}
	if aged != a.aged || !maps.Equal(horizons, a.horizons) {
		for key, e := range a.entries {
			horizon := horizons[key.namespace]
			if horizon < a.horizons[key.namespace] || e.shown != nil && e.oldest <= max(aged, horizon) {
				a.staleEntries[key] = true
			}
		}
		a.aged, a.horizons = aged, horizons
	}

	for _, key := range slices.SortedFunc(maps.Keys(a.staleEntries), compareEntries) {
		e := a.entries[key]
		if e.refresh(key, max(a.aged, a.horizons[key.namespace])) && a.receiver.Entry != nil {
			a.receiver.Entry(key.namespace, key.name, e.shown)
		}
		if len(e.parts) == 0 {
			delete(a.entries, key)
		}
	}
	if a.receiver.Baseline != nil {
		for _, b := range a.newBaselines {
			a.receiver.Baseline(b)
		}
	}
	a.staleEntries, a.newBaselines = map[entryKey]bool{}, map[model.Key]*Baseline{}
}

// forgetReplaced lets go of the baselines and authors that only former segments had. A baseline that was lost, rather
// than left out, is kept to be stored again: the next Prism would take its object for a new one.
func (a *Archive) forgetReplaced(segments []*segment) {
	for key, held := range a.baselines {
		switch {
		case !slices.Contains(a.replaced, held.in):
		case held.in.lost:
			held.in, a.orphans = nil, true
		default:
			delete(a.baselines, key)
		}
	}
	a.replaced, a.authors = nil, map[string]author{}
	for _, s := range segments {
		for _, by := range s.authors {
			a.authors[by.Edit] = by
		}
	}
}
