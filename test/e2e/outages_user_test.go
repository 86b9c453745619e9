package e2e

import (
	"encoding/json"
	"slices"

	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util/names"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/karmada-prism/prism/test/controlplane"
)

// patientUser acts in one namespace, and sends each request again until the control plane takes it.
type patientUser struct {
	namespace string
	// waitsForWorks gives Karmada's binding controller the time to pass preservation on, which full must do without.
	waitsForWorks bool
}

func (u patientUser) workload() thing {
	return thing{"apps/v1", "Deployment", u.namespace, intentWorkload}
}

func (u patientUser) config(name string) thing { return thing{"v1", "ConfigMap", u.namespace, name} }

func (u patientUser) perform(action userAction) {
	i, config := action.intent, u.config(action.config)
	switch action.verb {
	case editImage, scaleWorkload, changeMounts, createWorkload:
		u.put(u.workload(), u.workloadManifest(i))
	case replaceObject:
		for range 2 {
			Eventually(func() (string, error) {
				return plane.Karmada.KubectlWithInput(ctx, u.workloadManifest(i), "replace", "--validate=false", "-f", "-")
			}).Should(ContainSubstring("replaced"))
		}
	case moveWorkload, togglePreserve:
		u.putPolicy(i)
	case deleteWorkload:
		u.delete(u.workload(), metav1.DeletePropagationBackground)
	case orphanWorkload:
		u.delete(u.workload(), metav1.DeletePropagationOrphan)
		u.put(u.workload(), u.workloadManifest(i))
	case editAndRetire:
		u.put(u.workload(), u.workloadManifest(i))
		u.putPolicy(i)
		u.awaitImage(i)
		u.deleteOncePreserved(i)
	case preserveAndDelete:
		u.putPolicy(i)
		u.deleteOncePreserved(i)
	case deleteConfig:
		u.delete(config, metav1.DeletePropagationBackground)
	case orphanConfig:
		u.delete(config, metav1.DeletePropagationOrphan)
		fallthrough
	case writeConfig:
		u.put(config, config.manifest(tree{}, tree{"data": tree{"value": i.data[config.name]}}))
	}
}

func (u patientUser) workloadManifest(i intent) string {
	var mounts []thing
	for _, name := range i.mounts {
		mounts = append(mounts, u.config(name))
	}
	fields := deploymentFields(intentWorkload, mounts...)
	spec := fields["spec"].(tree)
	spec["replicas"] = i.replicas
	spec["template"].(tree)["spec"].(tree)["containers"] = []tree{{"name": "main", "image": i.image}}
	return u.workload().manifest(tree{}, fields)
}

func (u patientUser) putPolicy(i intent) {
	placement := tree{"clusterAffinity": tree{"clusterNames": i.clusters}}
	if i.divided {
		placement["replicaScheduling"] = tree{"replicaSchedulingType": "Divided", "replicaDivisionPreference": "Weighted"}
	}
	policy := thing{"policy.karmada.io/v1alpha1", "PropagationPolicy", u.namespace, intentWorkload}
	u.put(policy, policy.manifest(tree{}, tree{"spec": tree{
		"resourceSelectors": byName(u.workload()), "placement": placement, "propagateDeps": true,
		"conflictResolution": "Overwrite", "preserveResourcesOnDeletion": i.preserve,
	}}))
}

func (u patientUser) put(t thing, manifest string) {
	Eventually(func() error {
		_, err := t.client(plane.Karmada).Patch(ctx, t.name, types.MergePatchType, []byte(manifest), metav1.PatchOptions{})
		if !apierrors.IsNotFound(err) {
			return err
		}
		objects, err := controlplane.Decode(manifest)
		if err == nil {
			_, err = t.client(plane.Karmada).Create(ctx, objects[0], metav1.CreateOptions{})
		}
		return err
	}).Should(Succeed(), "write %s", t)
}

func (u patientUser) delete(t thing, propagation metav1.DeletionPropagation) {
	Eventually(func() error {
		return client.IgnoreNotFound(t.client(plane.Karmada).Delete(ctx, t.name, metav1.DeleteOptions{PropagationPolicy: &propagation}))
	}).Should(Succeed(), "delete %s", t)
	expectGone(plane.Karmada, t)
}

func (u patientUser) awaitImage(i intent) {
	for _, member := range plane.Members {
		if slices.Contains(i.clusters, member.Name) {
			Eventually(u.workload().field(member, "spec", "template", "spec", "containers")).
				Should(ConsistOf(HaveKeyWithValue("image", i.image)), "the image of %s in %s", u.workload(), member.Name)
		}
	}
}

func (u patientUser) deleteOncePreserved(i intent) {
	preserving := []thing{u.workload().binding()}
	if u.waitsForWorks {
		i.deployed = true
		for _, member := range plane.Members {
			for _, t := range []thing{u.workload(), u.config("a"), u.config("b")} {
				if i.copies()[member.Name+"/"+t.name] != "" {
					preserving = append(preserving, t.work(member))
				}
			}
		}
	}
	for _, t := range preserving {
		Eventually(t.field(plane.Karmada, "spec", "preserveResourcesOnDeletion")).Should(BeTrue(), "%s preserves", t)
	}
	u.delete(u.workload(), metav1.DeletePropagationBackground)
}

// leave deletes all that the user made, orphaned bindings too.
func (u patientUser) leave() {
	for _, t := range []thing{u.workload(), u.config("a"), u.config("b")} {
		for _, doomed := range []thing{t, t.binding()} {
			Expect(doomed.client(plane.Karmada).Delete(ctx, doomed.name, metav1.DeleteOptions{})).To(Or(Succeed(), beNotFound()))
		}
	}
}

// copyOf names the member's copy that a Work writes, as holdings do.
func copyOf(work *workv1alpha1.Work) (namespace, key string, err error) {
	var manifest metav1.PartialObjectMetadata
	if err := json.Unmarshal(work.Spec.Workload.Manifests[0].Raw, &manifest); err != nil {
		return "", "", err
	}
	cluster, err := names.GetClusterName(work.Namespace)
	return manifest.Namespace, cluster + "/" + manifest.Name, err
}
