package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/klog/v2"
)

const leaseName = "karmada-prism"

// election picks the one replica that reconciles.
type election struct {
	enabled                                   bool
	leaseDuration, renewDeadline, retryPeriod time.Duration
}

func (e *election) addFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&e.enabled, "leader-elect", true, "Reconcile only while holding the Lease. Turn it off only for a single replica.")
	flags.DurationVar(&e.leaseDuration, "leader-elect-lease-duration", 15*time.Second, "How long other replicas wait for a leader that has stopped renewing.")
	flags.DurationVar(&e.renewDeadline, "leader-elect-renew-deadline", 10*time.Second, "How long a leader tries to renew before it stops reconciling.")
	flags.DurationVar(&e.retryPeriod, "leader-elect-retry-period", 2*time.Second, "The time between attempts to take or renew the Lease.")
}

func (e *election) validate() error {
	if e.retryPeriod <= 0 || float64(e.renewDeadline) <= leaderelection.JitterFactor*float64(e.retryPeriod) || e.leaseDuration <= e.renewDeadline {
		return errors.New("--leader-elect-lease-duration must exceed --leader-elect-renew-deadline, which must exceed 1.2 times a positive --leader-elect-retry-period")
	}
	return nil
}

// run calls work for each term that this replica leads, until ctx ends. Losing
// the Lease is no reason to exit, because the replica still serves reads.
func (e *election) run(ctx context.Context, config *rest.Config, namespace string, work func(context.Context)) error {
	lead := func(ctx context.Context) {
		klog.InfoS("Started leading")
		leader.Set(1)
		work(ctx)
		leader.Set(0)
		klog.InfoS("Stopped leading")
	}
	if !e.enabled {
		lead(ctx)
		return nil
	}
	host, err := os.Hostname()
	if err != nil {
		return fmt.Errorf("naming this replica: %w", err)
	}
	identity := resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())}
	lock, err := resourcelock.NewFromKubeconfig(resourcelock.LeasesResourceLock, namespace, leaseName, identity, config, e.renewDeadline)
	if err != nil {
		return fmt.Errorf("creating the Lease client: %w", err)
	}
	for ctx.Err() == nil {
		if err := e.term(ctx, lock, lead); err != nil {
			return err
		}
	}
	return nil
}

// term waits for the Lease and leads. At shutdown the election outlives ctx, so
// that the Lease is handed over only after the last write.
func (e *election) term(ctx context.Context, lock resourcelock.Interface, lead func(context.Context)) error {
	won, ended := make(chan context.Context, 1), make(chan struct{})
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: lock, Name: leaseName, ReleaseOnCancel: true,
		LeaseDuration: e.leaseDuration, RenewDeadline: e.renewDeadline, RetryPeriod: e.retryPeriod,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(held context.Context) { won <- held },
			OnStoppedLeading: func() {},
		},
	})
	if err != nil {
		return err
	}
	standing, resign := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer close(ended)
		elector.Run(standing)
	}()
	select {
	case <-ctx.Done():
	case held := <-won:
		leading, stop := context.WithCancel(ctx)
		context.AfterFunc(held, stop)
		lead(leading)
		stop()
	}
	resign()
	<-ended
	return nil
}
