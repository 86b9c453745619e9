package controlplane

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
)

// Prism's reconcile modes.
const (
	Observe = "observe"
	Assist  = "assist"
	Full    = "full"
)

const (
	prismName  = "karmada-prism"
	prismGroup = "karmada-prism.io"

	// PrismAPIService is the name of Prism's APIService.
	PrismAPIService = "v1alpha1." + prismGroup
	// PrismUser is the user that Prism acts as.
	PrismUser = "system:serviceaccount:" + systemNamespace + ":" + prismName
)

// PrismOptions says how to run one replica of Prism.
type PrismOptions struct {
	// Mode is Observe, the default, Assist or Full.
	Mode string
	// Flags follow the standard ones.
	Flags []string
	// SuppliedCertificate passes a serving certificate and sets the CA bundle. Otherwise Prism does both itself.
	SuppliedCertificate bool
	// Standby leaves the APIService pointing where it does.
	Standby bool
	// NoWait returns once Prism listens, which may be before it is ready.
	NoWait bool
}

func (o PrismOptions) mode() string {
	if o.Mode == "" {
		return Observe
	}
	return o.Mode
}

func (o PrismOptions) sameAs(other PrismOptions) bool {
	return o.mode() == other.mode() && slices.Equal(o.Flags, other.Flags) && o.SuppliedCertificate == other.SuppliedCertificate
}

// Prism is one replica of karmada-prism. Start and Restart run it again with the same options.
type Prism struct {
	*Process

	plane   *ControlPlane
	options PrismOptions
}

// StartPrism installs Prism's manifests for the mode, and runs a new replica as their ServiceAccount. It leaves
// the controller manager as it is; Switch changes both.
func (c *ControlPlane) StartPrism(ctx context.Context, options PrismOptions) (*Prism, error) {
	prism := c.newPrism()
	return prism, prism.RestartWith(ctx, options)
}

func (c *ControlPlane) newPrism() *Prism {
	prism := &Prism{plane: c}
	c.prism.replicas = append(c.prism.replicas, prism)
	name := fmt.Sprintf("%s-%d", prismName, len(c.prism.replicas))
	prism.Process = c.newProcess(name, c.Program(prismName), func(port int) []string {
		flags := slices.Concat(c.servingFlags(port), delegationFlags(c.prism.kubeconfig), []string{"--reconcile=" + prism.options.mode()})
		if prism.options.SuppliedCertificate {
			flags = append(flags, c.certificateFlags()...)
		}
		return append(flags, prism.options.Flags...)
	})
	return prism
}

// RestartWith stops the replica gracefully, if it runs, and starts it with other options.
func (p *Prism) RestartWith(ctx context.Context, options PrismOptions) error {
	if err := p.Stop(ctx); err != nil {
		return err
	}
	p.options = options
	return p.Start(ctx)
}

// Restart kills the replica and starts it again.
func (p *Prism) Restart(ctx context.Context) error {
	p.Kill()
	return p.Start(ctx)
}

// Start runs the replica. Unless its options say otherwise, it waits until the replica answers through the aggregator.
func (p *Prism) Start(ctx context.Context) error {
	if err := p.plane.requirePrograms("build", prismName); err != nil {
		return err
	}
	if err := p.plane.installPrism(ctx, p.options.mode()); err != nil {
		return err
	}
	if p.options.SuppliedCertificate {
		patch := fmt.Sprintf(`{"spec":{"caBundle":%q}}`, base64.StdEncoding.EncodeToString(p.plane.ca.certPEM))
		if err := p.plane.patchAPIService(ctx, PrismAPIService, patch); err != nil {
			return err
		}
	}
	if err := p.startUntil(ctx, p.check("/livez/ping")); err != nil {
		return err
	}
	switch {
	case p.options.Standby && p.options.NoWait:
		return nil
	case p.options.Standby:
		return p.await(ctx, p.check("/readyz"))
	case p.options.NoWait:
		return p.plane.routePrism(ctx, p.Port())
	default:
		return p.Route(ctx)
	}
}

// Route points the APIService at this replica, and waits until it answers through the aggregator.
func (p *Prism) Route(ctx context.Context) error {
	if err := p.plane.routePrism(ctx, p.Port()); err != nil {
		return err
	}
	if err := p.await(ctx, p.check("/readyz")); err != nil {
		return err
	}
	return p.await(ctx, p.plane.aggregatedCheck(PrismAPIService, "clusterpolicymatches"))
}

// Config returns an administrator's access straight to this replica, which it verifies as the aggregator does.
func (p *Prism) Config(ctx context.Context) (*rest.Config, error) {
	apiService, err := p.plane.Karmada.Dynamic.Resource(apiServices).Get(ctx, PrismAPIService, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	bundle, _, _ := unstructured.NestedString(apiService.Object, "spec", "caBundle")
	if bundle == "" {
		return nil, errors.New("the APIService has no CA bundle")
	}
	config := rest.CopyConfig(p.plane.Karmada.Config)
	config.Host, config.ServerName = "https://"+p.address(), prismName+"."+systemNamespace+".svc"
	config.CAData, err = base64.StdEncoding.DecodeString(bundle)
	return config, err
}

// Get fetches a path, such as /readyz, straight from this replica. Any status but 200 is an error.
func (p *Prism) Get(ctx context.Context, path string) ([]byte, error) {
	config, err := p.Config(ctx)
	if err != nil {
		return nil, err
	}
	return get(ctx, config, path)
}

func (p *Prism) check(path string) step {
	return func(ctx context.Context) error {
		_, err := p.Get(ctx, path)
		return err
	}
}

// Metrics scrapes this replica.
func (p *Prism) Metrics(ctx context.Context) (Metrics, error) {
	config, err := p.Config(ctx)
	if err != nil {
		return nil, err
	}
	return scrape(ctx, config)
}

// Idle returns nil if the replica is ready, has evaluated every view, and has no write waiting.
func (p *Prism) Idle(ctx context.Context) error {
	if _, err := p.Get(ctx, "/readyz"); err != nil {
		return err
	}
	return p.hasGauges(ctx, map[string]float64{"karmada_prism_stale_views": 0, "karmada_prism_reconcile_queue_depth": 0})
}

// HistoryStored returns nil if the replica leads, and has stored every change that it has seen.
func (p *Prism) HistoryStored(ctx context.Context) error {
	return p.hasGauges(ctx, map[string]float64{
		"karmada_prism_leader": 1, "karmada_prism_stale_views": 0, "karmada_prism_history_unstored_changes": 0,
	})
}

func (p *Prism) hasGauges(ctx context.Context, wanted map[string]float64) error {
	metrics, err := p.Metrics(ctx)
	if err != nil {
		return err
	}
	for gauge, want := range wanted {
		value, found := metrics.Sum(gauge)
		if !found {
			return fmt.Errorf("%s is not among the metrics", gauge)
		}
		if value != want {
			return fmt.Errorf("%s is %v", gauge, value)
		}
	}
	return nil
}
