package interpret

import "github.com/karmada-prism/prism/pkg/engine"

// Waiting returns an interpreter that follows l's rules and waits for every answer. It is
// for a program with one user, who would rather wait than be told to ask again.
func (l *Live) Waiting() engine.Interpreter {
	waiting := newBlocking(l.ctx, nil, l.peek)
	waiting.rules = l.current.Load
	return waiting
}
