package history

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
)

// An episode is over once nothing has happened for quiet, or for patience while Karmada has more to do, and after
// longest in any case.
const (
	quiet    = time.Second
	patience = 5 * time.Second
	longest  = 15 * time.Second
)

// episode is what has happened to an object since it last stood still.
type episode struct {
	key            model.Key
	result         *engine.Result
	began, changed time.Time
	// flips has the time of each condition's last change.
	flips map[string]int64
	// likely are the edits that bear on the object directly. possible only changed its view, or came at the same time.
	likely, possible causes
	// rewritten are the clusters whose Work was written, and reported those whose member said something new.
	rewritten, reported sets.Set[string]
	// These are what Karmada's own steps show of their causes. tainted and failed are clusters that it was evicted from.
	tainted, failed []string
	rebalanced      bool
	parents         sets.Set[model.Key]
	// writes are the types of Prism's own, and written is the first object that it wrote.
	writes    []string
	written   prism.ObjectReference
	unwatched *prism.Unwatched
	// adopts is set if the object is older than the history, so that its first standing is no effect.
	adopts bool
	// outdated is set while result is only the one from which a write was planned. Later ones may have come and settled.
	outdated bool
}

func (r *Recorder) episodeOf(key model.Key, result *engine.Result, now time.Time) *episode {
	e := r.episodes[key]
	if e == nil {
		e = &episode{
			key: key, result: result, began: now, flips: map[string]int64{},
			rewritten: sets.New[string](), reported: sets.New[string](), parents: sets.New[model.Key](),
		}
		r.episodes[key] = e
	}
	e.changed = now
	return e
}

func (e *episode) over(now time.Time) bool {
	still := now.Sub(e.changed)
	return still >= patience || now.Sub(e.began) >= longest || still >= quiet && !busy(e.result)
}

// busy reports whether Karmada has yet to act on an object, or Prism to learn about it.
func busy(result *engine.Result) bool {
	s := statusOf(result)
	return s.Predicted || unseen(result) ||
		slices.Contains([]prism.State{prism.StatePending, prism.StateDrifted, prism.StateOrphaned, prism.StateUnknown}, s.State)
}

func (e *episode) wrote(w *plan.Write) {
	if len(e.writes) == 0 {
		e.written = w.Target().Reference()
	}
	if at, found := slices.BinarySearch(e.writes, w.Type); !found {
		e.writes = slices.Insert(e.writes, at, w.Type)
	}
}
