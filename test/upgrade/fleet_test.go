//go:build upgrade

package upgrade

import (
	"context"
	"fmt"
	"strconv"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	"github.com/karmada-prism/prism/test/controlplane"
)

const namespace = "shop"

// shop has an object for each way to a member: a policy with an override, a parent, a wildcard, and a cluster-wide policy.
const shop = `
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: web}, spec: {propagateDeps: true,
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}],
  placement: {replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}}}}
---
{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: bundle}, spec: {placement: {},
  resourceSelectors: [{apiVersion: "*", kind: "*", labelSelector: {matchLabels: {bundle: shop}}}]}}
---
{apiVersion: policy.karmada.io/v1alpha1, kind: ClusterPropagationPolicy, metadata: {name: roles}, spec: {placement: {},
  resourceSelectors: [{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: shop}]}}
---
{apiVersion: policy.karmada.io/v1alpha1, kind: ClusterOverridePolicy, metadata: {name: tint}, spec: {
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}],
  overrideRules: [{overriders: {labelsOverrider: [{operator: add, value: {tint: blue}}]}}]}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 4, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}},
    spec: {containers: [{name: web, image: "nginx:1", envFrom: [{configMapRef: {name: settings}}]}]}}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}
---
{apiVersion: v1, kind: Secret, metadata: {name: bundled, labels: {bundle: shop}}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: shop}}
`

type object struct{ group, resource, namespace, name string }

var objects = []object{
	{"apps", "deployments", namespace, "web"},
	{"", "configmaps", namespace, "settings"},
	{"", "secrets", namespace, "bundled"},
	{"rbac.authorization.k8s.io", "clusterroles", "", "shop"},
}

func (o object) in(server *controlplane.APIServer) dynamic.ResourceInterface {
	return server.Dynamic.Resource(schema.GroupVersionResource{Group: o.group, Version: "v1", Resource: o.resource}).Namespace(o.namespace)
}

// fleet edits objects in rounds.
type fleet struct {
	plane *controlplane.ControlPlane
	round int
}

// edit changes each object, and waits until every member has that very edit.
func (f *fleet) edit(ctx context.Context, edited ...object) error {
	f.round++
	want := strconv.Itoa(f.round)
	patch := fmt.Appendf(nil, `{"metadata":{"labels":{"round":%q}}}`, want)
	for _, o := range edited {
		if _, err := o.in(f.plane.Karmada).Patch(ctx, o.name, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
			return err
		}
	}
	for _, o := range edited {
		for _, member := range f.plane.Members {
			arrived := func(ctx context.Context) (bool, error) {
				held, err := o.in(member).Get(ctx, o.name, metav1.GetOptions{})
				return err == nil && held.GetLabels()["round"] == want, nil
			}
			if err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, 2*time.Minute, true, arrived); err != nil {
				return fmt.Errorf("%s never got edit %s of %s: %w", member.Name, want, o.name, err)
			}
		}
	}
	return nil
}

// whileEditing makes a change between and during rounds of edits, and goes on for some rounds after it.
func (f *fleet) whileEditing(t *testing.T, name string, edited []object, change func(context.Context) error) {
	g, done := NewWithT(t), make(chan error, 1)
	go func() { done <- change(t.Context()) }()
	first, slowest := f.round, time.Duration(0)
	for after := 0; after < 10; {
		began := time.Now()
		g.Expect(f.edit(t.Context(), edited...)).To(Succeed(), name)
		slowest = max(slowest, time.Since(began))
		after += len(done)
	}
	g.Expect(<-done).To(Succeed(), name)
	t.Logf("%s: %d rounds of edits, the slowest in %s", name, f.round-first, slowest.Round(time.Millisecond))
}

func (f *fleet) uids(g Gomega) (uids []types.UID) {
	for _, o := range objects {
		for _, member := range f.plane.Members {
			held, err := o.in(member).Get(context.Background(), o.name, metav1.GetOptions{})
			g.Expect(err).NotTo(HaveOccurred())
			uids = append(uids, held.GetUID())
		}
	}
	return uids
}
