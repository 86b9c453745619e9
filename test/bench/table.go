package main

import (
	"fmt"
	"log"
	"slices"
	"strings"
)

// unit is the format of a figure.
type unit string

const (
	seconds      unit = "%.2f s"
	milliseconds unit = "%.1f ms"
	mebibytes    unit = "%.0f MiB"
	shareOfCore  unit = "%.1f%%"
	count        unit = "%.0f"
)

type measure struct {
	title string
	unit  unit
	// bySide holds each run's figure.
	bySide map[string][]float64
}

// table holds the measures in the order in which they were first taken.
type table struct{ measures []*measure }

func (t *table) find(title string) *measure {
	for _, m := range t.measures {
		if m.title == title {
			return m
		}
	}
	m := &measure{title: title, bySide: map[string][]float64{}}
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
	m.unit, m.bySide[c.side] = unit, append(m.bySide[c.side], value)
	log.Printf("%s:   %s: "+string(unit), c.side, title, value)
}

// value returns the latest figure, or 0 if there is none.
func (c column) value(title string) float64 {
	values := append([]float64{0}, c.table.find(title).bySide[c.side]...)
	return values[len(values)-1]
}

// median is that of a side's runs, or 0 if there are none.
func (m *measure) median(side string) float64 {
	values := slices.Sorted(slices.Values(m.bySide[side]))
	if len(values) == 0 {
		return 0
	}
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func (m *measure) cell(side string) string {
	if len(m.bySide[side]) == 0 {
		return "-"
	}
	return fmt.Sprintf(string(m.unit), m.median(side))
}

func (m *measure) ratio() string {
	stock, prism := m.median(stockSide), m.median(prismSide)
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
