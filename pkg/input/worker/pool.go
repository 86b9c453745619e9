package worker

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"
)

// responseTimeout covers a worker's start on a busy machine, and one that is frozen with its watchdog.
const responseTimeout = 30 * time.Second

// ErrCrashed is the error of a call whose worker ended for another reason than a limit.
var ErrCrashed = errors.New("its worker process crashed")

// Pool starts workers as calls need them, and keeps them until this process ends.
type Pool struct {
	job   Job
	slots chan struct{}
	mu    sync.Mutex
	idle  []*process
}

// NewPool returns a pool of at most size workers.
func (j Job) NewPool(size int) *Pool { return &Pool{job: j, slots: make(chan struct{}, size)} }

// Call waits for a worker and returns its response. If ctx ends first, the worker is killed.
func (p *Pool) Call(ctx context.Context, request []byte) ([]byte, error) {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for ctx.Err() == nil {
		w, err := p.take()
		if err != nil {
			return nil, fmt.Errorf("starting a worker process: %w", err)
		}
		response, err := w.call(ctx, request)
		if err == nil {
			p.put(w)
			return response, nil
		}
		// A worker that was used before may have ended while it was idle.
		if !w.used || !errors.Is(err, ErrCrashed) {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

func (p *Pool) take() (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.idle) - 1
	if last < 0 {
		return start(p.job)
	}
	w := p.idle[last]
	p.idle = p.idle[:last]
	return w, nil
}

func (p *Pool) put(w *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.used = true
	p.idle = append(p.idle, w)
}

// process is the parent's end of one worker.
type process struct {
	job       Job
	command   *exec.Cmd
	requests  *gob.Encoder
	responses *gob.Decoder
	used      bool
}

func start(job Job) (*process, error) {
	program, err := executable()
	if err != nil {
		return nil, err
	}
	command := exec.Command(program)
	command.Args = []string{os.Args[0], "worker"} // This is only for the list of processes.
	command.Env = append(os.Environ(), environmentKey+"="+job.Name)
	var input io.Writer
	var output io.Reader
	if input, err = command.StdinPipe(); err != nil {
		return nil, err
	}
	if output, err = command.StdoutPipe(); err != nil {
		return nil, err
	}
	return &process{job: job, command: command, requests: gob.NewEncoder(input), responses: gob.NewDecoder(output)}, command.Start()
}

func executable() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil // It still works after an upgrade has replaced the file.
	}
	return os.Executable()
}

// call leaves the worker running only if it returns no error.
func (w *process) call(ctx context.Context, request []byte) (response []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, w.job.Time+responseTimeout)
	defer cancel()
	kill := func() { _ = w.command.Process.Kill() } // It fails only if the worker has ended.
	spare := context.AfterFunc(ctx, kill)
	err = w.requests.Encode(request)
	if err == nil {
		err = w.responses.Decode(&response)
	}
	spared := spare()
	if spared && err == nil {
		return response, nil
	}
	kill()
	_ = w.command.Wait() // The state below says how it ended.
	switch state := w.command.ProcessState; {
	case !spared:
		return nil, ctx.Err()
	case state.ExitCode() == exitTime:
		return nil, fmt.Errorf("%w %s", ErrTime, w.job.Time)
	case state.ExitCode() == exitMemory:
		return nil, fmt.Errorf("%w %d MiB of memory", ErrMemory, w.job.Memory>>20)
	default:
		return nil, fmt.Errorf("%w (%s)", ErrCrashed, state)
	}
}
