package archive

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"
	"time"
	"unique"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

// formatVersion is the value of prism.HistoryLabel. Fields may be added within a version.
const formatVersion = "1"

// maxLine keeps a damaged segment from unpacking without end.
const maxLine = 128 << 20

// line is a batch as it is stored: one line of JSON, in a gzip member of its own. Times are Unix microseconds.
type line struct {
	At int64 `json:"at"`
	// Mark is on the first line of each segment.
	Mark *mark `json:"mark,omitempty"`
	// Horizons hide, by namespace, the parts up to a time.
	Horizons map[string]int64 `json:"horizons,omitempty"`
	// Standings are referred to by their position, counted from 1. No standing is 0.
	Standings []*prism.Standing `json:"standings,omitempty"`
	Parts     []storedPart      `json:"parts,omitempty"`
	Baselines []storedBaseline  `json:"baselines,omitempty"`
	Authors   []author          `json:"authors,omitempty"`
}

// mark describes the ring at the time when a segment became its head.
type mark struct {
	Opened int64 `json:"opened"`
	// Start is when the history began, or the end of a loss that the ring has since passed.
	Start int64 `json:"start"`
	// Oldest is the lowest sequence number that should exist.
	Oldest uint64 `json:"oldest"`
}

type storedPart struct {
	Namespace     string           `json:"namespace,omitempty"`
	Name          string           `json:"name"`
	Causes        []prism.Cause    `json:"causes,omitempty"`
	FurtherCauses int32            `json:"furtherCauses,omitempty"`
	Unwatched     *prism.Unwatched `json:"unwatched,omitempty"`
	Effects       []storedEffect   `json:"effects"`
}

type storedEffect struct {
	prism.ObjectReference
	Time int64 `json:"time"`
	// Lasted is from Time to the effect's LastTime.
	Lasted    int64    `json:"lasted,omitempty"`
	Count     int32    `json:"count,omitempty"`
	Before    int      `json:"before,omitempty"`
	After     int      `json:"after,omitempty"`
	Rewritten []string `json:"rewritten,omitempty"`
	Writes    []string `json:"writes,omitempty"`
}

type storedBaseline struct {
	Group       string             `json:"group,omitempty"`
	APIVersion  string             `json:"apiVersion,omitempty"`
	Kind        string             `json:"kind"`
	Namespace   string             `json:"namespace,omitempty"`
	Name        string             `json:"name"`
	At          int64              `json:"at"`
	Standing    int                `json:"standing,omitempty"`
	Revision    uint64             `json:"revision,omitempty,string"`
	Transitions []storedTransition `json:"transitions,omitempty"`
}

type storedTransition struct {
	Type   string                 `json:"type"`
	Status metav1.ConditionStatus `json:"status"`
	At     int64                  `json:"seconds"`
}

type author struct {
	Edit string `json:"edit"`
	User string `json:"user"`
	At   int64  `json:"at"`
}

// newLine encodes a batch.
func newLine(batch Batch, now time.Time) *line {
	l := &line{At: now.UnixMicro()}
	byPointer, byText := map[*prism.Standing]int{nil: 0}, map[string]int{}
	position := func(standing *prism.Standing) int {
		if at, ok := byPointer[standing]; ok {
			return at
		}
		text := string(marshal(standing))
		if byText[text] == 0 {
			l.Standings = append(l.Standings, standing)
			byText[text] = len(l.Standings)
		}
		byPointer[standing] = byText[text]
		return byText[text]
	}
	for _, p := range batch.Parts {
		stored := storedPart{Namespace: p.Namespace, Name: p.Name, Causes: p.Causes, FurtherCauses: p.FurtherCauses, Unwatched: p.Unwatched}
		for _, e := range p.Effects {
			stored.Effects = append(stored.Effects, storedEffect{
				ObjectReference: e.Object, Time: e.Time.UnixMicro(), Lasted: max(0, e.LastTime.UnixMicro()-e.Time.UnixMicro()),
				Count: e.Count, Before: position(e.Before), After: position(e.After), Rewritten: e.Rewritten, Writes: e.Writes,
			})
		}
		l.Parts = append(l.Parts, stored)
	}
	for _, b := range batch.Baselines {
		stored := storedBaseline{
			Group: b.Key.Group, APIVersion: b.APIVersion, Kind: b.Key.Kind, Namespace: b.Key.Namespace, Name: b.Key.Name,
			At: b.At.UnixMicro(), Standing: position(b.Standing), Revision: b.Revision,
		}
		for _, t := range b.Transitions {
			stored.Transitions = append(stored.Transitions, storedTransition(t))
		}
		l.Baselines = append(l.Baselines, stored)
	}
	for _, a := range batch.Authors {
		l.Authors = append(l.Authors, author{Edit: a.Edit, User: a.User, At: a.At.UnixMicro()})
	}
	return l
}

// marshal encodes types that cannot fail to be encoded.
func marshal(value any) []byte {
	text, _ := json.Marshal(value)
	return text
}

// A compressor's tables take most of a megabyte.
var compressors = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

