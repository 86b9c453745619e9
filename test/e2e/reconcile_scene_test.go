package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util/names"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/test/controlplane"
)

// scene is a spec's namespace. Its name is also the value of the scene label, and prefixes cluster-scoped names.
type scene struct{ ns string }

// tree is a part of a manifest.
type tree = map[string]any

func newScene() scene {
	GinkgoHelper()
	return scene{newNamespace()}
}

// thing names an object, on the control plane or in a member.
type thing struct{ apiVersion, kind, namespace, name string }

func (t thing) String() string { return t.kind + " " + t.namespace + "/" + t.name }

func (t thing) manifest(metadata, fields tree) string {
	GinkgoHelper()
	object := tree{"apiVersion": t.apiVersion, "kind": t.kind, "metadata": metadata}
	metadata["name"] = t.name
	if t.namespace != "" {
		metadata["namespace"] = t.namespace
	}
	for key, value := range fields {
		object[key] = value
	}
	data, err := json.Marshal(object)
	Expect(err).NotTo(HaveOccurred())
	return string(data)
}

// create applies a template that has the scene's label.
func (s scene) create(t thing, fields tree) thing {
	GinkgoHelper()
	applyYAML(s.ns, t.manifest(tree{"labels": tree{"scene": s.ns}}, fields))
	return t
}

func (s scene) configMap(name string) thing {
	GinkgoHelper()
	return s.create(thing{"v1", "ConfigMap", s.ns, name}, tree{"data": tree{"from": "karmada"}})
}

func (s scene) clusterRole(name string) thing {
	GinkgoHelper()
	return s.create(thing{"rbac.authorization.k8s.io/v1", "ClusterRole", "", s.ns + "-" + name}, nil)
}

func (s scene) deployment(name string, mounts ...thing) thing {
	GinkgoHelper()
	return s.create(thing{"apps/v1", "Deployment", s.ns, name}, deploymentFields(name, mounts...))
}

func deploymentFields(name string, mounts ...thing) tree {
	volumes := []tree{}
	for _, mount := range mounts {
		if mount.kind == "PersistentVolumeClaim" {
			volumes = append(volumes, tree{"name": mount.name, "persistentVolumeClaim": tree{"claimName": mount.name}})
		} else {
			volumes = append(volumes, tree{"name": mount.name, "configMap": tree{"name": mount.name}})
		}
	}
	return tree{"spec": tree{
		"replicas": 1, "selector": tree{"matchLabels": tree{"app": name}},
		"template": tree{
			"metadata": tree{"labels": tree{"app": name}},
			"spec":     tree{"volumes": volumes, "containers": []tree{{"name": "main", "image": "nginx:1"}}},
		},
	}}
}

// widgetKind installs a CRD of the scene's own on the servers. The first version is the stored one.
func (s scene) widgetKind(servers []*controlplane.APIServer, versions ...string) thing {
	GinkgoHelper()
	kindsChanged = true
	var served []tree
	for i, version := range versions {
		served = append(served, tree{"name": version, "served": true, "storage": i == 0, "schema": tree{
			"openAPIV3Schema": tree{"type": "object", "x-kubernetes-preserve-unknown-fields": true},
		}})
	}
	crd := thing{"apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "widgets." + s.group()}
	text := crd.manifest(tree{}, tree{"spec": tree{
		"group": s.group(), "scope": "Namespaced", "names": tree{"kind": "Widget", "plural": "widgets"}, "versions": served,
	}})
	for _, server := range servers {
		Expect(server.Apply(ctx, "", text)).To(Succeed())
		DeferCleanup(func() { Expect(server.Delete(ctx, "", text)).To(Succeed()) })
	}
	expectAPIEnabled(member1, s.group()+"/"+versions[0])
	return crd
}

func (s scene) group() string { return s.ns + ".example.com" }

func (s scene) widget(version, name string) thing {
	GinkgoHelper()
	return s.create(thing{s.group() + "/" + version, "Widget", s.ns, name}, tree{"spec": tree{"size": 1}})
}

// placing describes a propagation policy.
type placing struct {
	name        string
	clusterWide bool
	selects     []tree
	// to defaults to member1.
	to        []*controlplane.APIServer
	onUnmatch string
	spec      tree
}

func (s scene) policy(p placing) thing {
	GinkgoHelper()
	t := thing{"policy.karmada.io/v1alpha1", "PropagationPolicy", s.ns, p.name}
	if p.clusterWide {
		t = thing{t.apiVersion, "ClusterPropagationPolicy", "", s.ns + "-" + p.name}
	}
	if p.to == nil {
		p.to = on(member1)
	}
	var clusters []string
	for _, member := range p.to {
		clusters = append(clusters, member.Name)
	}
	spec := tree{"resourceSelectors": p.selects, "placement": tree{"clusterAffinity": tree{"clusterNames": clusters}}}
	for key, value := range p.spec {
		spec[key] = value
	}
	metadata := tree{}
	if p.onUnmatch != "" {
		metadata["annotations"] = tree{prismv1alpha1.OnUnmatchAnnotation: p.onUnmatch}
	}
	applyYAML(s.ns, t.manifest(metadata, tree{"spec": spec}))
	return t
}

// override makes an OverridePolicy that sets the label tint. Selectors and target may be nil.
func (s scene) override(tint string, selects []tree, target tree) thing {
	GinkgoHelper()
	rule := tree{"overriders": tree{"labelsOverrider": []tree{{"operator": "add", "value": tree{"tint": tint}}}}}
	spec := tree{"overrideRules": []tree{rule}}
	if target != nil {
		rule["targetCluster"] = target
	}
	if selects != nil {
		spec["resourceSelectors"] = selects
	}
	t := thing{"policy.karmada.io/v1alpha1", "OverridePolicy", s.ns, "tint"}
	applyYAML(s.ns, t.manifest(tree{}, tree{"spec": spec}))
	return t
}

func on(servers ...*controlplane.APIServer) []*controlplane.APIServer { return servers }

func byName(things ...thing) []tree {
	var selectors []tree
	for _, t := range things {
		selectors = append(selectors, tree{"apiVersion": t.apiVersion, "kind": t.kind, "namespace": t.namespace, "name": t.name})
	}
	return selectors
}

// byLabel selects the scene's objects of a kind, or with "*", of all.
func (s scene) byLabel(apiVersion, kind string) []tree {
	return []tree{{"apiVersion": apiVersion, "kind": kind, "labelSelector": tree{"matchLabels": tree{"scene": s.ns}}}}
}

func (s scene) everything() []tree { return s.byLabel("*", "*") }

func (s scene) nothing() []tree { return byName(thing{"v1", "ConfigMap", s.ns, "nothing"}) }

func (t thing) in(server *controlplane.APIServer) func() (*unstructured.Unstructured, error) {
	return func() (*unstructured.Unstructured, error) {
		return t.client(server).Get(ctx, t.name, metav1.GetOptions{})
	}
}

// client does without discovery, which would double the requests of every poll.
func (t thing) client(server *controlplane.APIServer) dynamic.ResourceInterface {
	resource, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(t.apiVersion, t.kind))
	return server.Dynamic.Resource(resource).Namespace(t.namespace)
}

