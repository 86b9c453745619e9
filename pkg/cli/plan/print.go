package plan

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"al.essio.dev/pkg/shellescape"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/text/words"
	"github.com/karmada-prism/prism/pkg/whatif/plans"
)

// printPlan writes both phases. Their commands are left out if they are in a folder.
func printPlan(p *display.Printer, title string, status *prism.PlacementPlanStatus, s shell, folder string) {
	printPhase(p, display.NewNode(display.Mark(status.Verdict), display.Bold(title+": ")), &status.Forward)
	printSteps(p, status.Forward.Steps, s, folder, forwardScript)
	if back := &status.Back; back.Summary != "" {
		root := display.NewNode(display.Bold("The way back: "))
		if status.CallsOff {
			root = display.NewNode(display.Bold("Instead, to call it off: "))
			root.Detail = "Evictions of an earlier plan are under way. If you finish them, that plan has the way back."
		}
		p.Line()
		printPhase(p, root, back)
		printSteps(p, back.Steps, s, folder, scriptOfBack(status))
	}
	if len(status.Gaps)+len(status.Assumptions) > 0 {
		p.Line()
	}
	p.Gaps(status.Gaps)
	p.Assumptions(status.Assumptions)
}

func printPhase(p *display.Printer, root *display.Node, phase *prism.PlanPhase) {
	root.Append(display.Plain(phase.Summary))
	for _, object := range phase.Stuck {
		root.Add(display.Red("Stuck"), display.Plain("  "+display.ObjectName(object.Resource))).Detail = object.Message
	}
	for _, move := range phase.Moves {
		line := root.Add(display.Plain(display.ObjectName(move.Resource)),
			display.Dim("  "+display.Shares(move.Before)+" → "+display.Shares(move.After)))
		for _, risk := range move.Risks {
			look := display.Yellow
			if risk.Type == prism.RiskDoesNotFit {
				look = display.Red
			}
			line.Add(look(string(risk.Type)), display.Plain("  "+risk.Message))
		}
		for _, f := range move.FindingsIntroduced {
			line.Add(display.FindingLabel(f)...).Detail = f.Message
		}
	}
	staying := map[string][]string{}
	for _, object := range phase.Staying {
		staying[object.Message] = append(staying[object.Message], display.ObjectName(object.Resource))
	}
	for _, why := range slices.Sorted(maps.Keys(staying)) {
		root.Add(display.Dim("Stays"), display.Plain("  "+words.Few(staying[why]))).Detail = why
	}
	p.Tree(root)
}

func printSteps(p *display.Printer, steps []prism.PlanStep, s shell, folder, script string) {
	for i, step := range steps {
		if i == 0 || folder == "" {
			p.Line()
		}
		p.Line(display.Bold(fmt.Sprintf("# %d. %s", i+1, step.Title)))
		for _, command := range step.Commands {
			for _, line := range plans.ShellLines(command, s.flags, "") {
				if folder == "" {
					p.Say(line)
				}
			}
		}
	}
	if folder != "" && len(steps) > 0 {
		p.Say("sh " + shellescape.Quote(filepath.Join(folder, script)))
	}
}
