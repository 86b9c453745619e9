package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/prometheus/procfs"

	"github.com/karmada-prism/prism/test/controlplane"
)

type usage struct {
	cpuSeconds, peakMiB float64
	// evaluations counts the runs of Prism's stages, or of Karmada's binding controller. A status calls for neither.
	evaluations, reports float64
}

func (r *run) usage(ctx context.Context) (usage, error) {
	used, err := usageOf(r.side.process)
	used.reports = float64(r.reports.Load())
	if err == nil {
		used.evaluations, err = r.side.evaluations(ctx)
	}
	return used, err
}

func usageOf(process *controlplane.Process) (usage, error) { return usageOfPID(process.PID()) }

func usageOfPID(pid int) (usage, error) {
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return usage{}, fmt.Errorf("read the usage of process %d from /proc: %w", pid, err)
	}
	stat, statErr := proc.Stat()
	status, statusErr := proc.NewStatus()
	return usage{cpuSeconds: stat.CPUTime(), peakMiB: float64(status.VmHWM) / (1 << 20)}, errors.Join(statErr, statusErr)
}

// resetPeakMemory makes the kernel count a running process's peak from now.
func resetPeakMemory(process *controlplane.Process) error {
	if !process.Running() {
		return nil
	}
	return os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", process.PID()), []byte("5"), 0)
}
