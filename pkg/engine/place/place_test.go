package place

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

const (
	static  = `replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}`
	dynamic = `replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Aggregated}`
	onlyAB  = `clusterAffinity: {clusterNames: [a, b]}`
)

func decode(t *testing.T, format string, args ...any) model.Object {
	t.Helper()
	raw, err := yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))
	if err != nil {
		t.Fatal(err)
	}
	object, err := model.Decode(raw)
	if err != nil {
		t.Fatal(err)
	}
	return object
}

func cluster(t *testing.T, name string, pods int, spec string) *model.Cluster {
	return decode(t, `{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: %s}, spec: {%s}, status: {
  apiEnablements: [{groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}]}],
  resourceSummary: {allocatable: {pods: "%d"}}}}`, name, spec, pods).(*model.Cluster)
}

func binding(t *testing.T, replicas int, placement string) *model.Binding {
	return decode(t, `{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: {name: web-deployment, namespace: shop, generation: 1},
  spec: {resource: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: web}, replicas: %d, replicaRequirements: {}, placement: {%s}}}`, replicas, placement).(*model.Binding)
}

func twoClusters(t *testing.T) *store.Store {
	s := store.New()
	s.Put(cluster(t, "a", 10, "region: east"))
	s.Put(cluster(t, "b", 5, ""))
	return s
}

func summary(p Placement) string {
	var parts []string
	for _, c := range p.Clusters {
		parts = append(parts, fmt.Sprintf("%s=%d", c.Name, c.Replicas))
	}
	for _, r := range p.Rejected {
		parts = append(parts, r.Reason+":"+strings.Join(r.Clusters, ","))
	}
	for _, flag := range []struct {
		name string
		set  bool
	}{{"predicted", p.Predicted}, {"failed", p.Failure != ""}, {"waiting", p.Waiting != ""}} {
		if flag.set {
			parts = append(parts, flag.name)
		}
	}
	return strings.Join(parts, " ")
}

func expect(t *testing.T, p Placement, want string) {
	t.Helper()
	if got := summary(p); got != want {
		t.Errorf("got %q, want %q (%+v)", got, want, p)
	}
}

func readsCapacity(s *store.Store, r *store.Reader) bool {
	probe := s.Reader()
	for _, cluster := range s.Reader().Clusters() {
		probe.Capacity(cluster.Name)
	}
	return slices.ContainsFunc(probe.Topics(), func(topic store.Topic) bool { return slices.Contains(r.Topics(), topic) })
}

func TestAPredictionComesTrue(t *testing.T) {
	for name, c := range map[string]struct {
		replicas        int
		placement, want string
		capacity        bool
	}{
		"duplicated":     {3, ``, "a=3 b=3", false},
		"no replicas":    {0, ``, "Weight:a,b", false},
		"affinity":       {3, `clusterAffinity: {clusterNames: [b]}`, "b=3 Affinity:a", false},
		"equal weights":  {4, static, "a=2 b=2", false},
		"no weight":      {4, strings.Replace(static, "}", ", weightPreference: {staticWeightList: [{targetCluster: {clusterNames: [b]}, weight: 1}]}}", 1), "b=4 Weight:a", false},
		"aggregated":     {4, dynamic, "a=4 Resources:b", true},
		"one cluster":    {1, `spreadConstraints: [{spreadByField: cluster, minGroups: 1, maxGroups: 1}]`, "a=1 SpreadConstraint:b", true},
		"no region":      {1, `spreadConstraints: [{spreadByField: region, minGroups: 1, maxGroups: 2}, {spreadByField: cluster, minGroups: 1, maxGroups: 2}]`, "a=1 SpreadConstraint:b", true},
		"fallback term":  {1, `clusterAffinities: [{affinityName: first, clusterNames: [z]}, {affinityName: second, clusterNames: [b]}]`, "b=1 Affinity:a", false},
		"overflow":       {12, dynamic + `, clusterAffinities: [{affinityName: main, clusterNames: [b], overflowAffinities: [{affinityName: spare, clusterNames: [a]}]}]`, "a=7 b=5", true},
		"overflow spare": {2, dynamic + `, clusterAffinities: [{affinityName: main, clusterNames: [b], overflowAffinities: [{affinityName: spare, clusterNames: [a]}]}]`, "b=2 Affinity:a", true},
	} {
		t.Run(name, func(t *testing.T) {
			s, b := twoClusters(t), binding(t, c.replicas, c.placement)
			r := s.Reader()
			expect(t, Plan(r, karmada.Settings{}, nil, b), c.want+" predicted")
			if readsCapacity(s, r) != c.capacity {
				t.Errorf("the prediction depends on capacity: %t", !c.capacity)
			}
			scheduled := Reschedule(r, karmada.Settings{}, b)
			if !sameRequest(&scheduled.Spec, &binding(t, c.replicas, c.placement).Spec) || !b.Annotations.IsZero() {
				t.Error("scheduling changed its input")
			}
			if Reschedule(r, karmada.Settings{}, scheduled) != scheduled {
				t.Error("a second pass changed the binding")
			}
			r = s.Reader()
			expect(t, Plan(r, karmada.Settings{}, scheduled, scheduled), c.want)
			if readsCapacity(s, r) {
				t.Error("the real schedule depends on capacity")
			}
		})
	}
}

