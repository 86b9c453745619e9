package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/karmada-prism/prism/test/controlplane"
)

// quietPeriod is how long nobody must write for a row's writes and CPU to count as complete.
const quietPeriod = 2 * time.Second

// run is the measuring of one side.
type run struct {
	plane      *controlplane.ControlPlane
	load       load
	side       *side
	works      *workWatcher
	results    column
	profileDir string
	peakMemory float64
	// hushed keeps the members from reporting. No side is ever idle while they do.
	hushed atomic.Bool
	// reports counts the members' writes.
	reports atomic.Int64
}

func (r *run) take(ctx context.Context, row row, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err := resetPeakMemory(r.side.process); err != nil {
		return err
	}
	stopProfile, err := r.profileCPU(ctx, row.name)
	if err != nil {
		return err
	}
	if err := errors.Join(row.measure(r, ctx), stopProfile()); err != nil {
		return err
	}
	if row.name == bareRow {
		return nil
	}
	used, err := usageOf(r.side.process)
	if row.name != secretsRow {
		r.peakMemory = max(r.peakMemory, used.peakMiB)
	}
	r.results.add("Peak memory in the row "+row.name, mebibytes, used.peakMiB)
	return err
}

func (r *run) finish(ctx context.Context) error {
	const together = "Peak memory, with the starved controller manager's added"
	r.results.add("Peak memory", mebibytes, r.peakMemory)
	if r.side.prism == nil {
		r.results.add(together, mebibytes, r.peakMemory)
		return nil
	}
	starved, err := usageOf(r.plane.Component(controlplane.ControllerManager))
	if err != nil {
		return err
	}
	r.results.add("The starved controller manager, all rows: peak memory", mebibytes, starved.peakMiB)
	r.results.add("The starved controller manager, all rows: CPU", seconds, starved.cpuSeconds)
	r.results.add(together, mebibytes, r.peakMemory+starved.peakMiB)
	return r.profileHeap(ctx)
}

// phase times work, which returns when it was done. CPU and writes count on until the control plane is quiet.
func (r *run) phase(ctx context.Context, title string, work func() (time.Time, error)) error {
	before := usage{reports: float64(r.reports.Load())}
	mark, err := r.plane.Mark()
	if err == nil && r.side.process.Running() {
		before, err = r.usage(ctx)
	}
	if err != nil {
		return err
	}
	began := time.Now()
	ended, err := work()
	if err != nil {
		return err
	}
	if err := r.settle(ctx); err != nil {
		return err
	}
	after, err := r.usage(ctx)
	if err != nil {
		return err
	}
	writes, err := r.writesSince(mark)
	if err != nil {
		return err
	}
	r.results.add(title, seconds, ended.Sub(began).Seconds())
	r.results.add(title+": CPU", seconds, after.cpuSeconds-before.cpuSeconds)
	r.countEvents(title, before, after)
	r.countWrites(title, writes)
	return nil
}

func (r *run) countEvents(title string, before, after usage) {
	r.results.add(title+": evaluations", count, after.evaluations-before.evaluations)
	if r.load.reports {
		r.results.add(title+": members' reports", count, after.reports-before.reports)
	}
}

func (r *run) countWrites(title string, writes []controlplane.Write) {
	own := func(w controlplane.Write) bool { return w.User == r.side.user }
	for _, class := range []struct {
		name string
		has  func(controlplane.Write) bool
	}{
		{"all writes", func(controlplane.Write) bool { return true }},
		{"own writes", own},
		{"own writes of Works", func(w controlplane.Write) bool { return own(w) && w.Resource == "works" }},
		{"own writes of Events", func(w controlplane.Write) bool { return own(w) && w.Resource == "events" }},
		{"own writes of the history", controlplane.Write.OfHistory},
		{"own writes that conflicted", func(w controlplane.Write) bool { return own(w) && w.Code == http.StatusConflict }},
		{"the scheduler's writes", func(w controlplane.Write) bool { return w.User == controlplane.Scheduler }},
		{"others' writes", func(w controlplane.Write) bool { return !own(w) && w.User != controlplane.Scheduler }},
	} {
		n := 0
		for _, write := range writes {
			if class.has(write) {
				n++
			}
		}
		r.results.add(title+": "+class.name, count, float64(n))
	}
}

// writesSince leaves out Lease renewals, which go on for ever, and the benchmark's own writes.
func (r *run) writesSince(mark controlplane.Mark) ([]controlplane.Write, error) {
	writes, err := r.plane.WritesSince(mark)
	return slices.DeleteFunc(writes, func(w controlplane.Write) bool {
		return w.Resource == "leases" || w.User == controlplane.AdminUser
	}), err
}

// settle waits until the side has nothing to do, its history is stored, nobody writes, and users can reach it.
func (r *run) settle(ctx context.Context) error {
	r.hushed.Store(true)
	defer r.hushed.Store(false)
	for {
		if _, err := r.side.checked(ctx); err != nil {
			return err
		}
		// Recording outlasts the quiet period while an object is unsettled, and its CPU belongs to the row.
		if prism := r.side.prism; prism != nil {
			if err := until(ctx, prism.Process, 250*time.Millisecond, func() error { return prism.HistoryStored(ctx) }); err != nil {
				return err
			}
		}
		mark, err := r.plane.Mark()
		if err != nil {
			return err
		}
		time.Sleep(quietPeriod)
		writes, err := r.writesSince(mark)
		if err != nil {
			return err
		}
		if len(writes) == 0 {
			return r.side.serving(ctx)
		}
	}
}

// until repeats the check until it passes, as long as the process lives.
func until(ctx context.Context, process *controlplane.Process, interval time.Duration, check func() error) error {
	for {
		err := check()
		if err == nil {
			return nil
		}
		if !process.Running() {
			return fmt.Errorf("%s ended: %w", process.Name, err)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", ctx.Err(), err)
		case <-time.After(interval):
		}
	}
}

func atLeast(want, got int, what string) error {
	if got < want {
		return fmt.Errorf("got %d of %d %s", got, want, what)
	}
	return nil
}
