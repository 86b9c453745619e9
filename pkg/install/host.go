package install

import (
	"context"
	"fmt"
	"os"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
)

// The Secrets in the host cluster are named for the release, with these suffixes.
const (
	serverSecret    = "-kubeconfig"
	dashboardSecret = "-dashboard-kubeconfig"
	scraperSecret   = "-scraper"
	// retiredSecret held the token of the account that the maintainer once had.
	retiredSecret = "-maintainer-kubeconfig"
)

// hostCluster is the cluster that runs Prism's pods, and this command's.
type hostCluster struct {
	kube            kubernetes.Interface
	namespace, name string
}

func newHostCluster(namespace, name string) (*hostCluster, error) {
	config, err := rest.InClusterConfig()
	if err != nil {
		return nil, fmt.Errorf("this command runs in a pod of the host cluster: %w", err)
	}
	config.Timeout = requestTimeout
	kube, err := kubernetes.NewForConfig(config)
	return &hostCluster{kube: kube, namespace: namespace, name: name}, err
}

// ownNamespace returns that of the pod in which this runs.
func ownNamespace() (string, error) {
	name, err := os.ReadFile("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
	if err != nil {
		return "", fmt.Errorf("this command runs in a pod of the host cluster: %w", err)
	}
	return strings.TrimSpace(string(name)), nil
}

// secret returns a Secret's data, or nil if there is none.
func (h *hostCluster) secret(ctx context.Context, suffix string) (map[string][]byte, error) {
	secret, err := h.kube.CoreV1().Secrets(h.namespace).Get(ctx, h.name+suffix, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading Secret %s in the host cluster: %w", h.name+suffix, err)
	}
	return secret.Data, nil
}

func (h *hostCluster) applySecret(ctx context.Context, suffix string, data map[string][]byte) error {
	secret := corev1apply.Secret(h.name+suffix, h.namespace).WithLabels(labels()).WithData(data)
	if _, err := h.kube.CoreV1().Secrets(h.namespace).Apply(ctx, secret, applyOptions); err != nil {
		return fmt.Errorf("applying Secret %s in the host cluster: %w", h.name+suffix, err)
	}
	klog.InfoS("Applied in the host cluster", "secret", h.name+suffix)
	return nil
}

func (h *hostCluster) deleteSecrets(ctx context.Context, suffixes ...string) error {
	for _, suffix := range suffixes {
		err := h.kube.CoreV1().Secrets(h.namespace).Delete(ctx, h.name+suffix, metav1.DeleteOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("deleting Secret %s in the host cluster: %w", h.name+suffix, err)
		}
	}
	return nil
}

// rolledOut returns nil once a pod of the current revision is available, and none of an older one is left.
func (h *hostCluster) rolledOut(ctx context.Context) error {
	deployment, err := h.kube.AppsV1().Deployments(h.namespace).Get(ctx, h.name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	switch status := deployment.Status; {
	case status.ObservedGeneration < deployment.Generation:
		return fmt.Errorf("the rollout of Deployment %s has not begun", h.name)
	case status.AvailableReplicas == 0:
		return fmt.Errorf("no pod of Deployment %s is ready; its pods' logs and Events say why", h.name)
	case status.Replicas > status.UpdatedReplicas:
		return fmt.Errorf("old pods of Deployment %s still run", h.name)
	}
	return nil
}