func TestFilters(t *testing.T) {
	s := twoClusters(t)
	s.Put(cluster(t, "tainted", 1, "taints: [{key: gpu, effect: NoSchedule}]"))
	bare, leaving := cluster(t, "bare", 1, ""), cluster(t, "leaving", 1, "")
	bare.Object.Status.APIEnablements = nil
	leaving.Terminating, leaving.Object.DeletionTimestamp = true, &metav1.Time{Time: metav1.Unix(1, 0).Time}
	s.Put(bare)
	s.Put(leaving)
	b := binding(t, 1, "")
	b.Spec.GracefulEvictionTasks = []workv1alpha2.GracefulEvictionTask{{FromCluster: "b"}}
	expect(t, Plan(s.Reader(), karmada.Settings{}, nil, b), "a=1 Eviction:b MissingAPI:bare Taint:tainted Terminating:leaving predicted")
}

func TestWorkloadAntiAffinity(t *testing.T) {
	s, b, peer := twoClusters(t), binding(t, 1, ""), binding(t, 1, "")
	b.Spec.WorkloadAffinityGroups = &workv1alpha2.WorkloadAffinityGroups{AntiAffinityGroup: "tier=db"}
	peer.Name, peer.Spec.WorkloadAffinityGroups, peer.Spec.Clusters = "db-deployment", b.Spec.WorkloadAffinityGroups, []workv1alpha2.TargetCluster{{Name: "a"}}
	s.Put(peer)
	expect(t, Plan(s.Reader(), karmada.Settings{Gates: karmada.Gates{karmada.WorkloadAffinity: true}}, nil, b), "b=1 WorkloadAffinity:a predicted")
}

func TestChangesToAScheduledBinding(t *testing.T) {
	const terms = `clusterAffinities: [{affinityName: first, clusterNames: [%s]}, {affinityName: second, clusterNames: [%s]}]`
	for name, c := range map[string]struct {
		before, after string
		replicas      int
		want          string
	}{
		"scaled":             {``, ``, 5, "a=5 b=5 predicted"},
		"same clusters":      {``, onlyAB, 4, "a=4 b=4 predicted"},
		"no fit clears":      {``, `clusterAffinity: {clusterNames: [z]}`, 4, "Affinity:a,b predicted failed"},
		"no room keeps":      {dynamic, dynamic, 99, "a=4 Resources:b predicted failed"},
		"unmet spread keeps": {``, `spreadConstraints: [{spreadByField: cluster, minGroups: 3, maxGroups: 3}]`, 4, "a=4 b=4 predicted failed"},
		"no way back":        {fmt.Sprintf(terms, "z", "b"), fmt.Sprintf(terms, "a", "b"), 4, "b=4 Affinity:a"},
		"term in use":        {fmt.Sprintf(terms, "z", "b"), fmt.Sprintf(terms, "z", "a"), 4, "a=4 Affinity:b predicted"},
		"core panics":        {``, `spreadConstraints: [{spreadByField: cluster, maxGroups: -1}]`, 4, "a=4 b=4 predicted failed"},
	} {
		t.Run(name, func(t *testing.T) {
			r := twoClusters(t).Reader()
			current := Reschedule(r, karmada.Settings{}, binding(t, 4, c.before))
			desired, edited := *current, binding(t, c.replicas, c.after)
			desired.Spec.Placement, desired.Spec.Replicas = edited.Spec.Placement, edited.Spec.Replicas
			expect(t, Plan(r, karmada.Settings{}, current, &desired), c.want)
			settled := Reschedule(r, karmada.Settings{}, &desired)
			expect(t, Plan(r, karmada.Settings{}, settled, settled), strings.Replace(c.want, " predicted", "", 1))
		})
	}
}

func TestALaterClusterIsNotUsed(t *testing.T) {
	s := twoClusters(t)
	divided, unfit := Reschedule(s.Reader(), karmada.Settings{}, binding(t, 6, static)), Reschedule(s.Reader(), karmada.Settings{}, binding(t, 1, `clusterAffinity: {clusterNames: [c]}`))
	s.Put(cluster(t, "c", 10, ""))
	expect(t, Plan(s.Reader(), karmada.Settings{}, divided, divided), "a=3 b=3 NotRescheduled:c")
	expect(t, Plan(s.Reader(), karmada.Settings{}, unfit, unfit), "Affinity:a,b NotRescheduled:c failed")

	asked, earlier := metav1.Unix(2, 0), metav1.Unix(1, 0)
	divided.Spec.RescheduleTriggeredAt, divided.Status.LastScheduledTime = &asked, &earlier
	expect(t, Plan(s.Reader(), karmada.Settings{}, divided, divided), "a=2 b=2 c=2 predicted")
	divided = Reschedule(s.Reader(), karmada.Settings{}, divided)
	expect(t, Plan(s.Reader(), karmada.Settings{}, divided, divided), "a=2 b=2 c=2")
}

func TestWaiting(t *testing.T) {
	r := twoClusters(t).Reader()
	suspended, foreign, refused := binding(t, 1, ""), binding(t, 1, ""), binding(t, 1, "")
	yes := true
	suspended.Spec.Suspension = &workv1alpha2.Suspension{Scheduling: &yes}
	foreign.Spec.SchedulerName = "other"
	for _, b := range []*model.Binding{suspended, foreign} {
		expect(t, Plan(r, karmada.Settings{}, b, b), "NotRescheduled:a,b waiting")
		if Reschedule(r, karmada.Settings{}, b) != b {
			t.Error("the default scheduler took a binding that is not its own")
		}
	}
	refused.Status.Conditions = []metav1.Condition{{Type: workv1alpha2.Scheduled, Status: metav1.ConditionFalse, Reason: workv1alpha2.BindingReasonQuotaExceeded}}
	refused.Status.Conditions[0].Message = "over the quota"
	if p := Plan(r, karmada.Settings{}, refused, refused); !p.Refused || p.Failure != "over the quota" || p.Predicted || len(p.Clusters) > 0 {
		t.Errorf("the scheduler's refusal lost to a prediction: %+v", p)
	}
}
