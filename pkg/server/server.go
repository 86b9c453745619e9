package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/endpoints/discovery/aggregated"
	openapinamer "k8s.io/apiserver/pkg/endpoints/openapi"
	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/healthz"
	"k8s.io/apiserver/pkg/util/compatibility"
	"k8s.io/client-go/dynamic"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	clientrest "k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/karmada-prism/prism/generated/openapi"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/reconcile"
	"github.com/karmada-prism/prism/pkg/server/certs"
	"github.com/karmada-prism/prism/pkg/server/election"
	"github.com/karmada-prism/prism/pkg/server/events"
	"github.com/karmada-prism/prism/pkg/server/rest"
	"github.com/karmada-prism/prism/pkg/version"
)

// run serves until ctx ends and the last request is answered.
func run(ctx context.Context, o *options) error {
	karmada, err := clientcmd.BuildConfigFromKubeconfigGetter("", (&clientcmd.ClientConfigLoadingRules{ExplicitPath: o.kubeconfig}).Load)
	if err != nil {
		return fmt.Errorf("reading --kubeconfig: %w", err)
	}
	karmada.QPS, karmada.Burst, karmada.UserAgent = o.qps, o.burst, "karmada-prism/"+version.Get()
	scheme, err := rest.NewScheme()
	if err != nil {
		return err
	}
	config := o.serverConfig(scheme)
	keeper, err := o.secure(ctx, config, karmada)
	if err != nil {
		return err
	}

	b, err := newBackend(ctx, karmada, o, config.Authorization.Authorizer)
	if err != nil {
		return err
	}
	served := rest.New(b, o.watchHistory)
	b.historian = newHistorian(b, served)
	b.publishSettings = served.SetSettings
	served.MayReadAll, served.LacksNamespace = b.mayReadAll, b.lacksNamespace
	b.Subscribe(func(c memo.Change) {
		if c.OldMatch != nil || c.NewMatch != nil {
			served.SetMatch(c.Key, c.NewMatch)
		} else {
			served.SetResult(c.Key, c.New)
		}
	})
	b.SubscribeClusters(func(c memo.ClusterChange) { served.SetCluster(c.Name, c.New) })
	addHandlers(config, b)
	exportMetrics(b)
	exportHealthMetrics(b.Views)
	reconciler, err := reconcile.New(karmada, b.Views, o.reconcile)
	if err != nil {
		return err
	}
	b.brakeRoom, reconciler.OnWrite = reconciler.BrakeRoom, b.historian.Wrote
	asLeader := []election.Work{reconciler.Run, b.historian.lead}
	if o.reconcile.Emits(reconcile.EventsFindings) {
		announcer, err := events.New(karmada, b.Views, o.reconcile.SettleTime)
		if err != nil {
			return err
		}
		asLeader = append(asLeader, announcer.Run)
	}

	// Only the first sync gates readiness: an unavailable APIService blocks the
	// deletion of every namespace, which is worse than an old answer.
	config.AddReadyzChecks(healthz.NamedCheck("first-sync", func(*http.Request) error {
		if !b.Ready() {
			return errors.New("still reading the control plane")
		}
		return nil
	}))
	server, err := config.Complete(nil).New("karmada-prism", genericapiserver.NewEmptyDelegate())
	if err != nil {
		return err
	}
	if err := server.InstallAPIGroup(served.APIGroup(scheme)); err != nil {
		return err
	}

	// What feeds the answers outlives ctx: requests are served while they drain.
	feeding, stopFeeding := context.WithCancel(context.WithoutCancel(ctx))
	defer stopFeeding()
	go b.run(feeding)
	if keeper != nil {
		go keeper.Run(feeding)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return server.PrepareRun().RunWithContext(ctx) })
	group.Go(func() error {
		select {
		case <-ctx.Done():
			return nil
		case <-b.ready:
			return o.election.Run(ctx, karmada, o.systemNamespace, asLeader...)
		}
	})
	return group.Wait()
}

func (o *options) serverConfig(scheme *runtime.Scheme) *genericapiserver.Config {
	config := genericapiserver.NewConfig(serializer.NewCodecFactory(scheme))
	config.EffectiveVersion = compatibility.DefaultBuildEffectiveVersion()
	namer := openapinamer.NewDefinitionNamer(scheme)
	config.OpenAPIConfig = genericapiserver.DefaultOpenAPIConfig(openapi.GetOpenAPIDefinitions, namer)
	config.OpenAPIV3Config = genericapiserver.DefaultOpenAPIV3Config(openapi.GetOpenAPIDefinitions, namer)
	config.OpenAPIConfig.Info.Title, config.OpenAPIV3Config.Info.Title = "Prism", "Prism"
	config.AggregatedDiscoveryGroupManager = withoutWatch{aggregated.NewResourceManager("apis")}
	config.EnableProfiling = o.profiling
	config.ShutdownDelayDuration = o.shutdownDelay
	config.ShutdownWatchTerminationGracePeriod = 5 * time.Second
	return config
}

// secure sets up TLS, authentication and authorization. The keeper is nil if
// the certificate is supplied.
func (o *options) secure(ctx context.Context, config *genericapiserver.Config, karmada *clientrest.Config) (*certs.Keeper, error) {
	if err := o.serving.ApplyTo(&config.SecureServing, &config.LoopbackClientConfig); err != nil {
		return nil, err
	}
	if err := o.authentication.ApplyTo(&config.Authentication, config.SecureServing, config.OpenAPIConfig); err != nil {
		return nil, err
	}
	if err := o.authorization.ApplyTo(&config.Authorization); err != nil || config.SecureServing.Cert != nil {
		return nil, err
	}
	core, err := corev1client.NewForConfig(karmada)
	if err != nil {
		return nil, err
	}
	client, err := dynamic.NewForConfig(karmada)
	if err != nil {
		return nil, err
	}
	keeper := certs.NewKeeper(core, client, o.systemNamespace, o.certificateLifetime)
	config.SecureServing.Cert = keeper
	// Roles that were applied a moment ago may not be in force yet.
	var last error
	if wait.PollUntilContextTimeout(ctx, time.Second, time.Minute, true, func(context.Context) (bool, error) {
		if last = keeper.Sync(ctx); last != nil {
			klog.ErrorS(last, "Waiting for a serving certificate")
		}
		return last == nil, nil
	}) != nil {
		return nil, last
	}
	return keeper, nil
}
