package cli

import (
	"github.com/spf13/cobra"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// gate turns the verdict of a command into its exit code.
type gate struct{ allowUnknown bool }

func addGate(command *cobra.Command) *gate {
	g := &gate{}
	command.Flags().BoolVar(&g.allowUnknown, "allow-unknown", false, "Exit 0 if nothing that Prism saw fails, although there is some that it could not see.")
	return g
}

func (g *gate) passes(verdict prism.Verdict) bool {
	return verdict == prism.VerdictPass || verdict == prism.VerdictUnknown && g.allowUnknown
}

// exit returns the command's error.
func (g *gate) exit(verdict prism.Verdict) error {
	if g.passes(verdict) {
		return nil
	}
	return errFlagged
}
