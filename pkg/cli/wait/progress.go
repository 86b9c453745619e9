package wait

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/model"
)

// Progress shows a wait as it goes: on a terminal as a block that is drawn again, and elsewhere as a line per change.
type Progress struct {
	out  *display.Printer
	goal Goal
	// size returns that of the terminal, or zeros if there is none.
	size func() (width, height int)
	// drawn is the height of the block on the screen.
	drawn int
	// told has the last line about each item, and under the empty key, about the obstacle.
	told map[model.Key]string
}

// newProgress returns a display that has shown nothing yet.
func newProgress(out *display.Printer, goal Goal) *Progress {
	return &Progress{out: out, goal: goal, told: map[model.Key]string{}, size: func() (width, height int) {
		if file, ok := out.Out.(*os.File); ok && os.Getenv("TERM") != "dumb" {
			width, height, _ = term.GetSize(int(file.Fd())) //nolint:gosec // A descriptor is an int.
		}
		return max(width, 0), max(height, 0)
	}}
}

// Update shows how things stand.
func (p *Progress) Update(status Status, elapsed time.Duration) {
	if width, height := p.size(); width > 0 && height > 0 {
		p.draw(status, elapsed, width, height)
		return
	}
	if holdUp := holdUpOf(status); holdUp != "" {
		p.tell(model.Key{}, elapsed, holdUp)
	}
	for _, item := range status.Items {
		p.tell(item.Key, elapsed, itemLine(item))
	}
}

// holdUpOf says what keeps a wait from passing, apart from its items.
func holdUpOf(status Status) string {
	if status.Obstacle == "" && len(status.Unseen) > 0 {
		return verdict.Describe(status.Unseen[0])
	}
	return status.Obstacle
}

func (p *Progress) tell(about model.Key, elapsed time.Duration, line string) {
	if p.told[about] != line {
		p.told[about] = line
		p.out.Say(fmt.Sprintf("%5s  %s", elapsed.Round(time.Second), line))
	}
}

// draw keeps the block inside the screen, since a line that wraps or scrolls away could not be erased.
func (p *Progress) draw(status Status, elapsed time.Duration, width, height int) {
	lines := []display.Span{display.Bold(fmt.Sprintf("Waiting for %s: %s", elapsed.Round(time.Second), p.tally(status)))}
	if holdUp := holdUpOf(status); holdUp != "" {
		lines = append(lines, display.Yellow(holdUp))
	}
	items := slices.Clone(status.Items)
	slices.SortStableFunc(items, func(a, b Item) int { return int(a.Standing - b.Standing) })
	for _, item := range items {
		sign := markOf(item, display.Yellow("… "))
		lines = append(lines, sign.With(sign.Text+itemLine(item)))
	}
	if room := max(height-2, 1); len(lines) > room+1 {
		lines = append(lines[:room], display.Dim(fmt.Sprintf("and %d more", len(lines)-room)))
	}
	p.erase()
	for _, line := range lines {
		p.out.Line(line.With(display.Shorten(display.Neutralize(line.Text), width-1)))
	}
	p.drawn = len(lines)
}

func (p *Progress) erase() {
	if p.drawn > 0 {
		p.out.Write(fmt.Sprintf("\x1b[%dA\x1b[J", p.drawn))
	}
	p.drawn = 0
}

// Finish replaces the progress with the outcome. Unless that is a pass, it says what is missing where.
func (p *Progress) Finish(status Status, elapsed time.Duration, timedOut bool) {
	p.erase()
	if len(p.told) > 0 {
		p.out.Say("")
	}
	answer := status.Verdict()
	for _, item := range status.Items {
		if answer == prism.VerdictPass || item.Standing < Reached {
			p.out.Tree(itemTree(item))
		}
	}
	if status.Obstacle != "" {
		p.out.Wrapped("", "", display.Yellow(status.Obstacle))
	}
	p.out.Gaps(status.Gaps())
	outcome := display.Red("Failed")
	switch {
	case answer == prism.VerdictPass:
		outcome = display.Green("Done")
	case answer == prism.VerdictUnknown:
		outcome = display.Yellow(display.CouldNotTell)
	case timedOut:
		outcome = display.Red("Timed out")
	}
	p.out.Line(outcome, display.Plain(fmt.Sprintf(" after %s: %s.", elapsed.Round(time.Second), p.tally(status))))
}

func (p *Progress) tally(status Status) string {
	reached, unchecked := status.Count(Reached), 0
	total := len(status.Items) - status.Count(Exempt)
	if total == 0 {
		return "nothing is known to be " + string(p.goal)
	}
	for _, item := range status.Items {
		if item.Standing == Reached && item.Unchecked {
			unchecked++
		}
	}
	tally := fmt.Sprintf("%d of %s %s", reached-unchecked, display.Count(total, "object"), p.goal)
	if unchecked > 0 {
		tally += fmt.Sprintf(", and %d applied but Unchecked", unchecked)
	}
	return tally
}

func markOf(item Item, behind display.Span) display.Span {
	switch {
	case item.Standing <= Behind:
		return behind
	case item.Standing == Unknown:
		return display.Yellow("? ")
	case item.Standing == Exempt:
		return display.Dim("- ")
	case item.Unchecked:
		return display.Yellow("~ ")
	}
	return display.Green("✓ ")
}

func itemLine(item Item) string {
	parts := []string{item.Key.String() + "  " + item.Summary}
	for _, lack := range item.Lacks {
		parts = append(parts, lack.Cluster+": "+lack.Summary)
	}
	return strings.Join(parts, "; ")
}

func itemTree(item Item) *display.Node {
	root := display.NewNode(markOf(item, display.Red("✗ ")), display.Bold(item.Key.String()),
		display.Plain("  "+item.Summary))
	for _, lack := range item.Lacks {
		root.Add(display.Plain(lack.Cluster + "  " + lack.Summary)).Detail = lack.Cause
	}
	for _, f := range item.Findings {
		root.Add(display.FindingLabel(f)...).Detail = f.Message
	}
	root.AddDiagnosis(item.InMembers.Diagnosis())
	return root
}
