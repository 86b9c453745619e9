package display

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/karmada-prism/prism/pkg/plugin/waiting"
	"github.com/karmada-prism/prism/pkg/state"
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
	told map[state.Key]string
}

// NewProgress returns a display that has shown nothing yet.
func NewProgress(out *Printer, goal waiting.Goal) *Progress {
	return &Progress{out: out, goal: goal, told: map[state.Key]string{}, size: func() (width, height int) {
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
	if report.Obstacle != "" {
		p.tell(state.Key{}, elapsed, report.Obstacle)
	}
	for _, item := range report.Items {
		p.tell(item.Key, elapsed, itemLine(item))
	}
}

func (p *Progress) tell(about state.Key, elapsed time.Duration, line string) {
	if p.told[about] != line {
		p.told[about] = line
		p.out.Say(fmt.Sprintf("%5s  %s", elapsed.Round(time.Second), line))
	}
}

// draw keeps the block inside the screen, since a line that wraps or scrolls away could not be erased.
func (p *Progress) draw(report waiting.Report, elapsed time.Duration, width, height int) {
	lines := []span{bold.of(fmt.Sprintf("Waiting for %s: %s", elapsed.Round(time.Second), p.tally(report)))}
	if report.Obstacle != "" {
		lines = append(lines, yellow.of(report.Obstacle))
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

// Finish replaces the progress with the outcome. After a timeout, it says what is missing where.
func (p *Progress) Finish(report waiting.Report, elapsed time.Duration) {
	p.erase()
	if len(p.told) > 0 {
		p.out.Say("")
	}
	notes := slices.Clone(report.Assumptions)
	for _, item := range report.Items {
		if report.Passes() || item.Standing == waiting.Behind {
			p.out.tree(itemTree(item))
		}
		if item.Caveat != "" && !slices.Contains(notes, item.Caveat) {
			notes = append(notes, item.Caveat)
		}
	}
	if report.Obstacle != "" {
		p.out.wrapped("", "", yellow.of(report.Obstacle))
	}
	elapsed = elapsed.Round(time.Second)
	if !report.Passes() {
		p.out.line(red.of("Timed out"), plain.of(fmt.Sprintf(" after %s: %s.", elapsed, p.tally(report))))
		return
	}
	for _, note := range notes {
		p.out.wrapped("", "", yellow.of("Note: "), plain.of(note))
	}
	p.out.line(green.of("Done"), plain.of(fmt.Sprintf(" after %s: %s.", elapsed, p.tally(report))))
}

func (p *Progress) tally(report waiting.Report) string {
	reached, unchecked := report.Count(waiting.Reached), 0
	total := reached + report.Count(waiting.Behind)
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
	case item.Standing == waiting.Behind:
		return behind
	case item.Standing == waiting.Exempt:
		return dim.of("- ")
	case item.Unchecked:
		return yellow.of("~ ")
	}
	return green.of("✓ ")
}

func itemLine(item waiting.Item) string {
	parts := []string{item.Key.String() + "  " + item.Summary}
	for _, gap := range item.Gaps {
		parts = append(parts, gap.Cluster+": "+gap.Summary)
	}
	return strings.Join(parts, "; ")
}

func itemTree(item waiting.Item) *node {
	root := newNode(markOf(item, red.of("✗ ")), bold.of(item.Key.String()), plain.of("  "+item.Summary))
	for _, gap := range item.Gaps {
		root.add(plain.of(gap.Cluster + "  " + gap.Summary)).detail = gap.Cause
	}
	for _, f := range item.Findings {
		root.add(findingLabel(f)...).detail = f.Message
	}
	return root
}
