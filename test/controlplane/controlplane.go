// Package controlplane runs a real Karmada control plane, its member clusters and Prism as local processes on
// loopback. The demo, the tests and the benchmarks share it.
package controlplane

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"slices"
	"sync"

	karmada "github.com/karmada-io/karmada/pkg/generated/clientset/versioned"
	"golang.org/x/sync/errgroup"
)

// The names of the components. Each is also the key of its extra flags, and the user that it acts as.
const (
	Etcd                  = "etcd"
	KarmadaAPIServer      = "karmada-apiserver"
	KubeControllerManager = "kube-controller-manager"
	AggregatedAPIServer   = "karmada-aggregated-apiserver"
	Webhook               = "karmada-webhook"
	Scheduler             = "karmada-scheduler"
	ControllerManager     = "karmada-controller-manager"
)

const (
	systemNamespace  = "karmada-system"
	clusterNamespace = "karmada-cluster"
	mastersGroup     = "system:masters"
	frontProxyUser   = "front-proxy-client"
)

// Options says what to start. The zero value is a control plane without clusters.
type Options struct {
	// Members is the number of Push clusters, member1 and up. Each has an API server and one Node.
	// They run pods only after StartPods.
	Members int
	// MemberControllers names the controllers of kube-controller-manager to run in each member. By default none run.
	MemberControllers []string
	// PullClusters is the number of ready Pull clusters, pull1 and up. They have no agent, so Works go no further.
	PullClusters int
	// NoFsync lets etcd skip fsync, which is faster and only unsafe if the machine crashes.
	NoFsync bool
	// Audit records the writes to the Karmada API server, for WritesSince.
	Audit bool
	// KarmadaVersion, such as v1.18.2, runs in place of the one that Prism links. It defaults to $KARMADA_VERSION.
	KarmadaVersion string
	// Flags holds extra flags by component or member name. They follow the defaults, and so replace them.
	Flags map[string][]string
}

// ControlPlane is a running Karmada. Its methods that start and stop programs are not for concurrent use.
type ControlPlane struct {
	// Root is the repository's top folder.
	Root string
	// KarmadaModule is the folder of Karmada's Go module.
	KarmadaModule string
	// Version is its minor version, such as v1.18.
	Version string
	// Dir is a temporary folder with the logs, credentials and etcd's data.
	Dir string

	// Karmada is the Karmada API server.
	Karmada *APIServer
	// Client is an administrator's client for Karmada's own kinds.
	Client karmada.Interface
	// Members are the API servers of the Push clusters, in order.
	Members []*APIServer

	options     Options
	ca          *authority
	memberToken string

	mu        sync.Mutex
	processes []*Process

	controllerManagerFlags, webhookFlags []string
	prism                                prismInstallation
}

// Start brings the control plane up, and returns when its clusters are ready. On failure it stops what it
// started and keeps the logs, unless the context was cancelled.
func Start(ctx context.Context, options Options) (*ControlPlane, error) {
	root, err := findRoot()
	if err != nil {
		return nil, err
	}
	options.KarmadaVersion = cmp.Or(options.KarmadaVersion, os.Getenv("KARMADA_VERSION"))
	c := &ControlPlane{Root: root, options: options}
	if err := c.requirePrograms("tools", Etcd, "kube-apiserver", "kubectl", KubeControllerManager,
		AggregatedAPIServer, Webhook, Scheduler, ControllerManager); err != nil {
		return nil, err
	}
	c.KarmadaModule, c.Version, err = findKarmadaModule(root, options.KarmadaVersion)
	if err != nil {
		return nil, err
	}
	if c.Dir, err = os.MkdirTemp("", "prism-"); err != nil {
		return nil, err
	}
	if err := c.start(ctx); err != nil {
		if ctx.Err() != nil {
			c.Stop(false)
			return nil, ctx.Err()
		}
		c.Stop(true)
		return nil, fmt.Errorf("start the local control plane (logs are in %s): %w", c.Dir, err)
	}
	return c, nil
}

func (c *ControlPlane) start(ctx context.Context) error {
	if err := c.writeCredentials(); err != nil {
		return err
	}
	if err := c.newEtcd().Start(ctx); err != nil {
		return err
	}
	c.Members = make([]*APIServer, c.options.Members)
	steps := []step{c.startKarmada}
	for i := range c.Members {
		steps = append(steps, func(ctx context.Context) (err error) {
			c.Members[i], err = c.startMember(ctx, fmt.Sprintf("member%d", i+1))
			return err
		})
	}
	if err := together(ctx, steps...); err != nil {
		return err
	}
	if err := c.registerClusters(ctx); err != nil {
		return err
	}
	if err := together(ctx, c.startKubeControllerManager, c.startScheduler, c.startControllerManager); err != nil {
		return err
	}
	return c.WaitForClusters(ctx)
}

// etcdURL is a socket in the private folder, so that no other user of the machine can reach etcd.
func (c *ControlPlane) etcdURL() string { return "unix://" + c.path("etcd.sock") }

func (c *ControlPlane) newEtcd() *Process {
	etcd := c.newProcess(Etcd, c.Program(Etcd), func(port int) []string {
		return []string{
			"--data-dir=" + c.path("etcd"), "--quota-backend-bytes=8000000000", "--log-level=warn",
			"--listen-client-urls=" + c.etcdURL(), "--advertise-client-urls=unix://unused:0",
			"--listen-peer-urls=http://" + address(port), "--enable-grpc-gateway=false",
			fmt.Sprintf("--unsafe-no-fsync=%t", c.options.NoFsync),
		}
	})
	etcd.ready = func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "unix", c.path("etcd.sock"))
		if err != nil {
			return err
		}
		return conn.Close()
	}
	return etcd
}

// newProcess adds a program that counts as ready once it runs, until the caller sets a better check.
func (c *ControlPlane) newProcess(name, program string, args func(port int) []string) *Process {
	process := &Process{
		Name: name, program: program, dir: c.Dir,
		args:  func(port int) []string { return slices.Concat(args(port), c.options.Flags[name]) },
		ready: func(context.Context) error { return nil },
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.processes = append(c.processes, process)
	return process
}

// Run starts any other program, whose output goes to a log and which ends with the control plane.
func (c *ControlPlane) Run(ctx context.Context, name, program string, args ...string) (*Process, error) {
	process := c.newProcess(name, program, func(int) []string { return args })
	return process, process.Start(ctx)
}

// Component returns a component or a member by its name, to stop or restart it. It is nil for an unknown name.
func (c *ControlPlane) Component(name string) *Process {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, process := range c.processes {
		if process.Name == name {
			return process
		}
	}
	return nil
}

// Stop kills every program, and removes Dir. With keepLogs, it removes only etcd's data.
func (c *ControlPlane) Stop(keepLogs bool) {
	for _, member := range c.Members {
		if member != nil {
			member.pods.stop()
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, process := range slices.Backward(c.processes) {
		process.Kill()
	}
	remove := c.Dir
	if keepLogs {
		remove = c.path("etcd")
	}
	_ = os.RemoveAll(remove) // it is in the temporary folder anyway
}

type step = func(context.Context) error

func together(ctx context.Context, steps ...step) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, run := range steps {
		group.Go(func() error { return run(ctx) })
	}
	return group.Wait()
}
