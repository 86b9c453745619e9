package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/server/certs"
)

const fieldManager = appName + "-registration"

var applyOptions = metav1.ApplyOptions{FieldManager: fieldManager, Force: true}

// karmadaServer is the Karmada API server.
type karmadaServer struct {
	config  *rest.Config
	kube    kubernetes.Interface
	dynamic dynamic.Interface
}

func newKarmadaServer(kubeconfig string) (*karmadaServer, error) {
	// Without a file, client-go would pick the host cluster.
	if kubeconfig == "" {
		return nil, errors.New("--kubeconfig is required: it names the Karmada API server")
	}
	rules := &clientcmd.ClientConfigLoadingRules{ExplicitPath: kubeconfig}
	config, err := clientcmd.BuildConfigFromKubeconfigGetter("", rules.Load)
	if err != nil {
		return nil, fmt.Errorf("reading --kubeconfig: %w", err)
	}
	if err := rest.LoadTLSFiles(config); err != nil {
		return nil, fmt.Errorf("reading the certificates of --kubeconfig: %w", err)
	}
	config.QPS, config.Timeout = -1, requestTimeout
	server := &karmadaServer{config: config}
	if server.kube, err = kubernetes.NewForConfig(config); err != nil {
		return nil, err
	}
	server.dynamic, err = dynamic.NewForConfig(config)
	return server, err
}

// objectsFor returns the objects that a setup needs on this server.
func (k *karmadaServer) objectsFor(s setup) ([]*unstructured.Unstructured, error) {
	groups, err := servedGroups(k.kube.Discovery())
	if err != nil {
		return nil, err
	}
	if !slices.Contains(groups, "work.karmada.io") {
		return nil, fmt.Errorf("%s is not a Karmada API server: it does not serve work.karmada.io", k.config.Host)
	}
	return s.objects()
}

func (k *karmadaServer) ensureNamespace(ctx context.Context) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: systemNamespace}}
	_, err := k.kube.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("creating namespace %s: %w", systemNamespace, err)
	}
	return nil
}

// client does without discovery, which fails in part while an APIService is unavailable.
func (k *karmadaServer) client(object *unstructured.Unstructured) dynamic.ResourceInterface {
	resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	return k.dynamic.Resource(resource).Namespace(object.GetNamespace())
}

func (k *karmadaServer) apply(ctx context.Context, objects ...*unstructured.Unstructured) error {
	for _, object := range objects {
		if _, err := k.client(object).Apply(ctx, object.GetName(), object, applyOptions); err != nil {
			return fmt.Errorf("applying %s: %w", describe(object), err)
		}
		klog.InfoS("Applied", "object", describe(object))
	}
	return nil
}

func (k *karmadaServer) delete(ctx context.Context, objects ...*unstructured.Unstructured) error {
	for _, object := range objects {
		switch err := k.client(object).Delete(ctx, object.GetName(), metav1.DeleteOptions{}); {
		case err == nil:
			klog.InfoS("Deleted", "object", describe(object))
		case !apierrors.IsNotFound(err):
			return fmt.Errorf("deleting %s: %w", describe(object), err)
		}
	}
	return nil
}

// deleteState deletes what Prism stores while it runs, which is what its Roles name.
func (k *karmadaServer) deleteState(ctx context.Context, objects []*unstructured.Unstructured) error {
	for _, object := range objects {
		if object.GetKind() != "Role" {
			continue
		}
		var role rbacv1.Role
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &role); err != nil {
			return err
		}
		for _, rule := range role.Rules {
			resource := schema.GroupVersionResource{Group: rule.APIGroups[0], Version: "v1", Resource: rule.Resources[0]}
			for _, name := range rule.ResourceNames {
				err := k.dynamic.Resource(resource).Namespace(role.Namespace).Delete(ctx, name, metav1.DeleteOptions{})
				if err != nil && !apierrors.IsNotFound(err) {
					return fmt.Errorf("deleting %s %s/%s: %w", resource.Resource, role.Namespace, name, err)
				}
			}
		}
	}
	return nil
}

// answers asks Prism through the aggregator. That proves the certificate too, which not every version's condition Available does.
func (k *karmadaServer) answers(ctx context.Context) error {
	body, err := k.kube.Discovery().RESTClient().Get().AbsPath("/apis", prism.SchemeGroupVersion.String()).DoRaw(ctx)
	if err == nil {
		return nil
	}
	// The aggregator gives the cause in plain text, which client-go leaves out of the error, or else in that condition.
	cause := string(bytes.TrimSpace(body))
	apiService, _ := k.kube.Discovery().RESTClient().Get(). // Without it, the error only says less.
								AbsPath("/apis/apiregistration.k8s.io/v1/apiservices", certs.APIServiceName).DoRaw(ctx)
	if available := gjson.GetBytes(apiService, `status.conditions.#(type=="Available")`); available.Get("status").Str == "False" {
		cause = available.Get("message").Str
	}
	if cause == "" {
		return err
	}
	return fmt.Errorf("%w: %s", err, cause)
}
