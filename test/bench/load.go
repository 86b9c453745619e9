package main

import (
	"context"
	"errors"
	"fmt"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-prism/prism/test/controlplane"
)

const (
	creators      = 32
	overrideLabel = "bench-override"
)

// load is the shape of Karmada's own performance test: Deployments, each with a policy and a ConfigMap.
type load struct {
	workloads, namespaces, clusters int
	// divided has the Deployments' replicas divided by dynamic weight, and not duplicated.
	divided bool
	// reports has the members report, and watched has a client watch the outcomes.
	reports, watched bool
}

const replicas = 2

func (l load) validate() error {
	if l.workloads < 1 || l.namespaces < 1 || l.clusters < 1 {
		return errors.New("--workloads, --namespaces and --clusters must be at least 1")
	}
	return nil
}

func (l load) bindings() int { return 2 * l.workloads }

func (l load) works() int {
	if l.divided {
		return l.bindings() * min(l.clusters, replicas)
	}
	return l.bindings() * l.clusters
}

func (l load) String() string {
	return fmt.Sprintf("%d Deployments in %d namespaces on %d clusters (divided: %t, reports: %t, watched: %t): %d bindings and %d Works",
		l.workloads, l.namespaces, l.clusters, l.divided, l.reports, l.watched, l.bindings(), l.works())
}

// workload returns the namespace and name that a Deployment shares with its policy and ConfigMap. Any index is valid.
func (l load) workload(i int) (namespace, name string) {
	i %= l.workloads
	return fmt.Sprintf("bench-%d", i%l.namespaces), fmt.Sprintf("app-%d", i)
}

func (l load) create(ctx context.Context, plane *controlplane.ControlPlane) error {
	for i := range min(l.namespaces, l.workloads) {
		name, _ := l.workload(i)
		if _, err := plane.Karmada.Kube.CoreV1().Namespaces().Create(ctx,
			&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{}); err != nil {
			return err
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(creators)
	for i := range l.workloads {
		group.Go(func() error {
			namespace, name := l.workload(i)
			_, configErr := plane.Karmada.Kube.CoreV1().ConfigMaps(namespace).Create(ctx, configMap(name), metav1.CreateOptions{})
			_, deploymentErr := plane.Karmada.Kube.AppsV1().Deployments(namespace).Create(ctx, deployment(name), metav1.CreateOptions{})
			_, policyErr := plane.Client.PolicyV1alpha1().PropagationPolicies(namespace).Create(ctx, l.policy(name), metav1.CreateOptions{})
			return errors.Join(configErr, deploymentErr, policyErr)
		})
	}
	return group.Wait()
}

func configMap(name string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string]string{"NAME": name, "LOG_LEVEL": "info"}}
}

func deployment(name string) *appsv1.Deployment {
	labels := map[string]string{"app": name}
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels},
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(replicas)),
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec: corev1.PodSpec{Containers: []corev1.Container{{
					Name: "app", Image: "nginx:1.27",
					EnvFrom: []corev1.EnvFromSource{{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}}}},
				}}},
			},
		},
	}
}

func (l load) policy(name string) *policyv1alpha1.PropagationPolicy {
	var placement policyv1alpha1.Placement
	if l.divided {
		placement.ReplicaScheduling = &policyv1alpha1.ReplicaSchedulingStrategy{
			ReplicaSchedulingType:     policyv1alpha1.ReplicaSchedulingTypeDivided,
			ReplicaDivisionPreference: policyv1alpha1.ReplicaDivisionPreferenceWeighted,
			WeightPreference:          &policyv1alpha1.ClusterPreferences{DynamicWeight: policyv1alpha1.DynamicWeightByAvailableReplicas},
		}
	}
	return &policyv1alpha1.PropagationPolicy{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: policyv1alpha1.PropagationSpec{
			PropagateDeps:     true,
			Placement:         placement,
			ResourceSelectors: []policyv1alpha1.ResourceSelector{{APIVersion: "apps/v1", Kind: "Deployment", Name: name}},
		},
	}
}

// override labels every Deployment in every cluster.
func override() *policyv1alpha1.ClusterOverridePolicy {
	return &policyv1alpha1.ClusterOverridePolicy{
		TypeMeta:   metav1.TypeMeta{APIVersion: policyv1alpha1.GroupVersion.String(), Kind: "ClusterOverridePolicy"},
		ObjectMeta: metav1.ObjectMeta{Name: "label-deployments"},
		Spec: policyv1alpha1.OverrideSpec{
			ResourceSelectors: []policyv1alpha1.ResourceSelector{{APIVersion: "apps/v1", Kind: "Deployment"}},
			OverrideRules: []policyv1alpha1.RuleWithCluster{{Overriders: policyv1alpha1.Overriders{
				LabelsOverrider: []policyv1alpha1.LabelAnnotationOverrider{{
					Operator: policyv1alpha1.OverriderOpAdd, Value: map[string]string{overrideLabel: "applied"},
				}},
			}}},
		},
	}
}
