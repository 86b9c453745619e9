package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	componentconfig "k8s.io/component-base/config"
	componentoptions "k8s.io/component-base/config/options"
	"k8s.io/klog/v2"

	"github.com/karmada-prism/prism/pkg/reconcile"
)

const leaseName = "karmada-prism"

// election picks the one replica that reconciles.
type election struct {
	componentconfig.LeaderElectionConfiguration
}

// leaderWork is what a replica does for one term, until its context ends.
type leaderWork func(context.Context, reconcile.Lease)

func (e *election) addFlags(flags *pflag.FlagSet) {
	e.LeaderElectionConfiguration = componentconfig.LeaderElectionConfiguration{
		LeaderElect:   true,
		LeaseDuration: metav1.Duration{Duration: 15 * time.Second},
		RenewDeadline: metav1.Duration{Duration: 10 * time.Second},
		RetryPeriod:   metav1.Duration{Duration: 2 * time.Second},
	}
	standard := pflag.NewFlagSet("", pflag.ContinueOnError)
	componentoptions.BindLeaderElectionFlags(&e.LeaderElectionConfiguration, standard)
	// The other flags would choose the Lease, but Prism's role names it.
	for _, suffix := range []string{"", "-lease-duration", "-renew-deadline", "-retry-period"} {
		flags.AddFlag(standard.Lookup("leader-elect" + suffix))
	}
}

func (e *election) validate() error {
	retry, renew := e.RetryPeriod.Duration, e.RenewDeadline.Duration
	if retry <= 0 || float64(renew) <= leaderelection.JitterFactor*float64(retry) || e.LeaseDuration.Duration <= renew {
		return errors.New("--leader-elect-lease-duration must exceed --leader-elect-renew-deadline, " +
			"which must exceed 1.2 times a positive --leader-elect-retry-period")
	}
	return nil
}

// run calls work for each term that this replica leads, until ctx ends. Losing
// the Lease is no reason to exit, because the replica still serves reads.
func (e *election) run(ctx context.Context, config *rest.Config, namespace string, work leaderWork) error {
	lead := func(ctx context.Context, held reconcile.Lease) {
		klog.InfoS("Started leading")
		leader.Set(1)
		work(ctx, held)
		leader.Set(0)
		klog.InfoS("Stopped leading")
	}
	if !e.LeaderElect {
		lead(ctx, reconcile.NoElection)
		return nil
	}
	host, err := os.Hostname()
	if err != nil {
		return fmt.Errorf("naming this replica: %w", err)
	}
	identity := resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())}
	config = rest.CopyConfig(config)
	config.QPS = -1 // The retry period is its rate, and a low --kube-api-qps must not cost the Lease.
	lock, err := resourcelock.NewFromKubeconfig(
		resourcelock.LeasesResourceLock, namespace, leaseName, identity, config, e.RenewDeadline.Duration)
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
func (e *election) term(ctx context.Context, lock resourcelock.Interface, lead leaderWork) error {
	leading, stop := context.WithCancel(ctx)
	defer stop()
	held := newLease(lock, e.LeaseDuration.Duration, e.RenewDeadline.Duration, stop)
	won, ended := make(chan struct{}), make(chan struct{})
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: held, Name: leaseName, ReleaseOnCancel: true,
		LeaseDuration: e.LeaseDuration.Duration, RenewDeadline: e.RenewDeadline.Duration, RetryPeriod: e.RetryPeriod.Duration,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(context.Context) { close(won) },
			OnStoppedLeading: stop,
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
	case <-leading.Done():
	case <-won:
		lead(leading, held.check)
	}
	resign()
	<-ended
	return nil
}
