package controlplane

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	loopback     = "127.0.0.1"
	pollInterval = 100 * time.Millisecond
	waitTimeout  = 5 * time.Minute
	portAttempts = 5
	logTailLines = 20
)

var errPortTaken = errors.New("its port is taken")

// Process is one program of the control plane. It can be stopped and started again, and keeps its port.
type Process struct {
	// Name is unique in the control plane, and names the log file.
	Name string

	program string
	dir     string
	args    func(port int) []string
	ready   func(ctx context.Context) error

	mu       sync.Mutex
	port     int
	pinned   bool // others know the port, so a restart must keep it
	current  *os.Process
	exited   chan struct{}
	logStart int
}

// Start runs the program, unless it is running, and waits until it is ready.
func (p *Process) Start(ctx context.Context) error {
	return p.startUntil(ctx, p.ready)
}

func (p *Process) startUntil(ctx context.Context, ready func(context.Context) error) error {
	for attempt := 1; ; attempt++ {
		if err := p.spawn(); err != nil {
			return fmt.Errorf("start %s: %w", p.Name, err)
		}
		err := p.await(ctx, ready)
		p.mu.Lock()
		retry := errors.Is(err, errPortTaken) && !p.pinned && attempt < portAttempts
		if retry {
			p.port = 0
		}
		p.pinned = p.pinned || err == nil
		p.mu.Unlock()
		if !retry {
			return err
		}
	}
}

func (p *Process) spawn() error {
	if p.Running() {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.port == 0 {
		port, err := freePort()
		if err != nil {
			return err
		}
		p.port = port
	}
	log, err := os.OpenFile(p.LogPath(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	info, err := log.Stat()
	if err != nil {
		return err
	}
	p.logStart = int(info.Size())

	cmd := exec.Command(p.program, p.args(p.port)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.dir, log, log
	cmd.SysProcAttr = tiedToParent()
	started, exited := make(chan error), make(chan struct{})
	go func() {
		// Linux sends the parent-death signal when the starting thread ends, so that thread must outlive the child.
		runtime.LockOSThread()
		defer close(exited)
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // the log says why it ended
		}
	}()
	if err := <-started; err != nil {
		return err
	}
	p.current, p.exited = cmd.Process, exited
	return nil
}

// await polls the check until it passes, and gives up at once if the process ends.
func (p *Process) await(ctx context.Context, check func(context.Context) error) error {
	var ended bool
	err := poll(ctx, p.Name, func(ctx context.Context) error {
		if ended = !p.Running(); ended {
			return nil
		}
		return check(ctx)
	})
	if err == nil && !ended {
		return nil
	}
	log := p.Log()
	switch {
	case ended && strings.Contains(log, "address already in use"):
		err = fmt.Errorf("%s ended: %w", p.Name, errPortTaken)
	case ended:
		err = fmt.Errorf("%s ended", p.Name)
	}
	lines := strings.Split(strings.TrimSpace(log), "\n")
	return fmt.Errorf("%w; the end of %s:\n%s", err, p.LogPath(), strings.Join(lines[max(0, len(lines)-logTailLines):], "\n"))
}

// Kill ends the program at once, as a crash would, and waits until it is gone.
func (p *Process) Kill() { <-p.Signal(syscall.SIGKILL) }

// Stop asks the program to end, and waits. If the context ends first, it kills the program and says so.
func (p *Process) Stop(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	select {
	case <-p.Signal(syscall.SIGTERM):
		return nil
	case <-ctx.Done():
		p.Kill()
		return fmt.Errorf("%s did not end on SIGTERM: %w", p.Name, ctx.Err())
	}
}

// Restart kills the program and starts it again.
func (p *Process) Restart(ctx context.Context) error {
	p.Kill()
	return p.Start(ctx)
}

// Signal sends a signal, such as SIGSTOP to freeze the program. The channel closes when the program has ended.
func (p *Process) Signal(signal os.Signal) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == nil {
		never := make(chan struct{})
		close(never)
		return never
	}
	_ = p.current.Signal(signal) // fails only if it has ended already
	return p.exited
}

// Running reports whether the program has been started and has not ended.
func (p *Process) Running() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case <-p.exited:
		return false
	default:
		return p.current != nil
	}
}

// PID is the process ID of the latest run, or zero before the first.
func (p *Process) PID() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == nil {
		return 0
	}
	return p.current.Pid
}

// Port is the loopback port that the program serves on.
func (p *Process) Port() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.port
}

func (p *Process) address() string { return address(p.Port()) }

// LogPath is the file that holds the output of all runs.
func (p *Process) LogPath() string { return filepath.Join(p.dir, p.Name+".log") }

// Log is the output of the latest run.
func (p *Process) Log() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	data, err := os.ReadFile(p.LogPath())
	if err != nil {
		return err.Error()
	}
	return string(data[min(p.logStart, len(data)):])
}

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

// freePort picks below the ephemeral range, so that no outgoing connection takes the port of a stopped program.
func freePort() (int, error) {
	const first, count = 15000, 17000
	var err error
	for range 100 {
		port := first + rand.IntN(count)
		var listener net.Listener
		if listener, err = net.Listen("tcp", address(port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, fmt.Errorf("find a free port: %w", err)
}

// poll repeats the check until it passes, for waitTimeout unless the context has a deadline of its own. On
// timeout, it reports the check's last complaint.
func poll(ctx context.Context, what string, check func(context.Context) error) error {
	if _, limited := ctx.Deadline(); !limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, waitTimeout)
		defer cancel()
	}
	for delay := pollInterval; ; delay = min(delay+delay/10, 5*pollInterval) {
		attempt, cancel := context.WithTimeout(ctx, 30*time.Second)
		err := check(attempt)
		cancel()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for %s: %w: %w", what, ctx.Err(), err)
		case <-time.After(delay):
		}
	}
}