func (l *line) pack() []byte {
	var packed bytes.Buffer
	w := compressors.Get().(*gzip.Writer)
	defer compressors.Put(w)
	w.Reset(&packed)
	_, _ = w.Write(append(marshal(l), '\n')) // a buffer takes every write
	_ = w.Close()
	return packed.Bytes()
}

// unpack passes on each line of data, up to the first that is damaged.
func unpack(data []byte, each func(*line)) error {
	source := bytes.NewReader(data)
	var member gzip.Reader
	for source.Len() > 0 {
		if err := member.Reset(source); err != nil {
			return err
		}
		member.Multistream(false)
		text, err := io.ReadAll(io.LimitReader(&member, maxLine))
		if err != nil {
			return err
		}
		l := &line{}
		if err := json.Unmarshal(text, l); err != nil {
			return err
		}
		if !l.valid() {
			return errors.New("a batch has an empty part, or refers to a standing that it lacks")
		}
		each(l)
	}
	return nil
}

func (l *line) valid() bool {
	absent := func(position int) bool { return position < 0 || position > len(l.Standings) }
	return !slices.Contains(l.Standings, nil) &&
		!slices.ContainsFunc(l.Baselines, func(b storedBaseline) bool { return absent(b.Standing) }) &&
		!slices.ContainsFunc(l.Parts, func(p storedPart) bool {
			return len(p.Effects) == 0 || slices.ContainsFunc(p.Effects, func(e storedEffect) bool { return absent(e.Before) || absent(e.After) })
		})
}

func (l *line) standing(position int) *prism.Standing {
	if position == 0 {
		return nil
	}
	return l.Standings[position-1]
}

func (l *line) part(stored storedPart) *part {
	p := &part{weight: l.weigh(stored), Part: Part{Namespace: shared(stored.Namespace), Name: stored.Name}}
	p.Causes, p.FurtherCauses, p.Unwatched = stored.Causes, stored.FurtherCauses, stored.Unwatched
	p.Effects = make([]prism.Effect, len(stored.Effects))
	p.first, p.last = stored.Effects[0].Time, stored.Effects[0].Time
	for i, e := range stored.Effects {
		p.first, p.last = min(p.first, e.Time), max(p.last, e.Time+e.Lasted)
		p.Effects[i] = prism.Effect{
			Object: prism.ObjectReference{APIVersion: shared(e.APIVersion), Kind: shared(e.Kind), Namespace: shared(e.Namespace), Name: e.Name},
			Time:   metav1.NewMicroTime(time.UnixMicro(e.Time)), LastTime: metav1.NewMicroTime(time.UnixMicro(e.Time + e.Lasted)),
			Count: e.Count, Before: l.standing(e.Before), After: l.standing(e.After),
			Rewritten: sharedSet(e.Rewritten), Writes: sharedSet(e.Writes),
		}
	}
	slices.SortStableFunc(p.Effects, func(a, b prism.Effect) int { return compareObjects(a.Object, b.Object) })
	return p
}

func (l *line) baseline(stored storedBaseline) *Baseline {
	b := &Baseline{
		Key:        model.Key{Group: shared(stored.Group), Kind: shared(stored.Kind), Namespace: shared(stored.Namespace), Name: stored.Name},
		APIVersion: shared(stored.APIVersion), At: time.UnixMicro(stored.At), Standing: l.standing(stored.Standing), Revision: stored.Revision,
	}
	b.Transitions = slices.Grow(b.Transitions, len(stored.Transitions))
	for _, t := range stored.Transitions {
		b.Transitions = append(b.Transitions, Transition{Type: shared(t.Type), Status: shared(t.Status), At: t.At})
	}
	return b
}

func shared[T ~string](s T) T { return unique.Make(s).Value() }

func sharedSet(names []string) []string {
	for i, name := range names {
		names[i] = shared(name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Weights stand for the memory that a batch takes once it is read, so that one limit bounds that as well as etcd.
const (
	partWeight   = 200
	effectWeight = 100
	authorWeight = 100
	nameWeight   = 20
)

// weight leaves out baselines, as only each object's newest is held.
func (l *line) weight() int {
	weight := len(l.Authors) * authorWeight
	for _, p := range l.Parts {
		weight += l.weigh(p)
	}
	return weight
}

func (l *line) weigh(p storedPart) int {
	weight := partWeight
	for _, c := range p.Causes {
		weight += len(c.Object.APIVersion) + len(c.Object.Kind) + len(c.Object.Namespace) + len(c.Object.Name) + len(c.Manager) + len(c.User)
		for _, path := range c.Paths {
			weight += len(path)
		}
	}
	weighed := map[int]bool{0: true}
	for _, e := range p.Effects {
		weight += effectWeight + len(e.Name) + nameWeight*(len(e.Rewritten)+len(e.Writes))
		for _, position := range [...]int{e.Before, e.After} {
			if weighed[position] {
				continue
			}
			weighed[position] = true
			for _, cluster := range l.standing(position).Clusters {
				weight += nameWeight * (1 + len(cluster.Overrides))
			}
		}
	}
	return weight
}
