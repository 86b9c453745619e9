// Package cluster keeps a store.Store in step with a Karmada API server: Karmada's
// own objects, and the templates of every kind that discovery offers.
package cluster

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/klog/v2"

	"github.com/karmada-prism/prism/pkg/input/interpreter"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

const (
	probeInterval  = time.Second
	requestTimeout = 10 * time.Second
	// silenceLimit is how long a server that hangs still counts as reachable.
	silenceLimit = 6 * time.Second
)

// Source feeds a store from a Karmada API server.
type Source struct {
	// NeedsBody, if set before Run, says which sheddable templates keep their bodies. It may wait for the store.
	NeedsBody func(*model.Meta) bool

	client      rest.Interface
	discovery   discovery.ServerResourcesInterface
	update      func(func(*store.Store))
	interpreter *interpreter.Async
	// inputs are the feeds without which no answer is right.
	inputs []*feed
	// syncs is waited for like a kind of templates, lest members seem not to have taken their Works.
	syncs *feed
	// unknownAfter is how long a kind may stay unreadable before it counts as unknown.
	unknownAfter time.Duration

	// kinds, templates and undiscovered belong to the goroutine that discovers.
	kinds        map[schema.GroupKind]model.Kind
	templates    map[schema.GroupKind]runningFeed
	undiscovered []string
	nudges       chan struct{}
	// fetchable holds each model.Kind of kinds by its group and kind, for other goroutines.
	fetchable sync.Map
	// feedsByCRD holds the feed of each kind by the name that its CRD would have.
	feedsByCRD sync.Map

	running           sync.WaitGroup
	synced, reachable atomic.Bool
	// lastOutage and lastAnswer are when a probe last failed and succeeded, in Unix nanoseconds.
	lastOutage, lastAnswer atomic.Int64
}

// New returns a Source that hands its changes to update, which must apply them
// in the order of the calls and must not block.
func New(config *rest.Config, update func(func(*store.Store))) (*Source, error) {
	config = rest.CopyConfig(config)
	config.DisableCompression = true
	config.Timeout = 0
	// Lists, watches, discovery and the probe share one limit.
	config.RateLimiter = flowcontrol.NewFakeAlwaysRateLimiter()
	if config.QPS > 0 {
		config.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(config.QPS, config.Burst)
	}
	config.WarningHandler, config.WarningHandlerWithContext = rest.NoWarnings{}, nil
	streaming, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	// A discovery client's REST client has no group, so it reaches any path.
	raw, err := discovery.NewDiscoveryClientForConfigAndClient(config, streaming)
	if err != nil {
		return nil, err
	}
	config.Timeout = requestTimeout
	bounded, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	s := &Source{
		client: raw.RESTClient(), discovery: bounded, update: update, unknownAfter: 15 * time.Second,
		kinds: map[schema.GroupKind]model.Kind{}, templates: map[schema.GroupKind]runningFeed{},
		nudges: make(chan struct{}, 1),
	}
	s.interpreter = interpreter.NewAsync(update, s.service)
	s.inputs, s.syncs = s.inputFeeds(), s.syncFeed()
	return s, nil
}

// Run follows the API server until ctx ends.
func (s *Source) Run(ctx context.Context) {
	defer s.interpreter.Stop()
	for _, f := range s.inputs {
		s.running.Go(func() { f.run(ctx) })
	}
	s.running.Go(func() { s.warningFeed().run(ctx) })
	s.running.Go(func() { s.syncs.run(ctx) })
	s.running.Go(func() { wait.UntilWithContext(ctx, s.probe, probeInterval) })
	s.followDiscovery(ctx)
	s.running.Wait()
}

// Synced reports whether update has been given Karmada's own objects, and the
// interpreter its configuration. By then every other kind is complete too, or
// marked as not synced. It never turns false again.
func (s *Source) Synced() bool { return s.synced.Load() }

// Fresh reports whether the store is following the API server now.
func (s *Source) Fresh() bool {
	answering := s.reachable.Load() && time.Since(time.Unix(0, s.lastAnswer.Load())) < silenceLimit
	return s.Synced() && answering && !slices.ContainsFunc(s.inputs, (*feed).failing)
}

// Interpreter returns the interpreter that follows the control plane's
// customizations and webhooks.
func (s *Source) Interpreter() *interpreter.Async { return s.interpreter }

// awaitSync gives the template kinds a while, and Karmada's own for ever.
func (s *Source) awaitSync(ctx context.Context, templates []*feed) {
	s.awaitInputs(ctx)
	if ctx.Err() != nil {
		return
	}
	deadline := time.Now().Add(2 * s.unknownAfter)
	_ = wait.PollUntilContextCancel(ctx, 20*time.Millisecond, true, func(context.Context) (bool, error) {
		loading := time.Now().Before(deadline) && (s.syncs.loading() || slices.ContainsFunc(templates, (*feed).loading))
		s.synced.Store(!loading)
		return !loading, nil
	})
}

// awaitInputs returns once Karmada's own kinds are listed, or ctx has ended.
func (s *Source) awaitInputs(ctx context.Context) {
	_ = wait.PollUntilContextCancel(ctx, 20*time.Millisecond, true, func(context.Context) (bool, error) {
		return !slices.ContainsFunc(s.inputs, func(f *feed) bool { return !f.listed.Load() }), nil
	})
}

// probe notices a server that has stopped answering, which a quiet watch does not.
func (s *Source) probe(ctx context.Context) {
	_, err := s.get(ctx, "/version")
	if err != nil {
		s.lastOutage.Store(time.Now().UnixNano())
	} else {
		s.lastAnswer.Store(time.Now().UnixNano())
	}
	reachable := err == nil
	if ctx.Err() != nil || reachable == s.reachable.Load() {
		return
	}
	s.reachable.Store(reachable)
	if err != nil {
		klog.ErrorS(err, "The Karmada API server is unreachable; answers may be out of date")
	} else if s.Synced() {
		klog.InfoS("The Karmada API server is reachable again")
		s.nudge()
	}
}

func (s *Source) get(ctx context.Context, segments ...string) ([]byte, error) {
	return s.client.Get().AbsPath(segments...).SetHeader("Accept", "application/json").
		Timeout(requestTimeout).Do(ctx).Raw()
}

func (s *Source) service(namespace, name string) (*corev1.Service, error) {
	raw, err := s.client.Get().AbsPath("/api/v1").Namespace(namespace).Resource("services").Name(name).
		SetHeader("Accept", "application/json").Timeout(requestTimeout).Do(context.Background()).Raw()
	if err != nil {
		return nil, err
	}
	service := &corev1.Service{}
	return service, json.Unmarshal(raw, service)
}

func (s *Source) newFeed(kind model.Kind, deliver func(change)) *feed {
	return &feed{collection: collection{client: s.client, kind: kind}, deliver: deliver, known: map[model.Key]string{}}
}

func (s *Source) deliver(c change) { s.update(c.apply) }

// apply makes the change in the store.
func (c change) apply(s *store.Store) {
	c.noteUndecoded(s)
	if policy, ok := c.final.(*model.Policy); ok {
		s.Retire(policy)
		return
	}
	for _, key := range c.gone {
		s.Delete(key)
	}
	for _, object := range c.put {
		s.PutText(object, c.text)
	}
}
