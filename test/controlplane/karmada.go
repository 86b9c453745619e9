package controlplane

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	karmada "github.com/karmada-io/karmada/pkg/generated/clientset/versioned"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
)

var (
	apiServices = schema.GroupVersionResource{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"}
	crds        = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}

	// Stock's limits protect a production API server; here they would only slow the tests.
	liftedRateLimits = []string{
		"--kube-api-qps=5000", "--kube-api-burst=10000", "--rate-limiter-qps=5000", "--rate-limiter-bucket-size=10000",
		"--rate-limiter-max-delay=5s",
	}
)

// startKarmada starts the programs that serve Karmada's API.
func (c *ControlPlane) startKarmada(ctx context.Context) error {
	flags, err := c.auditFlags()
	if err != nil {
		return err
	}
	c.Karmada, err = c.startAPIServer(ctx, KarmadaAPIServer, append(flags,
		"--proxy-client-cert-file="+c.path("proxy.crt"), "--proxy-client-key-file="+c.path("proxy.key"),
		"--requestheader-client-ca-file="+c.path("proxy-ca.crt"), "--requestheader-allowed-names="+frontProxyUser,
		"--requestheader-username-headers=X-Remote-User", "--requestheader-group-headers=X-Remote-Group",
		"--requestheader-extra-headers-prefix=X-Remote-Extra-")...)
	if err != nil {
		return err
	}
	if c.Client, err = karmada.NewForConfig(c.Karmada.Config); err != nil {
		return err
	}
	for _, name := range []string{systemNamespace, clusterNamespace} {
		if err := c.createNamespace(ctx, name); err != nil {
			return err
		}
	}
	for _, user := range []string{KubeControllerManager, AggregatedAPIServer, Webhook, Scheduler, ControllerManager} {
		config, err := c.Karmada.ConfigFor(user, mastersGroup)
		if err != nil {
			return err
		}
		if err := writeKubeconfig(c.kubeconfigOf(user), user, map[string]*rest.Config{user: config}); err != nil {
			return err
		}
	}
	return together(ctx, c.startAggregatedAPIServer, func(ctx context.Context) error {
		if err := c.installCRDs(ctx); err != nil {
			return err
		}
		return c.startWebhook(ctx)
	})
}

func (c *ControlPlane) kubeconfigOf(component string) string {
	return c.path(component + ".kubeconfig")
}

func delegationFlags(kubeconfig string) []string {
	return []string{"--kubeconfig=" + kubeconfig, "--authentication-kubeconfig=" + kubeconfig, "--authorization-kubeconfig=" + kubeconfig}
}

func (c *ControlPlane) createNamespace(ctx context.Context, name string) error {
	_, err := c.Karmada.Kube.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	return err
}

func (c *ControlPlane) installCRDs(ctx context.Context) error {
	dir := os.DirFS(filepath.Join(c.KarmadaModule, "charts", "karmada", "_crds", "bases"))
	files, err := fs.Glob(dir, "*/*.yaml")
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return fmt.Errorf("found no CRDs in %s", c.KarmadaModule)
	}
	var names []string
	for _, file := range files {
		text, err := fs.ReadFile(dir, file)
		if err != nil {
			return err
		}
		objects, err := Decode(string(text))
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		for _, crd := range objects {
			options := metav1.ApplyOptions{FieldManager: "local-control-plane", Force: true}
			if _, err := c.Karmada.Dynamic.Resource(crds).Apply(ctx, crd.GetName(), crd, options); err != nil {
				return err
			}
			names = append(names, crd.GetName())
		}
	}
	return c.waitForResources(ctx, names...)
}

// waitForResources waits until discovery offers each resource, given as plural.group.
func (c *ControlPlane) waitForResources(ctx context.Context, names ...string) error {
	return poll(ctx, "discovery", func(context.Context) error { return c.discovers(names...) })
}

