package backend

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
)

type outdatedKey struct{}

// NoteOutdated returns a context for questions, and a function that says whether
// any of them was answered by a Prism that is cut off from Karmada.
func NoteOutdated(ctx context.Context) (context.Context, func() bool) {
	var outdated atomic.Bool
	return context.WithValue(ctx, outdatedKey{}, &outdated), outdated.Load
}

// serverWarnings tells the user of each warning once, and NoteOutdated of the one that it is about.
type serverWarnings struct {
	warn func(message string)
	told sync.Map
}

func (w *serverWarnings) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	_, told := w.told.LoadOrStore(text, true)
	if !told {
		w.warn(text)
	}
	outdated, asked := ctx.Value(outdatedKey{}).(*atomic.Bool)
	if asked && strings.Contains(text, "may be old") {
		outdated.Store(true)
	}
}
