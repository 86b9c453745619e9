package plans

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/go-openapi/jsonpointer"
	appsv1alpha1 "github.com/karmada-io/karmada/pkg/apis/apps/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util"
	"sigs.k8s.io/yaml"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

const timeout = "--timeout=10m"

// operation is one of a JSON patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value *any   `json:"value,omitempty"`
}

func test(path string, value any) operation { return operation{"test", path, &value} }
func add(path string, value any) operation  { return operation{"add", path, &value} }
func remove(path string) operation          { return operation{Op: "remove", Path: path} }

func patch(key model.Key, operations ...operation) prism.PlanCommand {
	text, _ := json.Marshal(operations) // API types always encode.
	return prism.PlanCommand{
		Args: slices.Concat(
			[]string{"patch", typedName(key)},
			inNamespace(key.Namespace),
			[]string{"--type=json", "-p", string(text)},
		),
	}
}

func typedName(key model.Key) string {
	return strings.TrimSuffix(strings.ToLower(key.Kind)+"."+key.Group, ".") + "/" + key.Name
}

func inNamespace(namespace string) []string {
	if namespace == "" {
		return nil
	}
	return []string{"-n", namespace}
}

// each returns the commands for the binding of each object.
func each(objects []*engine.Result, commandsFor func(*model.Binding) []prism.PlanCommand) (commands []prism.PlanCommand) {
	for _, result := range objects {
		commands = append(commands, commandsFor(result.Binding)...)
	}
	return commands
}

// waitUntil returns a command for each namespace.
func waitUntil(goal string, objects []*engine.Result) (commands []prism.PlanCommand) {
	names := map[string][]string{}
	for _, result := range objects {
		names[result.Key.Namespace] = append(names[result.Key.Namespace], typedName(result.Key))
	}
	for _, namespace := range slices.Sorted(maps.Keys(names)) {
		slices.Sort(names[namespace])
		args := slices.Concat([]string{"prism", "wait"}, inNamespace(namespace), names[namespace], []string{"--for=" + goal, timeout})
		commands = append(commands, prism.PlanCommand{Args: args})
	}
	return commands
}

// rebalancer makes one and deletes it again, as it runs only once and would be in the way of the next.
func rebalancer(name string, objects []*engine.Result) []prism.PlanCommand {
	if len(objects) == 0 {
		return nil
	}
	name = producer + "-" + name
	var spec appsv1alpha1.WorkloadRebalancerSpec
	for _, result := range objects {
		r := result.View.Spec.Resource
		spec.Workloads = append(
			spec.Workloads,
			appsv1alpha1.ObjectReference{APIVersion: r.APIVersion, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name},
		)
	}
	text, _ := yaml.Marshal(map[string]any{ // API types always encode.
		"apiVersion": appsv1alpha1.GroupVersion.String(), "kind": karmada.RebalancerKind.Kind,
		"metadata": map[string]string{"name": name}, "spec": spec,
	})
	typed := typedName(model.Key{Group: karmada.RebalancerKind.Group, Kind: karmada.RebalancerKind.Kind, Name: name})
	return []prism.PlanCommand{
		{Args: []string{"create", "-f", "-"}, Input: string(text)},
		{Args: []string{"wait", typed, "--for=jsonpath={.status.finishTime}", timeout}},
		{Args: []string{"delete", typed}},
	}
}

// restore gives a binding, which is now as given, its former term and clusters. The scheduler does not check
// those of a divided workload, so the patches hold only while the placement and the replicas are as they were.
func restore(former, now *model.Binding) []prism.PlanCommand {
	const applied = util.PolicyPlacementAnnotation
	unchanged := []operation{test("/metadata/annotations/"+jsonpointer.Escape(applied), now.Annotations.Get(applied))}
	if former.Spec.Replicas > 0 {
		unchanged = append(unchanged, test("/spec/replicas", former.Spec.Replicas))
	}
	return append(setTerm(now, former.Status.SchedulerObservedAffinityName, unchanged...),
		patch(former.Key, append(unchanged, add(clustersPath, former.Spec.Clusters))...))
}

// setTerm tells the scheduler at which clusterAffinities term to start.
func setTerm(b *model.Binding, term string, tests ...operation) []prism.PlanCommand {
	if b.Status.SchedulerObservedAffinityName == term {
		return nil
	}
	command := patch(b.Key, append(slices.Clone(tests), add("/status/schedulerObservingAffinityName", term))...)
	command.Args = append(command.Args, "--subresource=status")
	return []prism.PlanCommand{command}
}

func withCommands(steps []prism.PlanStep) []prism.PlanStep {
	return slices.DeleteFunc(steps, func(step prism.PlanStep) bool { return len(step.Commands) == 0 })
}
