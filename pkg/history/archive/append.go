package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

const (
	maxConflicts = 10
	// fullPause is how long a ring that had no room is left unturned, since a turn rewrites all of it.
	fullPause = 5 * time.Minute
	// absentVersion is one that no ConfigMap has. As a precondition it lets an apply create, and not overwrite.
	absentVersion = "1"
)

// Append stores a batch, and tells the receiver before it returns. Any replica may call it. After an error, a part of
// the batch may be stored. The first call marks the start of the history, even with an empty batch; after that an
// empty batch makes no request.
func (a *Archive) Append(ctx context.Context, batch Batch) error {
	if a.limits.Bytes <= 0 {
		return errors.New("the history was opened without a limit in bytes, for reading only")
	}
	a.appending.Lock()
	defer a.appending.Unlock()
	a.mu.Lock()
	loaded := a.loaded
	a.mu.Unlock()
	if !loaded {
		if err := a.Load(ctx); err != nil {
			return err
		}
	}

	a.mu.Lock()
	idle := batch.items() == 0 && a.mark.Start != 0
	a.mu.Unlock()
	if idle {
		return nil
	}

	job := appendJob{Archive: a, pieces: split(batch, a.segmentSize()/4, time.Now())}
	for conflicts := 0; ; {
		a.mu.Lock()
		w, err := job.next(time.Now())
		a.mu.Unlock()
		if w == nil {
			return err
		}
		switch err := a.send(ctx, w); {
		case err == nil:
			job.done(w)
			conflicts = 0
		case apierrors.IsConflict(err) && conflicts < maxConflicts:
			conflicts++
			job.refused[w.slot] = w.replaces == nil
			if err := a.Load(ctx); err != nil {
				return err
			}
		default:
			return fmt.Errorf("writing the ConfigMap %s/%s: %w", a.namespace, slotName(w.slot), err)
		}
	}
}

func (a *Archive) segmentSize() int { return a.limits.Bytes / slotCount }

// write is the new content of a slot.
type write struct {
	slot int
	// replaces is what the slot must hold, at version.
	replaces *segment
	version  string
	sequence uint64
	data     []byte
	size     int
	// pieces counts those of the batch that it has.
	pieces int
}

func (w *write) add(p piece) { w.data, w.size = append(w.data, p.data...), w.size+p.size }

// send uses server-side apply, because RBAC can limit only that way of creating to given names.
func (a *Archive) send(ctx context.Context, w *write) error {
	wanted := corev1apply.ConfigMap(slotName(w.slot), a.namespace).
		WithLabels(map[string]string{prism.HistoryLabel: formatVersion, "app.kubernetes.io/name": prism.ManagedBy}).
		WithAnnotations(map[string]string{sequenceAnnotation: strconv.FormatUint(w.sequence, 10)}).
		WithBinaryData(map[string][]byte{dataKey: w.data}).
		WithResourceVersion(absentVersion)
	if w.replaces != nil {
		// Without the UID, an apply would bring back a ConfigMap that was deleted.
		wanted.WithResourceVersion(w.version).WithUID(w.replaces.uid)
	}
	stored, err := a.client.Apply(ctx, wanted, metav1.ApplyOptions{FieldManager: prism.ManagedBy + "-history", Force: true})
	if err == nil {
		a.observe(stored, false)
	}
	return err
}

// appendJob plans the writes of one Append, each from what the archive then holds.
type appendJob struct {
	*Archive
	pieces []piece
	// turns counts the segments opened since a piece was last stored.
	turns int
	// refused are slots that could not be created. If they still look free, they hold a ConfigMap without the label.
	refused [slotCount]bool
	purged  [slotCount]bool
	// adopted is set once the pieces include the baselines whose segment was lost.
	adopted bool
}

// next returns nil once all is stored.
func (j *appendJob) next(now time.Time) (*write, error) {
	if len(j.pieces) == 0 && j.mark.Start != 0 {
		return nil, nil
	}
	j.settle()
	if j.orphans && !j.adopted {
		lost := Batch{Baselines: j.baselinesIn(nil)}
		j.orphans, j.adopted = lost.items() > 0, lost.items() > 0
		j.pieces = append(split(lost, j.segmentSize()/4, now), j.pieces...)
	}
	segments := slices.DeleteFunc(j.segments(), func(s *segment) bool { return s.later })
	total := 0
	for _, s := range segments {
		total += s.size()
	}
	for _, s := range segments {
		if !j.purged[s.slot] && j.overdue(s, now) {
			w := j.rewrite(s, s.sequence)
			w.add(j.carry(s, *s.mark, nil, now))
			return w, nil
		}
	}

	if n := len(segments); n > 0 && segments[n-1].sound() && segments[n-1].sequence == j.highest {
		head := segments[n-1]
		w := j.rewrite(head, head.sequence)
		w.add(piece{head.data, head.size()})
		if j.fill(w, total-head.size()); w.pieces > 0 {
			return w, nil
		}
	}

	opening := mark{Opened: now.UnixMicro(), Start: cmp.Or(j.mark.Start, now.UnixMicro()), Oldest: cmp.Or(j.mark.Oldest, j.highest+1)}
	for index, s := range j.slots {
		if s.segment != nil || j.refused[index] {
			continue
		}
		w := &write{slot: index, sequence: j.highest + 1}
		w.add(newPiece(&line{At: now.UnixMicro(), Mark: &opening}))
		if j.fill(w, total); w.pieces > 0 || len(j.pieces) == 0 {
			return w, nil
		}
		break
	}

	if j.turns > len(segments) {
		j.foundFull = now
	}
	if len(segments) == 0 || now.Sub(j.foundFull) < fullPause {
		return nil, fmt.Errorf("the history has no room left in its %d MiB: raise --history-max-mib", j.limits.Bytes>>20)
	}
	w := j.recycle(segments, opening, now)
	j.fill(w, total-w.replaces.size())
	return w, nil
}

func (a *Archive) rewrite(s *segment, sequence uint64) *write {
	return &write{slot: s.slot, replaces: s, version: a.slots[s.slot].version, sequence: sequence}
}

// fill adds the pieces that fit, beside the size of the other segments. A segment that is nearly empty takes even a
// piece that is too large for it.
func (j *appendJob) fill(w *write, others int) {
	for _, p := range j.pieces {
		if w.size+p.size > j.segmentSize() && w.size > j.segmentSize()/4 || others+w.size+p.size > j.limits.Bytes {
			return
		}
		w.add(p)
		w.pieces++
	}
}

func (j *appendJob) done(w *write) {
	j.pieces = j.pieces[w.pieces:]
	switch {
	case w.pieces > 0:
		j.turns = 0
	case w.replaces != nil && w.replaces.sequence == w.sequence:
		j.purged[w.slot] = true
	default:
		j.turns++
	}
}