// field returns a getter of one field, nil if it is not set.
func (t thing) field(server *controlplane.APIServer, path ...string) func() (any, error) {
	return func() (any, error) {
		object, err := t.in(server)()
		if err != nil {
			return nil, err
		}
		value, _, err := unstructured.NestedFieldNoCopy(object.Object, path...)
		return value, err
	}
}

func (t thing) tint(member *controlplane.APIServer) func() (any, error) {
	return t.field(member, "metadata", "labels", "tint")
}

func (t thing) tryPatch(ctx context.Context, patch string) error {
	_, err := t.client(plane.Karmada).Patch(ctx, t.name, types.MergePatchType, []byte(patch), metav1.PatchOptions{FieldManager: "another-tool"})
	return err
}

func (t thing) patch(format string, args ...any) {
	GinkgoHelper()
	Expect(t.tryPatch(ctx, fmt.Sprintf(format, args...))).To(Succeed())
}

// leaveScene takes off the label by which byLabel selects.
func (t thing) leaveScene() {
	GinkgoHelper()
	t.patch(`{"metadata":{"labels":{"scene":null}}}`)
}

func (t thing) remove() {
	GinkgoHelper()
	Expect(plane.Karmada.Delete(ctx, t.namespace, t.manifest(tree{}, nil))).To(Succeed())
}

func (t thing) binding() thing {
	kind := workv1alpha2.ResourceKindResourceBinding
	if t.namespace == "" {
		kind = workv1alpha2.ResourceKindClusterResourceBinding
	}
	return thing{workv1alpha2.GroupVersion.String(), kind, t.namespace, names.GenerateBindingName(t.kind, t.name)}
}

func (t thing) work(member *controlplane.APIServer) thing {
	return thing{
		workv1alpha1.GroupVersion.String(), workv1alpha1.ResourceKindWork,
		names.GenerateExecutionSpaceName(member.Name), names.GenerateWorkName(t.kind, t.name, t.namespace),
	}
}

// onlyMember returns which of the first two members got an object that is placed in one of them, and the other.
func (t thing) onlyMember() (in, other *controlplane.APIServer) {
	GinkgoHelper()
	in, other = member1, member2
	if _, err := t.work(in).in(plane.Karmada)(); err != nil {
		in, other = other, in
	}
	expectIn(in, t)
	return in, other
}

func (t thing) view() (prismv1alpha1.EffectiveBindingStatus, error) {
	group := schema.FromAPIVersionAndKind(t.apiVersion, t.kind).Group
	return bindingStatus(t.namespace, prismv1alpha1.ViewName(group, t.kind, t.name))()
}

// events returns a getter of the Events on the object that have a reason.
func (t thing) events(reason string) func() ([]corev1.Event, error) {
	return func() ([]corev1.Event, error) {
		list, err := kubeClient.CoreV1().Events(t.namespace).List(ctx, metav1.ListOptions{
			FieldSelector: "involvedObject.kind=" + t.kind + ",involvedObject.name=" + t.name + ",reason=" + reason,
		})
		return slices.DeleteFunc(list.Items, func(e corev1.Event) bool { return e.Source.Component != "karmada-prism" }), err
	}
}
