// Package worker runs a function in child processes of this same program, with
// limits on time and memory. Go can limit neither within one process, and a
// goroutine cannot be stopped from outside.
package worker

import (
	"encoding/gob"
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Job is one kind of call, and the limits of each.
type Job struct {
	Name string
	Time time.Duration
	// Memory is in bytes.
	Memory uint64
}

// Errors of a call that reached a limit, each wrapped with the limit.
var (
	ErrTime   = errors.New("it ran for more than")
	ErrMemory = errors.New("it used more than")
)

// Exit codes of a worker. Go's runtime uses 2.
const (
	exitTime   = 3
	exitMemory = 4
)

const (
	// environmentKey names the job of a process that is a worker.
	environmentKey = "KARMADA_PRISM_WORKER"
	checkInterval  = 2 * time.Millisecond
)

// ServeIfWorker returns at once in an ordinary process. In a worker it answers
// calls until the parent ends, and exits. Call it from an init function, so that
// every program and test that can start a worker can also be one.
func (j Job) ServeIfWorker(handle func(request []byte) []byte) {
	if os.Getenv(environmentKey) != j.Name {
		return
	}
	requests, responses := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	// What the handler prints must not mix with the responses. The parent discards standard error.
	os.Stdout = os.Stderr
	// A long copy and the collector that waits for it each hold a thread, and the watchdog needs another.
	runtime.GOMAXPROCS(4)
	debug.SetGCPercent(100)
	debug.SetMemoryLimit(int64(j.Memory * 3 / 4))
	// kept is how much a worker may hold on to between calls.
	kept := j.Memory / 4
	memory := newMemoryGauge()
	for {
		var request []byte
		if requests.Decode(&request) != nil {
			os.Exit(0)
		}
		stop := j.startWatchdog(memory)
		response := handle(request)
		stop()
		if responses.Encode(response) != nil {
			os.Exit(0)
		}
		if memory.read() > kept {
			debug.FreeOSMemory()
		}
		// What one call left behind must not count against the next. The pool starts another worker.
		if memory.read() > kept {
			os.Exit(0)
		}
	}
}

// startWatchdog ends the process if it reaches a limit before stop is called. Go
// counts an allocation before filling it, so even one huge string is caught early.
func (j Job) startWatchdog(memory memoryGauge) (stop func()) {
	deadline, check, done := time.After(j.Time), time.Tick(checkInterval), make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-deadline:
				os.Exit(exitTime)
			case <-check:
				if memory.read() > j.Memory {
					os.Exit(exitMemory)
				}
			}
		}
	}()
	return func() { done <- struct{}{} }
}

// memoryGauge reads without allocating, because near the limit an allocation waits for the collector.
type memoryGauge []metrics.Sample

func newMemoryGauge() memoryGauge {
	gauge := memoryGauge{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	gauge.read() // The first read allocates.
	return gauge
}

func (g memoryGauge) read() uint64 {
	metrics.Read(g)
	return g[0].Value.Uint64() - g[1].Value.Uint64()
}
