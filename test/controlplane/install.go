package controlplane

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-prism/prism/artifacts/deploy"
)

var prismOverlays = map[string]string{Observe: "karmada", Assist: "karmada-assist", Full: "karmada-full"}

// prismInstallation is what of Prism is in the control plane.
type prismInstallation struct {
	mode       string
	objects    []unstructured.Unstructured
	kubeconfig string
	port       int
	replicas   []*Prism
	switched   *Prism
}

// Setup is how Prism and Karmada's controller manager run together.
type Setup struct {
	Prism PrismOptions
	// ControllerManagerFlags follow those that Prism's mode needs.
	ControllerManagerFlags []string
	// WebhookFlags are further ones for Karmada's webhook.
	WebhookFlags []string
	// StarveDetector keeps stock's detector from seeing templates. It applies to mode Full only.
	StarveDetector bool
}

// Switch brings the controller manager and one replica of Prism to a setup. It restarts only what differs or
// has ended, and never lets Prism's full mode run beside the controllers that it replaces.
func (c *ControlPlane) Switch(ctx context.Context, setup Setup) (*Prism, error) {
	flags := setup.ControllerManagerFlags
	if setup.Prism.Mode == Full {
		modeFlags, err := c.fullModeFlags(setup.StarveDetector)
		if err != nil {
			return nil, err
		}
		flags = append(modeFlags, flags...)
	}
	if c.prism.switched == nil {
		c.prism.switched = c.newPrism()
	}
	prism := c.prism.switched
	// What Prism saw of an earlier setup's gates would pass for this one's.
	forgot := c.Karmada.Kube.CoreV1().ConfigMaps(systemNamespace).Delete(ctx, prismName+"-settings", metav1.DeleteOptions{}) == nil
	if forgot || !prism.options.sameAs(setup.Prism) {
		if err := prism.Stop(ctx); err != nil {
			return prism, err
		}
	}
	if !prism.options.sameAs(setup.Prism) {
		// The brake outlasts a restart, so one that an earlier setup's limits put on would hold this one's repairs.
		err := c.Karmada.Kube.CoreV1().ConfigMaps(systemNamespace).Delete(ctx, prismName+"-brake", metav1.DeleteOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return prism, err
		}
	}
	if !slices.Equal(setup.WebhookFlags, c.webhookFlags) {
		c.Component(Webhook).Kill()
		c.webhookFlags = slices.Clone(setup.WebhookFlags)
		if err := c.Component(Webhook).Start(ctx); err != nil {
			return prism, err
		}
	}
	if !slices.Equal(flags, c.controllerManagerFlags) || !c.Component(ControllerManager).Running() {
		if err := c.RestartControllerManager(ctx, flags...); err != nil {
			return prism, err
		}
	}
	prism.options = setup.Prism
	return prism, prism.Start(ctx)
}

// AdmissionManifest returns the shipped configuration of Prism's webhook.
func AdmissionManifest() (string, error) {
	manifest, err := deploy.Manifests.ReadFile("components/admission/webhook.yaml")
	return string(manifest), err
}

// installPrism applies the shipped manifests of a mode, and deletes those of the last mode that it lacks, so
// that Prism never has more rights than a user's installation would give it.
func (c *ControlPlane) installPrism(ctx context.Context, mode string) error {
	if c.prism.mode == mode {
		return nil
	}
	overlay, known := prismOverlays[mode]
	if !known {
		return fmt.Errorf("unknown mode %q: want %s, %s or %s", mode, Observe, Assist, Full)
	}
	out, err := c.Karmada.Kubectl(ctx, "apply", "--kustomize", filepath.Join(c.Root, "artifacts", "deploy", overlay), "--output=json")
	if err != nil {
		return err
	}
	var applied unstructured.UnstructuredList
	if err := applied.UnmarshalJSON([]byte(out)); err != nil {
		return err
	}
	for _, old := range c.prism.objects {
		if slices.ContainsFunc(applied.Items, func(kept unstructured.Unstructured) bool {
			return kept.GetKind() == old.GetKind() && kept.GetNamespace() == old.GetNamespace() && kept.GetName() == old.GetName()
		}) {
			continue
		}
		text, err := old.MarshalJSON()
		if err != nil {
			return err
		}
		if err := c.Karmada.Delete(ctx, "", string(text)); err != nil {
			return err
		}
	}
	// No maintainer runs here, and tests use an API group as soon as they have added it.
	for role, verbs := range map[string]string{"observe": `["get","list","watch"]`, "claims": `["patch"]`} {
		patch := []byte(`{"rules":[{"apiGroups":["*"],"resources":["*"],"verbs":` + verbs + `}]}`)
		_, err := c.Karmada.Kube.RbacV1().ClusterRoles().Patch(ctx, prismName+":"+role+"-added", types.MergePatchType, patch, metav1.PatchOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	// The manifests have reset the Service's address and may have reset the port.
	if _, err := c.Karmada.Kube.CoreV1().Services(systemNamespace).Patch(ctx, prismName, types.MergePatchType,
		[]byte(`{"spec":{"externalName":"localhost"}}`), metav1.PatchOptions{}); err != nil {
		return err
	}
	if c.prism.port != 0 {
		if err := c.routePrism(ctx, c.prism.port); err != nil {
			return err
		}
	}
	config, err := c.Karmada.ConfigForServiceAccount(ctx, systemNamespace, prismName)
	if err != nil {
		return err
	}
	if c.prism.kubeconfig, err = c.Karmada.KubeconfigFor(config); err != nil {
		return err
	}
	c.prism.mode, c.prism.objects = mode, applied.Items
	return nil
}

func (c *ControlPlane) routePrism(ctx context.Context, port int) error {
	c.prism.port = port
	return c.patchAPIService(ctx, PrismAPIService, fmt.Sprintf(`{"spec":{"service":{"port":%d}}}`, port))
}

// UninstallPrism kills every replica and deletes the APIService, which leaves a stock control plane. The next
// start of a replica installs Prism again.
func (c *ControlPlane) UninstallPrism(ctx context.Context) error {
	for _, replica := range c.prism.replicas {
		replica.Kill()
	}
	c.prism.mode = ""
	if err := c.Karmada.Dynamic.Resource(apiServices).Delete(ctx, PrismAPIService, metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}
