package plugin

import (
	"context"
	"errors"
	"fmt"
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
	"github.com/karmada-prism/prism/pkg/plugin/display"
)

const liftFlag = "lift-brake"

// addLift gives a command the flag that lifts the brake. If that is set, the lift takes the place of the command's own work.
func addLift(from *source, command *cobra.Command) {
	agreed := command.Flags().Uint(liftFlag, 0, "Lift the brake, if no more than this many objects wait behind it.")
	list := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		switch {
		case !command.Flags().Changed(liftFlag):
			return list(command, args)
		case from.offline:
			return errors.New("--lift-brake needs a control plane, so it does not go with --offline")
		}
		return from.liftBrake(command.Context(), *agreed)
	}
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
