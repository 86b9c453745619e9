package place

import (
	"testing"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// No file can bring these about: they need a history, or a policy that Karmada's webhook did not see.
func TestRemediesForWhatOnlyAControlPlaneHas(t *testing.T) {
	const terms = "clusterAffinities: [{affinityName: home, clusterNames: [a]}, {affinityName: spare, clusterNames: " +
		"[c]}]"
	for name, c := range map[string]struct {
		placement, says string
		before, fix     func(*model.Binding)
	}{
		"no preference": {
			"replicaScheduling: {replicaSchedulingType: Divided}", "replicaDivisionPreference to Weighted",
			func(*model.Binding) {},
			func(b *model.Binding) { b.Spec.Placement.ReplicaScheduling.ReplicaDivisionPreference = "Weighted" },
		},
		"the last term fails, and the first fits again": {
			terms, `"home" fits again, but Karmada does not go back by itself. To bring it back, use a Workload`,
			func(b *model.Binding) {
				b.Status.SchedulerObservedAffinityName, b.Status.LastScheduledTime = "spare", new(metav1.Unix(1, 0))
			},
			func(b *model.Binding) { b.Spec.RescheduleTriggeredAt = new(metav1.Unix(2, 0)) },
		},
		"it is evicted from its only cluster": {
			"clusterAffinity: {clusterNames: [a]}",
			"It has to leave a. Change placement.clusterAffinity.clusterNames so that it lets in a cluster such as b.",
			func(b *model.Binding) {
				b.Spec.GracefulEvictionTasks = []workv1alpha2.GracefulEvictionTask{{FromCluster: "a"}}
			},
			func(b *model.Binding) { b.Spec.Placement.ClusterAffinity.ClusterNames = []string{"a", "b"} },
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, r, b := NewWithT(t), twoClusters(t).Reader(), binding(t, 2, c.placement)
			settings := karmada.Settings{Version: karmada.Linked}
			c.before(b)
			g.Expect(schedule(r, settings, b).err).To(HaveOccurred())
			g.Expect(remedy(r, settings, b)).To(ContainSubstring(c.says))
			c.fix(b)
			g.Expect(schedule(r, settings, b).err).NotTo(HaveOccurred())
		})
	}
}
