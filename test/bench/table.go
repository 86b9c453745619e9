package main

import (
	"fmt"
	"log"
	"strings"
)

// unit is the format of a figure.
type unit string

const (
	seconds      unit = "%.2f s"
	milliseconds unit = "%.1f ms"
	mebibytes    unit = "%.0f MiB"
	count        unit = "%.0f"
)

type measure struct {
	title  string
	unit   unit
	bySide map[string]float64
}

// table holds the measures in the order in which they were first taken.
type table struct{ measures []*measure }

func (t *table) find(title string) *measure {
	for _, m := range t.measures {
		if m.title == title {
			return m
		}
	}
	m := &measure{title: title, bySide: map[string]float64{}}
	t.measures = append(t.measures, m)
	return m
}

// column is one side's part of the table.
type column struct {
	table *table
	side  string
}

func (t *table) column(side string) column { return column{t, side} }

func (c column) add(title string, unit unit, value float64) {
	m := c.table.find(title)
	m.unit, m.bySide[c.side] = unit, value
	log.Printf("%s:   %s: %s", c.side, title, m.cell(c.side))
}

func (c column) value(title string) float64 { return c.table.find(title).bySide[c.side] }

func (m *measure) cell(side string) string {
	value, taken := m.bySide[side]
	if !taken {
		return "-"
	}
	return fmt.Sprintf(string(m.unit), value)
}

func (m *measure) ratio() string {
	stock, prism := m.bySide[stockSide], m.bySide[prismSide]
	if stock == 0 || prism == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2f×", stock/prism)
}

// String is a Markdown table that also reads well in a terminal.
func (t *table) String() string {
	width := len("Measure")
	for _, m := range t.measures {
		width = max(width, len(m.title))
	}
	var out strings.Builder
	line := func(title, stock, prism, ratio string) {
		fmt.Fprintf(&out, "| %-*s | %12s | %12s | %13s |\n", width, title, stock, prism, ratio)
	}
	line("Measure", "Stock", "Prism", "Stock / Prism")
	line("---", "---:", "---:", "---:")
	for _, m := range t.measures {
		line(m.title, m.cell(stockSide), m.cell(prismSide), m.ratio())
	}
	return out.String()
}
