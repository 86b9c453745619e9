package session

import (
	"errors"

	"github.com/spf13/cobra"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// ErrFlagged ends a command that worked, and found changes or findings.
var ErrFlagged = errors.New("flagged")

// Gate turns the verdict of a command into its exit code.
type Gate struct{ allowUnknown bool }

// AddGate gives a command --allow-unknown.
func AddGate(command *cobra.Command) *Gate {
	g := &Gate{}
	command.Flags().BoolVar(&g.allowUnknown, "allow-unknown", false, "Exit 0 if nothing that Prism saw fails, although there is some that it could not see.")
	return g
}

// Passes reports whether a verdict exits 0.
func (g *Gate) Passes(verdict prism.Verdict) bool {
	return verdict == prism.VerdictPass || verdict == prism.VerdictUnknown && g.allowUnknown
}

// Exit returns the command's error.
func (g *Gate) Exit(verdict prism.Verdict) error {
	if g.Passes(verdict) {
		return nil
	}
	return ErrFlagged
}
