package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/plugin/backend"
	"github.com/karmada-prism/prism/pkg/plugin/display"
)

// deferredChanges are the findings about changes that wait for a restart of
// Karmada's controller manager, or for full mode.
var deferredChanges = []finding.Reason{
	finding.LazyChangeWaiting, finding.PreemptionWaiting, finding.HandoverRefused, finding.WildcardOverrideIgnored,
}

func newActions(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "actions",
		Short: "List the writes that are due, and what waits behind the brake",
		Long: `List the writes that are due, with the mode that makes each and why, and the
changes that wait for a restart of Karmada's controller manager or for full mode.
Run it before you change Prism's mode. It covers every namespace unless -n is given.

Exits 1 if anything is listed, and 2 on an error.`,
		Example: `  kubectl prism actions
  kubectl prism actions --lift-brake=220`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	from, output := addQuerySource(s, command), addFormat(command)
	agreed := command.Flags().Uint("lift-brake", 0, "Lift the brake, if no more than this many objects wait behind it.")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if command.Flags().Changed("lift-brake") {
			if from.offline {
				return errors.New("--lift-brake needs a control plane, so it does not go with --offline")
			}
			return s.liftBrake(command.Context(), *agreed)
		}
		from.allNamespaces = from.allNamespaces || *s.config.Namespace == ""
		answers, namespace, err := from.open(command.Context())
		if err != nil {
			return err
		}
		views, err := answers.Bindings(command.Context(), backend.Filter{Namespace: namespace})
		if err != nil {
			return err
		}
		due := dueIn(views)
		if !output.printData(s.out, due) {
			s.out.Actions(due)
		}
		if len(due.Objects) > 0 {
			return errFlagged
		}
		return nil
	}
	return command
}

func dueIn(views []prism.EffectiveBinding) *display.Due {
	due := &display.Due{Checked: len(views), Objects: []display.DueObject{}}
	for i := range views {
		status := &views[i].Status
		object := display.DueObject{Resource: views[i].Spec.Resource, Actions: status.Actions}
		for _, f := range status.Findings {
			deferred := slices.ContainsFunc(deferredChanges, func(r finding.Reason) bool { return r.Code == f.Reason })
			switch {
			case f.Reason == finding.HeldByBrake.Code:
				object.HeldByBrake = true
				due.HeldByBrake++
			case deferred, f.Reason == finding.WriteStopped.Code:
				object.Findings = append(object.Findings, f)
			}
		}
		for _, cluster := range status.Clusters {
			if cluster.Work == prism.WorkHeld && len(cluster.DriftedPaths) > 0 {
				object.FrozenIn = append(object.FrozenIn, cluster.Name)
			}
		}
		object.Unknown = status.State == prism.StateUnknown
		if len(object.Actions)+len(object.Findings)+len(object.FrozenIn) > 0 || object.Unknown {
			due.Objects = append(due.Objects, object)
		}
	}
	return due
}

// records returns a client for the ConfigMaps in Prism's namespace.
func (s *session) records(ctx context.Context) (dynamic.ResourceInterface, error) {
	config, err := s.restConfig()
	if err != nil {
		return nil, err
	}
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	apiServices := schema.GroupVersionResource{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"}
	registration, err := client.Resource(apiServices).Get(ctx, prism.SchemeGroupVersion.Version+"."+prism.GroupName, metav1.GetOptions{})
	if err != nil {
		return nil, fmt.Errorf("finding Prism's namespace: %w", err)
	}
	namespace, _, _ := unstructured.NestedString(registration.Object, "spec", "service", "namespace")
	return client.Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace(namespace), nil
}

// liftBrake asks the leader to lift the brake, and waits for its answer.
func (s *session) liftBrake(ctx context.Context, agreed uint) error {
	configMaps, err := s.records(ctx)
	if err != nil {
		return err
	}
	request := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:"%d"}}}`, prism.LiftAnnotation, agreed)
	asked, err := configMaps.Patch(ctx, prism.BrakeConfigMap, types.MergePatchType, request, metav1.PatchOptions{})
	if apierrors.IsNotFound(err) {
		s.out.Say("The brake is not on.")
		return nil
	}
	if err != nil {
		return fmt.Errorf("lifting the brake: %w", err)
	}
	err = wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, 30*time.Second, false, func(ctx context.Context) (bool, error) {
		record, err := configMaps.Get(ctx, prism.BrakeConfigMap, metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err), err == nil && record.GetUID() != asked.GetUID():
			return true, nil
		case err == nil && record.GetAnnotations()[prism.LiftAnnotation] == "":
			return false, fmt.Errorf("the brake stays on, as more than %s wait; review them with `kubectl prism actions`",
				display.Count(int(agreed), "object"))
		}
		return false, err
	})
	if wait.Interrupted(err) {
		return errors.New("no replica of Prism has answered; the next leader in assist or full mode will find the request")
	}
	if err == nil {
		s.out.Say("The brake is lifted.")
	}
	return err
}
