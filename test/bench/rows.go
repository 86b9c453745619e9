package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	prismclientset "github.com/karmada-prism/prism/generated/clientset/versioned"
)

type row struct {
	name    string
	measure func(*run, context.Context) error
}

// rows run in this order. The first builds the state that the others need, and the last leaves the side stopped.
var rows = []row{
	{"cold", (*run).cold},
	{"restart", (*run).restart},
	{"rest", (*run).rest},
	{"list", (*run).list},
	{"preview", (*run).preview},
	{"override", (*run).override},
	{"noise", (*run).statusNoise},
	{"get", (*run).getDuringChurn},
	{"edit", (*run).editPolicies},
	{"backlog", (*run).editPoliciesAfterRestart},
	{secretsRow, (*run).restartWithSecrets},
	{bareRow, (*run).bare},
}

const (
	overrideTitle = "One override of every Deployment"
	previewTitle  = "Previewing that override, against stock applying it"
	workPolling   = 20 * time.Millisecond
)

func (r *run) cold(ctx context.Context) error {
	return r.phase(ctx, "From nothing to all Works", func() (time.Time, error) {
		if err := r.side.start(ctx); err != nil {
			return time.Time{}, err
		}
		err := until(ctx, r.side.process, workPolling, func() error {
			created, _ := r.works.counts()
			return atLeast(r.load.works(), created, "Works")
		})
		return time.Now(), err
	})
}

func (r *run) restart(ctx context.Context) error {
	r.hushed.Store(true) // Until it has settled.
	if err := r.side.process.Stop(ctx); err != nil {
		return err
	}
	if err := r.listInputs(ctx); err != nil {
		return err
	}
	return r.phase(ctx, "Restart, until all is checked", func() (time.Time, error) {
		if err := r.side.start(ctx); err != nil {
			return time.Time{}, err
		}
		return r.side.checked(ctx)
	})
}

// listInputs measures the floor of a restart: fetching and decoding the load, all kinds at once.
func (r *run) listInputs(ctx context.Context) error {
	kube, karmada, all := r.plane.Karmada.Kube, r.plane.Client, metav1.ListOptions{ResourceVersion: "0"}
	var group errgroup.Group
	began := time.Now()
	group.Go(func() error { return errorOf(kube.AppsV1().Deployments("").List(ctx, all)) })
	group.Go(func() error { return errorOf(kube.CoreV1().ConfigMaps("").List(ctx, all)) })
	group.Go(func() error { return errorOf(karmada.PolicyV1alpha1().PropagationPolicies("").List(ctx, all)) })
	group.Go(func() error { return errorOf(karmada.WorkV1alpha2().ResourceBindings("").List(ctx, all)) })
	group.Go(func() error { return errorOf(karmada.WorkV1alpha1().Works("").List(ctx, all)) })
	if err := group.Wait(); err != nil {
		return err
	}
	r.results.add("Merely listing the inputs", seconds, time.Since(began).Seconds())
	return nil
}

func errorOf[T any](_ T, err error) error { return err }

// list also measures one page, as kubectl asks for at most five pages a second.
func (r *run) list(ctx context.Context) error {
	return errors.Join(
		r.timeList(ctx, "kubectl get rb -A or eb -A, median of 3"),
		r.timeList(ctx, "The same with --chunk-size=0", "--chunk-size=0"),
		r.timeDirect(ctx),
	)
}

func (r *run) timeDirect(ctx context.Context) error {
	if r.side.prism == nil {
		return nil
	}
	namespace, name := r.load.workload(0)
	var took []time.Duration
	for range 3 {
		began := time.Now()
		out, err := r.plane.Karmada.Kubectl(ctx, "prism", "explain", "--direct", "-n", namespace, "deploy/"+name)
		took = append(took, time.Since(began))
		if err := errors.Join(err, atLeast(1, strings.Count(out, "Propagated"), "explanations")); err != nil {
			return err
		}
	}
	r.results.add("Explaining one object with --direct, median of 3", seconds, percentile(took, 50).Seconds())
	return nil
}

func (r *run) timeList(ctx context.Context, title string, flags ...string) error {
	arguments := append([]string{"get", r.side.resource.Resource, "-A", "--no-headers"}, flags...)
	var took []time.Duration
	for range 3 {
		began := time.Now()
		out, err := r.plane.Karmada.Kubectl(ctx, arguments...)
		took = append(took, time.Since(began))
		if err := errors.Join(err, atLeast(r.load.bindings(), strings.Count(out, "\n"), "lines")); err != nil {
			return err
		}
	}
	r.results.add(title, seconds, percentile(took, 50).Seconds())
	return nil
}

func (r *run) preview(ctx context.Context) error {
	if r.side.prism == nil {
		return nil
	}
	client, clientErr := prismclientset.NewForConfig(r.plane.Karmada.Config)
	document, err := json.Marshal(override())
	if err := errors.Join(clientErr, err); err != nil {
		return err
	}
	began := time.Now()
	answer, err := client.PrismV1alpha1().PropagationPreviews().Create(ctx, &prismv1alpha1.PropagationPreview{
		ObjectMeta: metav1.ObjectMeta{Name: "bench"},
		Spec:       prismv1alpha1.PropagationPreviewSpec{Apply: []runtime.RawExtension{{Raw: document}}},
	}, metav1.CreateOptions{})
	took := time.Since(began)
	if err != nil {
		return err
	}
	if err := atLeast(r.load.workloads, int(answer.Status.Summary.Affected), "affected objects"); err != nil {
		return err
	}
	r.results.add(previewTitle, seconds, took.Seconds())
	return nil
}

func (r *run) override(ctx context.Context) error {
	want := r.load.works() / 2
	if err := r.phase(ctx, overrideTitle, func() (time.Time, error) {
		if _, err := r.plane.Client.PolicyV1alpha1().ClusterOverridePolicies().Create(ctx, override(), metav1.CreateOptions{}); err != nil {
			return time.Time{}, err
		}
		err := until(ctx, r.side.process, workPolling, func() error {
			_, overridden := r.works.counts()
			return atLeast(want, overridden, "overridden Works")
		})
		return time.Now(), err
	}); err != nil {
		return err
	}
	if r.side.prism == nil {
		r.results.add(previewTitle, seconds, r.results.value(overrideTitle))
	}

	// The clock stopped on an annotation, so make sure that the manifests changed too.
	works, err := r.plane.Client.WorkV1alpha1().Works("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	labelled := 0
	for _, work := range works.Items {
		for _, manifest := range work.Spec.Workload.Manifests {
			if bytes.Contains(manifest.Raw, []byte(`"`+overrideLabel+`":"applied"`)) {
				labelled++
			}
		}
	}
	return atLeast(want, labelled, "manifests with the override's label")
}
