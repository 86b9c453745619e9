// Package describe words the history's causes and effects, for the server's table and log and for the plugin.
// Its text can hold users' own, such as a label's key, and is not escaped.
package describe

import (
	"fmt"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// The wording for an entry that has no cause, and for one that no Prism saw happen.
const (
	NoCause   = "no cause known"
	Unwatched = "while no Prism was watching"
)

// Cause returns all that is known of a cause but its time, such as "Cluster member1 updated at /spec/taints by kubectl".
func Cause(c prism.Cause) string {
	text := Act(c)
	if paths := Paths(c); paths != "" {
		text += " at " + paths
	}
	if author := Author(c); author != "" {
		text += " by " + author
	}
	return text
}

// Why sums up an entry's causes in one line.
func Why(entry *prism.PropagationChangeStatus) string {
	text := NoCause
	if len(entry.Causes) > 0 {
		text = Cause(entry.Causes[0])
		if total := len(entry.Causes) + int(entry.FurtherCauses); total > 1 {
			text += fmt.Sprintf(" (1 of %d possible causes)", total)
		}
	}
	if entry.Unwatched != nil {
		text += ", " + Unwatched
	}
	return text
}

// Act returns the object and what was done to it.
func Act(c prism.Cause) string {
	if c.Operation == prism.OperationReported {
		return model.KeyFor(c.Object).String() + " reported a change"
	}
	return model.KeyFor(c.Object).String() + " " + strings.ToLower(string(c.Operation))
}

// Paths returns the first paths that changed, and counts the others.
func Paths(c prism.Cause) string { return words.FewOf(c.Paths, len(c.Paths)+int(c.FurtherPaths)) }

// Author returns the user and the field manager, as far as they are known.
func Author(c prism.Cause) string {
	if c.User != "" && c.Manager != "" {
		return c.User + " (" + c.Manager + ")"
	}
	return c.User + c.Manager
}
