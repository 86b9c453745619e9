package reconcile

import (
	"maps"
	"slices"
	"time"

	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/reconcile/writer"
)

// timers say since when each of a subject's waiting writes has been due.
type timers map[timerKey]timer

type timerKey struct {
	action string
	target model.Key
}

type timer struct {
	intent writer.Digest
	since  time.Time
}

func timerOf(w *plan.Write) timerKey { return timerKey{w.Type, w.Target().Key} }

// age returns how long w has been due with this intent.
func (t timers) age(w *plan.Write, intent writer.Digest) time.Duration {
	key := timerOf(w)
	if running, ok := t[key]; ok && running.intent == intent {
		return time.Since(running.since)
	}
	t[key] = timer{intent, time.Now()}
	return 0
}

// keepOnly stops the timers of writes that are no longer due.
func (t timers) keepOnly(due []*plan.Write) {
	maps.DeleteFunc(t, func(key timerKey, _ timer) bool {
		return !slices.ContainsFunc(due, func(w *plan.Write) bool { return timerOf(w) == key })
	})
}
