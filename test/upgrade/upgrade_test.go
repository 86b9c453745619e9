//go:build upgrade

// Package upgrade moves a real Karmada to its next version under a Prism that runs in full.
package upgrade

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/test/controlplane"
)

const graciously = `{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: old},
  spec: {resourceSelectors: [{apiVersion: apps/v1, kind: StatefulSet}], placement: {}, propagateDeps: true,
    failover: {application: {decisionConditions: {}, purgeMode: Graciously}}}}`

func TestAnUpgradeOfKarmadaIsNoOutage(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	g.SetDefaultEventuallyTimeout(2 * time.Minute)
	g.SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	from := os.Getenv("UPGRADE_FROM")
	g.Expect(from).NotTo(BeEmpty(), "run make test-upgrade")
	plane, err := controlplane.Start(ctx, controlplane.Options{Members: 2, NoFsync: true, KarmadaVersion: from})
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { plane.Stop(t.Failed()) }()
	prism, err := plane.Switch(ctx, controlplane.Setup{Prism: controlplane.PrismOptions{Mode: controlplane.Full}})
	g.Expect(err).NotTo(HaveOccurred())
	kubectl := func(line string) (string, error) { return plane.Karmada.Kubectl(ctx, strings.Fields(line)...) }
	g.Expect(plane.ApplyPoliciesFirst(ctx, namespace, shop)).To(Succeed())
	f := &fleet{plane: plane}
	g.Expect(f.edit(ctx, objects...)).To(Succeed())
	uids, pid := f.uids(g), prism.PID()

	g.Expect(plane.Karmada.Apply(ctx, namespace, graciously)).To(Succeed())
	out, err := kubectl("prism check -A --karmada-version=v1.19")
	g.Expect(err).To(HaveOccurred())
	g.Expect(out).To(MatchRegexp(`(?s)RefusedAfterUpgrade +PropagationPolicy shop/old.*1 error`))

	f.whileEditing(t, "the upgrade", objects, func(ctx context.Context) error { return plane.UpgradeKarmada(ctx) })
	g.Eventually(kubectl).WithArguments("get effectivesetting karmada-version -o jsonpath={.status.value}").Should(Equal("v1.19"))
	out, _ = kubectl("prism check -A")
	g.Expect(out).To(MatchRegexp(`(?s)PurgeModeRemoved +PropagationPolicy shop/old.*1 error`))
	// As it is, Karmada's webhook would not even let its finalizer be removed.
	g.Expect(kubectl(`patch pp old -n shop --type=merge -p {"spec":{"failover":{"application":{"purgeMode":"Gracefully"}}}}`)).Error().NotTo(HaveOccurred())
	g.Expect(kubectl("delete pp old -n shop --timeout=2m")).Error().NotTo(HaveOccurred())
	g.Expect(plane.Karmada.Apply(ctx, namespace, graciously)).To(MatchError(ContainSubstring("Graciously")))
	g.Eventually(kubectl).WithArguments("prism check -A --fail-on=warning").ShouldNot(BeEmpty())

	f.whileEditing(t, "fields that nothing uses", objects, func(context.Context) error { return inventFields(kubectl) })
	g.Expect(kubectl("get rb web-deployment -n shop -o jsonpath={.spec.pace}")).To(Equal("Normal"))
	g.Eventually(kubectl).WithArguments("prism check -A --fail-on=warning").ShouldNot(BeEmpty())

	// No webhook rewrites a ClusterOverridePolicy, so this one keeps a field that Karmada's own types lack.
	f.whileEditing(t, "a field in use", objects[1:], func(context.Context) error {
		_, err := kubectl(`patch cop tint --type=merge -p {"spec":{"pace":"Slow"}}`)
		return err
	})
	out, err = kubectl("prism check -A")
	g.Expect(err).To(HaveOccurred())
	g.Expect(out).To(MatchRegexp(`(?s)UnknownField +Deployment shop/web.*spec.pace.*1 error`))
	g.Expect(kubectl(`patch cop tint --type=merge -p {"spec":{"pace":"Normal"}}`)).Error().NotTo(HaveOccurred())
	g.Expect(f.edit(ctx, objects...)).To(Succeed())

	g.Expect(f.uids(g)).To(Equal(uids))
	g.Expect(prism.PID()).To(Equal(pid))
}

// inventFields gives each CRD that decides a write a field with a default, which every object then has.
func inventFields(kubectl func(string) (string, error)) error {
	for _, crd := range []string{
		"propagationpolicies.policy", "clusterpropagationpolicies.policy", "overridepolicies.policy",
		"clusteroverridepolicies.policy", "resourcebindings.work", "clusterresourcebindings.work", "works.work",
	} {
		versions, err := kubectl("get crd " + crd + ".karmada.io -o jsonpath={.spec.versions[*].name}")
		if err != nil {
			return err
		}
		path := fmt.Sprintf("/spec/versions/%d/schema/openAPIV3Schema/properties/spec/properties/pace", len(strings.Fields(versions))-1)
		patch := `[{"op":"add","path":"` + path + `","value":{"type":"string","default":"Normal"}}]`
		if _, err := kubectl("patch crd " + crd + ".karmada.io --type=json -p " + patch); err != nil {
			return err
		}
	}
	return nil
}