func (c *ControlPlane) discovers(names ...string) error {
	// Another group's failure is no obstacle, so the error only explains a miss.
	_, lists, err := c.Karmada.Kube.Discovery().ServerGroupsAndResources()
	offered := map[string]bool{}
	for _, list := range lists {
		group, _, _ := strings.Cut(list.GroupVersion, "/")
		for _, resource := range list.APIResources {
			offered[resource.Name+"."+group] = true
		}
	}
	for _, name := range names {
		if !offered[name] {
			return errors.Join(fmt.Errorf("discovery does not offer %s", name), err)
		}
	}
	return nil
}

// applyFromModule applies one of Karmada's own deployment manifests, with the CA bundle and other replacements.
func (c *ControlPlane) applyFromModule(ctx context.Context, name string, oldnew ...string) error {
	text, err := os.ReadFile(filepath.Join(c.KarmadaModule, "artifacts", "deploy", name))
	if err != nil {
		return err
	}
	replacer := strings.NewReplacer(append(oldnew, "{{caBundle}}", base64.StdEncoding.EncodeToString(c.ca.certPEM))...)
	return c.Karmada.Apply(ctx, "", replacer.Replace(string(text)))
}

func (c *ControlPlane) startWebhook(ctx context.Context) error {
	webhook := c.newProcess(Webhook, c.Program(Webhook), func(port int) []string {
		return append(slices.Concat(c.servingFlags(port), c.webhookFlags), "--kubeconfig="+c.kubeconfigOf(Webhook), "--cert-dir="+c.Dir,
			"--metrics-bind-address=0", "--health-probe-bind-address=0", "--allow-no-execute-taint-policy")
	})
	webhook.ready = c.httpsCheck(webhook, "/readyz/")
	if err := webhook.Start(ctx); err != nil {
		return err
	}
	return c.applyFromModule(ctx, "webhook-configuration.yaml",
		Webhook+"."+systemNamespace+".svc:443", webhook.address(), "timeoutSeconds: 3\n", "timeoutSeconds: 30\n")
}

func (c *ControlPlane) startAggregatedAPIServer(ctx context.Context) error {
	const apiService = "v1alpha1.cluster.karmada.io"
	server := c.newProcess(AggregatedAPIServer, c.Program(AggregatedAPIServer), func(port int) []string {
		return slices.Concat(c.servingFlags(port), c.certificateFlags(), delegationFlags(c.kubeconfigOf(AggregatedAPIServer)),
			[]string{"--etcd-servers=" + c.etcdURL(), "--enable-priority-and-fairness=false"})
	})
	if err := server.startUntil(ctx, c.httpsCheck(server, "/readyz")); err != nil {
		return err
	}
	if err := c.applyFromModule(ctx, "karmada-aggregated-apiserver-apiservice.yaml",
		AggregatedAPIServer+"."+systemNamespace+".svc.cluster.local", "localhost",
		"  service:\n", fmt.Sprintf("  service:\n    port: %d\n", server.Port())); err != nil {
		return err
	}
	server.ready = c.aggregatedCheck(apiService, "clusters")
	return server.Start(ctx)
}

// aggregatedCheck passes when the APIService's resource can be discovered and listed through the aggregator.
func (c *ControlPlane) aggregatedCheck(apiService, resource string) step {
	version, group, _ := strings.Cut(apiService, ".")
	client := c.Karmada.Dynamic.Resource(schema.GroupVersionResource{Group: group, Version: version, Resource: resource})
	return func(ctx context.Context) error {
		_, err := client.List(ctx, metav1.ListOptions{Limit: 1})
		if err == nil {
			err = c.discovers(resource + "." + group)
		}
		if err == nil {
			return nil
		}
		// An edit makes the aggregator look again now, rather than after its back-off.
		nudge := fmt.Sprintf(`{"metadata":{"annotations":{"local-control-plane/probed":%q}}}`, time.Now().Format(time.RFC3339Nano))
		return errors.Join(err, c.patchAPIService(ctx, apiService, nudge))
	}
}

func (c *ControlPlane) patchAPIService(ctx context.Context, name, patch string) error {
	_, err := c.Karmada.Dynamic.Resource(apiServices).Patch(ctx, name, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	return err
}
