package backend

import (
	"context"
	"strings"
	"sync/atomic"
)

type outdatedKey struct{}

// NoteOutdated returns a context for questions, and a function that says whether
// any of them was answered by a Prism that is cut off from Karmada.
func NoteOutdated(ctx context.Context) (context.Context, func() bool) {
	var outdated atomic.Bool
	return context.WithValue(ctx, outdatedKey{}, &outdated), outdated.Load
}

// outdatedWarnings passes the server's warning on to NoteOutdated.
type outdatedWarnings struct{}

func (outdatedWarnings) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	outdated, asked := ctx.Value(outdatedKey{}).(*atomic.Bool)
	if asked && strings.Contains(text, "may be old") {
		outdated.Store(true)
	}
}
