// Package safety decides whether a write that is due may be made now. It confirms the write's evidence against the
// API server, brakes when too many objects are due for a removal, ends write fights, and keeps the ConfigMaps that
// carry all that over to the next leader.
//
// Package engine/guard says what must never be deleted. That is a pure function of the state, so previews show it
// too. The rules here need a clock, a memory or the API server, and only ever delay or stop what guard has allowed.
package safety

import "github.com/karmada-prism/prism/pkg/store"

// Views give the state that writes are planned against.
type Views interface {
	Read(read func(*store.Reader))
	// Flush evaluates all that is stale.
	Flush()
}
