package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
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
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/display"
)

const liftFlag = "lift-brake"

// maxLiftBytes keeps a request well within the API server's limit on annotations.
const maxLiftBytes = 128 << 10

// addLift gives a command the flag that lifts the brake. If that is set, the lift takes the place of the command's own work.
func addLift(from *source, command *cobra.Command) {
	token := command.Flags().String(liftFlag, "",
		"Let the objects that were listed through the brake. The value is printed under the list, and fits no other list.")
	list := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		switch {
		case !command.Flags().Changed(liftFlag):
			return list(command, args)
		case from.offline:
			return errors.New("--lift-brake needs a control plane, so it does not go with --offline")
		case !strings.Contains(*token, "-"):
			return fmt.Errorf("--lift-brake=%s does not say which objects may go; %s", *token, reviewFirst)
		}
		return from.liftBrake(command.Context(), *token)
	}
}

const reviewFirst = "review what waits with `kubectl prism actions`, and run the command that it prints"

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

// offerEmptyLift names the way to lift a brake behind which nothing waits. It is
// silent if it cannot read the brake, as its caller could not lift that either.
func (from *source) offerEmptyLift(ctx context.Context, due *display.Due) {
	if from.offline || due.HeldByBrake > 0 || len(due.Gaps) == 0 {
		return
	}
	configMaps, err := from.records(ctx)
	if err != nil {
		return
	}
	if _, err := configMaps.Get(ctx, prism.BrakeConfigMap, metav1.GetOptions{}); err == nil {
		_, token := due.Held()
		from.out.Say("The brake is on, and holds none of these objects. While a kind is not listed, it goes off only with:")
		from.out.Say("  kubectl prism actions --" + liftFlag + "=" + token)
	}
}

// liftBrake lets through what waits, provided that it is what the token stands for.
func (from *source) liftBrake(ctx context.Context, token string) error {
	configMaps, err := from.records(ctx)
	if err != nil {
		return err
	}
	record, err := configMaps.Get(ctx, prism.BrakeConfigMap, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		from.out.Say("The brake is not on.")
		return nil
	}
	if err != nil {
		return fmt.Errorf("reading the brake: %w", err)
	}
	from.allNamespaces = from.allNamespaces || *from.config.Namespace == ""
	answers, namespace, err := from.open(ctx)
	if err != nil {
		return err
	}
	views, err := answers.Bindings(ctx, connect.Filter{Namespace: namespace})
	if err != nil {
		return err
	}
	names, current := dueIn(views, nil).Held()
	if current != token {
		return errors.New("the brake stays on, as what waits is not what was listed; " + reviewFirst)
	}
	for _, request := range liftRequests(names) {
		off, err := askLeader(ctx, configMaps, record.GetUID(), request)
		if err != nil {
			return err
		}
		if off {
			from.out.Say("The brake is lifted.")
			return nil
		}
	}
	from.out.Say("Let " + display.Count(len(names), "object") + " through. The brake stays on for others; see `kubectl prism actions`.")
	return nil
}

// liftRequests spreads names over as few annotations as will hold them.
func liftRequests(names []string) []string {
	request, _ := json.Marshal(append([]string{}, names...)) // Strings always encode.
	if len(request) <= maxLiftBytes || len(names) == 1 {
		return []string{string(request)}
	}
	return append(liftRequests(names[:len(names)/2]), liftRequests(names[len(names)/2:])...)
}

// askLeader waits for the answer to one request, and reports whether the brake went off.
func askLeader(ctx context.Context, configMaps dynamic.ResourceInterface, brake types.UID, request string) (off bool, err error) {
	patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{"annotations": map[string]string{prism.LiftAnnotation: request}}})
	_, err = configMaps.Patch(ctx, prism.BrakeConfigMap, types.MergePatchType, patch, metav1.PatchOptions{})
	if apierrors.IsNotFound(err) {
		return true, nil
	}
	if err != nil {
		return false, fmt.Errorf("lifting the brake: %w", err)
	}
	err = wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, 30*time.Second, false, func(ctx context.Context) (bool, error) {
		record, err := configMaps.Get(ctx, prism.BrakeConfigMap, metav1.GetOptions{})
		if off = apierrors.IsNotFound(err) || err == nil && record.GetUID() != brake; off {
			return true, nil
		}
		if err != nil {
			return false, err
		}
		pending := record.GetAnnotations()[prism.LiftAnnotation]
		if pending != "" && pending != request {
			return false, errors.New("someone else is lifting the brake; " + reviewFirst)
		}
		return pending == "", nil
	})
	if wait.Interrupted(err) {
		return false, errors.New("no replica of Prism has answered; the next leader in assist or full mode will find the request")
	}
	return off, err
}
