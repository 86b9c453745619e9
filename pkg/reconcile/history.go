package reconcile

import (
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/state"
)

const (
	// freeRepeats is how often an undone write is made again without a pause.
	freeRepeats = 2
	firstPause  = 5 * time.Second
	maxPause    = 5 * time.Minute
	// fightMemory is how long a write is remembered. It outlasts the longest pause.
	fightMemory = 2 * maxPause
)

// history holds the last write to each of a subject's objects, to tell when
// another controller keeps undoing it.
type history map[state.Key]*pastWrite

type pastWrite struct {
	content    digest
	uid        types.UID
	generation int64
	at         time.Time
	// repeats counts the writes in a row that only restored an undone one.
	repeats int
	resume  time.Time
}

// undoneBefore reports whether w is due because this write was undone. Where
// Prism is the sole writer of Works, any other change to their spec counts.
func (p *pastWrite) undoneBefore(w *engine.Write, req *request, soleWriter bool) bool {
	if p == nil || time.Since(p.at) > fightMemory {
		return false
	}
	work, ok := w.Old.(*state.Work)
	return p.content == req.content ||
		soleWriter && ok && w.New != nil && !work.Terminating && work.UID == p.uid && work.Generation > p.generation
}

func (h history) record(w *engine.Write, req *request, answer *metav1.ObjectMeta, soleWriter bool) {
	key := w.Target().Key
	write := &pastWrite{content: req.content, uid: answer.UID, generation: answer.Generation, at: time.Now()}
	if last := h[key]; last.undoneBefore(w, req, soleWriter) {
		write.repeats = last.repeats + 1
	}
	h[key] = write
}

// pause returns how much longer w must wait, and whether that pause starts now.
func (h history) pause(w *engine.Write, req *request, soleWriter bool) (left time.Duration, first bool) {
	last := h[w.Target().Key]
	if !last.undoneBefore(w, req, soleWriter) || last.repeats < freeRepeats {
		return 0, false
	}
	if !last.resume.IsZero() {
		return time.Until(last.resume), false
	}
	left = min(firstPause<<min(last.repeats-freeRepeats, 10), maxPause)
	last.resume = time.Now().Add(left)
	return left, true
}

func (h history) expire(now time.Time) {
	maps.DeleteFunc(h, func(_ state.Key, p *pastWrite) bool { return now.Sub(p.at) > fightMemory })
}

// lastWriter names whoever else last wrote an object, apart from its status.
func lastWriter(object *metav1.ObjectMeta) string {
	name := "another controller"
	if object == nil {
		return name
	}
	var latest time.Time
	for _, entry := range object.ManagedFields {
		if entry.Manager != component && entry.Subresource == "" && entry.Time != nil && !entry.Time.Time.Before(latest) {
			name, latest = entry.Manager, entry.Time.Time
		}
	}
	return name
}
