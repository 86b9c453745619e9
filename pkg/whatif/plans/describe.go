package plans

import (
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// Describe gives a plan its summaries, and each step its commands for a shell. Those get some flags of kubectl's.
func Describe(status *prism.PlacementPlanStatus, flags []string) {
	describePhase(&status.Forward, "cannot move", flags)
	if back := &status.Back; len(back.Steps)+len(back.Stuck) > 0 {
		describePhase(back, "will not be as before", flags)
	}
}

func describePhase(phase *prism.PlanPhase, stuck string, flags []string) {
	phase.Summary = words.Count(len(phase.Moves), "move")
	if len(phase.Stuck) > 0 {
		phase.Summary += fmt.Sprintf(", %d %s", len(phase.Stuck), stuck)
	}
	for i, step := range phase.Steps {
		var lines []string
		for _, command := range step.Commands {
			lines = append(lines, ShellLines(command, flags, "")...)
		}
		phase.Steps[i].Shell = strings.Join(lines, "\n")
	}
}

// ShellLines returns one command for a POSIX shell, with a suffix on its first line.
func ShellLines(command prism.PlanCommand, flags []string, suffix string) []string {
	kubectl := func(args []string) string { return "kubectl " + shellescape.QuoteCommand(slices.Concat(args, flags)) }
	line := kubectl(command.Args)
	if command.OnlyIf != nil {
		line = `[ -z "$(` + kubectl(command.OnlyIf) + `)" ] || ` + line
	}
	if command.Input == "" {
		return []string{line + suffix}
	}
	// YAML of a mapping has no line that is a bare word, so none ends the document early.
	return slices.Concat(
		[]string{line + " <<'END'" + suffix},
		strings.Split(strings.TrimSpace(command.Input), "\n"),
		[]string{"END"},
	)
}
