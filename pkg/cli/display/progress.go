package display

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/waiting"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/model"
)

// Progress shows a wait as it goes: on a terminal as a block that is drawn again, and elsewhere as a line per change.
type Progress struct {
	out  *Printer
	goal waiting.Goal
	// size returns that of the terminal, or zeros if there is none.
	size func() (width, height int)
	// drawn is the height of the block on the screen.
	drawn int
	// told has the last line about each item, and under the empty key, about the obstacle.
	told map[model.Key]string
}

// NewProgress returns a display that has shown nothing yet.
func NewProgress(out *Printer, goal waiting.Goal) *Progress {
	return &Progress{out: out, goal: goal, told: map[model.Key]string{}, size: func() (width, height int) {
		if file, ok := out.Out.(*os.File); ok && os.Getenv("TERM") != "dumb" {
			width, height, _ = term.GetSize(int(file.Fd())) //nolint:gosec // A descriptor is an int.
		}
		return max(width, 0), max(height, 0)
	}}
}

// Update shows how things stand.
func (p *Progress) Update(report waiting.Report, elapsed time.Duration) {
	if width, height := p.size(); width > 0 && height > 0 {
		p.draw(report, elapsed, width, height)
		return
	}
	if holdUp := holdUpOf(report); holdUp != "" {
		p.tell(model.Key{}, elapsed, holdUp)
	}
	for _, item := range report.Items {
		p.tell(item.Key, elapsed, itemLine(item))
	}
}

// holdUpOf says what keeps a wait from passing, apart from its items.
func holdUpOf(report waiting.Report) string {
	if report.Obstacle == "" && len(report.Unseen) > 0 {
		return verdict.Describe(report.Unseen[0])
	}
	return report.Obstacle
}

func (p *Progress) tell(about model.Key, elapsed time.Duration, line string) {
	if p.told[about] != line {
		p.told[about] = line
		p.out.Say(fmt.Sprintf("%5s  %s", elapsed.Round(time.Second), line))
	}
}

// draw keeps the block inside the screen, since a line that wraps or scrolls away could not be erased.
func (p *Progress) draw(report waiting.Report, elapsed time.Duration, width, height int) {
	lines := []span{bold.of(fmt.Sprintf("Waiting for %s: %s", elapsed.Round(time.Second), p.tally(report)))}
	if holdUp := holdUpOf(report); holdUp != "" {
		lines = append(lines, yellow.of(holdUp))
	}
	items := slices.Clone(report.Items)
	slices.SortStableFunc(items, func(a, b waiting.Item) int { return int(a.Standing - b.Standing) })
	for _, item := range items {
		sign := markOf(item, yellow.of("… "))
		lines = append(lines, sign.style.of(sign.text+itemLine(item)))
	}
	if room := max(height-2, 1); len(lines) > room+1 {
		lines = append(lines[:room], dim.of(fmt.Sprintf("and %d more", len(lines)-room)))
	}
	p.erase()
	for _, line := range lines {
		p.out.line(line.style.of(shorten(neutralize(line.text), width-1)))
	}
	p.drawn = len(lines)
}

func (p *Progress) erase() {
	if p.drawn > 0 {
		p.out.write(fmt.Sprintf("\x1b[%dA\x1b[J", p.drawn))
	}
	p.drawn = 0
}

// Finish replaces the progress with the outcome. Unless that is a pass, it says what is missing where.
func (p *Progress) Finish(report waiting.Report, elapsed time.Duration, timedOut bool) {
	p.erase()
	if len(p.told) > 0 {
		p.out.Say("")
	}
	answer := report.Verdict()
	for _, item := range report.Items {
		if answer == prism.VerdictPass || item.Standing < waiting.Reached {
			p.out.tree(itemTree(item))
		}
	}
	if report.Obstacle != "" {
		p.out.wrapped("", "", yellow.of(report.Obstacle))
	}
	p.out.Gaps(report.Gaps())
	outcome := red.of("Failed")
	switch {
	case answer == prism.VerdictPass:
		outcome = green.of("Done")
	case answer == prism.VerdictUnknown:
		outcome = yellow.of(couldNotTell)
	case timedOut:
		outcome = red.of("Timed out")
	}
	p.out.line(outcome, plain.of(fmt.Sprintf(" after %s: %s.", elapsed.Round(time.Second), p.tally(report))))
}

func (p *Progress) tally(report waiting.Report) string {
	reached, unchecked := report.Count(waiting.Reached), 0
	total := len(report.Items) - report.Count(waiting.Exempt)
	if total == 0 {
		return "nothing is known to be " + string(p.goal)
	}
	for _, item := range report.Items {
		if item.Standing == waiting.Reached && item.Unchecked {
			unchecked++
		}
	}
	tally := fmt.Sprintf("%d of %s %s", reached-unchecked, Count(total, "object"), p.goal)
	if unchecked > 0 {
		tally += fmt.Sprintf(", and %d applied but Unchecked", unchecked)
	}
	return tally
}

func markOf(item waiting.Item, behind span) span {
	switch {
	case item.Standing <= waiting.Behind:
		return behind
	case item.Standing == waiting.Unknown:
		return yellow.of("? ")
	case item.Standing == waiting.Exempt:
		return dim.of("- ")
	case item.Unchecked:
		return yellow.of("~ ")
	}
	return green.of("✓ ")
}

func itemLine(item waiting.Item) string {
	parts := []string{item.Key.String() + "  " + item.Summary}
	for _, lack := range item.Lacks {
		parts = append(parts, lack.Cluster+": "+lack.Summary)
	}
	return strings.Join(parts, "; ")
}

func itemTree(item waiting.Item) *node {
	root := newNode(markOf(item, red.of("✗ ")), bold.of(item.Key.String()), plain.of("  "+item.Summary))
	for _, lack := range item.Lacks {
		root.add(plain.of(lack.Cluster + "  " + lack.Summary)).detail = lack.Cause
	}
	for _, f := range item.Findings {
		root.add(findingLabel(f)...).detail = f.Message
	}
	return root
}
