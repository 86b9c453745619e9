// Package election picks the one replica that writes, by a Lease, and tells it how long it may.
package election

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	componentconfig "k8s.io/component-base/config"
	componentoptions "k8s.io/component-base/config/options"
	"k8s.io/component-base/metrics"
	"k8s.io/component-base/metrics/legacyregistry"
	"k8s.io/klog/v2"

	"github.com/karmada-prism/prism/pkg/reconcile/writer"
)

const leaseName = "karmada-prism"

var leader = metrics.NewGauge(&metrics.GaugeOpts{
	Name: "karmada_prism_leader", Help: "1 on the replica that reconciles.",
})

func init() { legacyregistry.MustRegister(leader) }

// Election is set up by its flags.
type Election struct {
	componentconfig.LeaderElectionConfiguration
}

// Work is what a replica does for one term, until its context ends.
type Work func(context.Context, writer.Lease)

// AddFlags registers the flags and sets e to their defaults.
func (e *Election) AddFlags(flags *pflag.FlagSet) {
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

// Validate reports durations that do not fit together.
func (e *Election) Validate() error {
	retry, renew := e.RetryPeriod.Duration, e.RenewDeadline.Duration
	if retry <= 0 || float64(renew) <= leaderelection.JitterFactor*float64(retry) || e.LeaseDuration.Duration <= renew {
		return errors.New("--leader-elect-lease-duration must exceed --leader-elect-renew-deadline, " +
			"which must exceed 1.2 times a positive --leader-elect-retry-period")
	}
	return nil
}

// Run does all the work, side by side, in each term that this replica leads, until ctx ends.
// Losing the Lease is no reason to exit, because the replica still serves reads.
func (e *Election) Run(ctx context.Context, config *rest.Config, namespace string, work ...Work) error {
	lead := func(ctx context.Context, check writer.Lease) {
		klog.InfoS("Started leading")
		leader.Set(1)
		var working sync.WaitGroup
		for _, do := range work {
			working.Go(func() { do(ctx, check) })
		}
		working.Wait()
		leader.Set(0)
		klog.InfoS("Stopped leading")
	}
	if !e.LeaderElect {
		lead(ctx, writer.NoElection)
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
func (e *Election) term(ctx context.Context, lock resourcelock.Interface, lead Work) error {
	leading, stop := context.WithCancel(ctx)
	defer stop()
	own := newLease(lock, e.LeaseDuration.Duration, e.RenewDeadline.Duration, stop)
	won, ended := make(chan struct{}), make(chan struct{})
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: own, Name: leaseName, ReleaseOnCancel: true,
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
		lead(leading, own.check)
	}
	resign()
	<-ended
	return nil
}
