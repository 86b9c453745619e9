package safety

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
	"github.com/karmada-prism/prism/pkg/reconcile/writer"
)

const (
	// FreeRepeats is how often an undone write is made again without a pause, and
	// MaxRepeats how often at all.
	FreeRepeats = 2
	MaxRepeats  = 4
	FirstPause  = 5 * time.Second
	maxPause    = 5 * time.Minute
	// FightMemory is how long a write is remembered. It outlasts the longest pause.
	FightMemory = 2 * maxPause
)

// PastWrites holds the last write to each of a subject's objects, to tell when
// another controller keeps undoing it.
type PastWrites []*pastWrite

type pastWrite struct {
	target     model.Key
	change     writer.Digest
	uid        types.UID
	generation int64
	at         time.Time
	// repeats counts the writes in a row that only restored an undone one.
	repeats int
	resume  time.Time
}

// ChangeOf identifies a request together with what users asked for. After a new
// edit of the template or its policy, the same request is no repetition.
func ChangeOf(result *engine.Result, req *writer.Request) writer.Digest {
	inputs := slices.Clone(req.Content[:])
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
func (p *pastWrite) undoneBefore(w *plan.Write, change writer.Digest, soleWriter bool) bool {
	// A tool that replaces a template drops its claim each time, and Karmada too claims it again each time.
	if p == nil || time.Since(p.at) > FightMemory || w.Type == plan.Claim {
		return false
	}
	work, isWork := w.Old.(*model.Work)
	rewritten := isWork && w.New != nil && !work.Terminating && work.UID == p.uid && work.Generation > p.generation
	return p.change == change || soleWriter && rewritten
}

// of returns the last write to an object, or nil.
func (h PastWrites) of(target model.Key) *pastWrite {
	if i := slices.IndexFunc(h, func(p *pastWrite) bool { return p.target == target }); i >= 0 {
		return h[i]
	}
	return nil
}

// Forget drops the last write to an object.
func (h *PastWrites) Forget(target model.Key) {
	*h = slices.DeleteFunc(*h, func(p *pastWrite) bool { return p.target == target })
}

// Record notes a write that was made.
func (h *PastWrites) Record(w *plan.Write, change writer.Digest, answer *metav1.ObjectMeta, soleWriter bool) {
	key := w.Target().Key
	write := &pastWrite{target: key, change: change, uid: answer.UID, generation: answer.Generation, at: time.Now()}
	if last := h.of(key); last.undoneBefore(w, change, soleWriter) {
		write.repeats = last.repeats + 1
	}
	h.Forget(key)
	*h = append(*h, write)
}

// Lost reports whether this very write has been undone too often to try again.
func (h PastWrites) Lost(w *plan.Write, change writer.Digest) bool {
	last := h.of(w.Target().Key)
	return last.undoneBefore(w, change, false) && last.repeats >= MaxRepeats
}

// Pause returns how much longer w must wait, and whether that pause starts now.
func (h PastWrites) Pause(w *plan.Write, change writer.Digest, soleWriter bool) (left time.Duration, first bool) {
	last := h.of(w.Target().Key)
	if !last.undoneBefore(w, change, soleWriter) || last.repeats < FreeRepeats {
		return 0, false
	}
	if !last.resume.IsZero() {
		return time.Until(last.resume), false
	}
	left = min(FirstPause<<min(last.repeats-FreeRepeats, 10), maxPause)
	last.resume = time.Now().Add(left)
	return left, true
}

// Expire drops the writes that are older than FightMemory.
func (h *PastWrites) Expire(now time.Time) {
	*h = slices.DeleteFunc(*h, func(p *pastWrite) bool { return now.Sub(p.at) > FightMemory })
}

// Rival names whoever else wrote an object last, since Prism did and apart from its status.
// One that only removes fields leaves no trace.
func (h PastWrites) Rival(target model.Key, object *metav1.ObjectMeta) string {
	name := "another controller"
	if object == nil {
		return name
	}
	latest := h.of(target).at.Truncate(time.Second)
	for _, entry := range object.ManagedFields {
		if entry.Manager != writer.Component && entry.Subresource == "" &&
			entry.Time != nil && !entry.Time.Time.Before(latest) {
			name, latest = entry.Manager, entry.Time.Time
		}
	}
	return name
}
