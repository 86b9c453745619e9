package reconcile

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
)

const (
	// freeRepeats is how often an undone write is made again without a pause, and
	// maxRepeats how often at all.
	freeRepeats = 2
	maxRepeats  = 4
	firstPause  = 5 * time.Second
	maxPause    = 5 * time.Minute
	// fightMemory is how long a write is remembered. It outlasts the longest pause.
	fightMemory = 2 * maxPause
)

// history holds the last write to each of a subject's objects, to tell when
// another controller keeps undoing it.
type history []*pastWrite

type pastWrite struct {
	target     model.Key
	change     digest
	uid        types.UID
	generation int64
	at         time.Time
	// repeats counts the writes in a row that only restored an undone one.
	repeats int
	resume  time.Time
}

// changeOf identifies a request together with what users asked for. After a new
// edit of the template or its policy, the same request is no repetition.
func changeOf(result *engine.Result, req *request) digest {
	inputs := slices.Clone(req.content[:])
	if result.Template != nil {
		inputs = fmt.Append(inputs, result.Template.ChangedAt, " ")
	}
	if result.Policy != nil {
		inputs = fmt.Append(inputs, result.Policy.ChangedAt)
	}
	return sha256.Sum256(inputs)
}

// undoneBefore reports whether w is due because this write was undone. Where
// Prism is the sole writer of Works, any other change to their spec counts.
func (p *pastWrite) undoneBefore(w *plan.Write, change digest, soleWriter bool) bool {
	// A tool that replaces a template drops its claim each time, and Karmada too claims it again each time.
	if p == nil || time.Since(p.at) > fightMemory || w.Type == plan.Claim {
		return false
	}
	work, isWork := w.Old.(*model.Work)
	rewritten := isWork && w.New != nil && !work.Terminating && work.UID == p.uid && work.Generation > p.generation
	return p.change == change || soleWriter && rewritten
}

// of returns the last write to an object, or nil.
func (h history) of(target model.Key) *pastWrite {
	if i := slices.IndexFunc(h, func(p *pastWrite) bool { return p.target == target }); i >= 0 {
		return h[i]
	}
	return nil
}

func (h *history) forget(target model.Key) {
	*h = slices.DeleteFunc(*h, func(p *pastWrite) bool { return p.target == target })
}

func (h *history) record(w *plan.Write, change digest, answer *metav1.ObjectMeta, soleWriter bool) {
	key := w.Target().Key
	write := &pastWrite{target: key, change: change, uid: answer.UID, generation: answer.Generation, at: time.Now()}
	if last := h.of(key); last.undoneBefore(w, change, soleWriter) {
		write.repeats = last.repeats + 1
	}
	h.forget(key)
	*h = append(*h, write)
}

// lost reports whether this very write has been undone too often to try again.
func (h history) lost(w *plan.Write, change digest) bool {
	last := h.of(w.Target().Key)
	return last.undoneBefore(w, change, false) && last.repeats >= maxRepeats
}

// pause returns how much longer w must wait, and whether that pause starts now.
func (h history) pause(w *plan.Write, change digest, soleWriter bool) (left time.Duration, first bool) {
	last := h.of(w.Target().Key)
	if !last.undoneBefore(w, change, soleWriter) || last.repeats < freeRepeats {
		return 0, false
	}
	if !last.resume.IsZero() {
		return time.Until(last.resume), false
	}
	left = min(firstPause<<min(last.repeats-freeRepeats, 10), maxPause)
	last.resume = time.Now().Add(left)
	return left, true
}

func (h *history) expire(now time.Time) {
	*h = slices.DeleteFunc(*h, func(p *pastWrite) bool { return now.Sub(p.at) > fightMemory })
}

// lastWriter names whoever else last wrote an object since a time, apart from its status.
// One that only removes fields leaves no trace.
func lastWriter(object *metav1.ObjectMeta, since time.Time) string {
	name := "another controller"
	if object == nil {
		return name
	}
	latest := since.Truncate(time.Second)
	for _, entry := range object.ManagedFields {
		if entry.Manager != component && entry.Subresource == "" && entry.Time != nil && !entry.Time.Time.Before(latest) {
			name, latest = entry.Manager, entry.Time.Time
		}
	}
	return name
}
