package main

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestTableShowsRatiosOnlyWhereBothSidesHaveAFigure(t *testing.T) {
	results := &table{}
	results.column(stockSide).add("Restart", seconds, 10)
	results.column(prismSide).add("Restart", seconds, 4)
	results.column(stockSide).add("Writes", count, 7)
	results.column(prismSide).add("Writes", count, 0)
	results.column(prismSide).add("Memory", mebibytes, 100)
	NewWithT(t).Expect(results.String()).To(And(
		MatchRegexp(`Restart +\| +10.00 s \| +4.00 s \| +2.50×`),
		MatchRegexp(`Writes +\| +7 \| +0 \| +- `),
		MatchRegexp(`Memory +\| +- \| +100 MiB \| +- `)))
}

func TestPercentileIsTheNearestRank(t *testing.T) {
	g := NewWithT(t)
	var samples []time.Duration
	for i := 200; i > 0; i-- {
		samples = append(samples, time.Duration(i))
	}
	g.Expect(percentile(samples, 99)).To(BeEquivalentTo(198))
	g.Expect(percentile(samples[:20], 99)).To(BeEquivalentTo(200))
	g.Expect(percentile(samples[:3], 50)).To(BeEquivalentTo(199))
}

func TestATableHasTheMedianOfItsRuns(t *testing.T) {
	results := &table{}
	for _, value := range []float64{9, 1, 2} {
		results.column(prismSide).add("Time", seconds, value)
	}
	NewWithT(t).Expect(results.String()).To(ContainSubstring(" 2.00 s "))
}
