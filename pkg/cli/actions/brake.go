package actions

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
)

const liftFlag = "lift-brake"

// maxLiftBytes keeps a request well within the API server's limit on annotations.
const maxLiftBytes = 128 << 10

const reviewFirst = "review what waits with `kubectl prism actions`, and run the command that it prints"

// offerEmptyLift names the way to lift a brake behind which nothing waits. It is
// silent if it cannot read the brake, as its caller could not lift that either.
func offerEmptyLift(ctx context.Context, from *session.Source, due *dueList) {
	if from.Offline || due.HeldByBrake > 0 || len(due.Gaps) == 0 {
		return
	}
	configMaps, err := from.Records(ctx)
	if err != nil {
		return
	}
	if _, err := configMaps.Get(ctx, prism.BrakeConfigMap, metav1.GetOptions{}); err == nil {
		_, token := due.behindBrake()
		from.Out.Say("The brake is on, and holds none of these objects. While a kind is not listed, it goes off only with:")
		from.Out.Say("  kubectl prism actions --" + liftFlag + "=" + token)
	}
}

// liftBrake lets through what waits, provided that it is what the token stands for.
func liftBrake(ctx context.Context, from *session.Source, token string) error {
	switch {
	case from.Offline, from.Repo != "":
		return errors.New("--lift-brake needs a control plane, so it does not go with --offline")
	case !strings.Contains(token, "-"):
		return fmt.Errorf("--lift-brake=%s does not say which objects may go; %s", token, reviewFirst)
	}
	configMaps, err := from.Records(ctx)
	if err != nil {
		return err
	}
	record, err := configMaps.Get(ctx, prism.BrakeConfigMap, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		from.Out.Say("The brake is not on.")
		return nil
	}
	if err != nil {
		return fmt.Errorf("reading the brake: %w", err)
	}
	answers, namespace, err := from.Open(ctx)
	if err != nil {
		return err
	}
	views, err := answers.Bindings(ctx, connect.Filter{Namespace: namespace})
	if err != nil {
		return err
	}
	names, current := dueIn(views, nil).behindBrake()
	if current != token {
		return errors.New("the brake stays on, as what waits is not what was listed; " + reviewFirst)
	}
	for _, request := range liftRequests(names) {
		off, err := askLeader(ctx, configMaps, record.GetUID(), request)
		if err != nil {
			return err
		}
		if off {
			from.Out.Say("The brake is lifted.")
			return nil
		}
	}
	from.Out.Say("Let " + display.Count(len(names), "object") +
		" through. The brake stays on for others; see `kubectl prism actions`.")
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

// behindBrake returns the objects that wait behind the brake, as a request to lift it names them, and a
// token that stands for just those objects with just their guarded writes.
func (d *dueList) behindBrake() (names []string, token string) {
	var seen []string
	for _, object := range d.Objects {
		if !object.HeldByBrake {
			continue
		}
		name := plan.Name(model.KeyFor(object.Resource))
		names, seen = append(names, name), append(seen, name)
		for _, action := range object.Actions {
			if action.Guarded {
				seen = append(seen, fmt.Sprintf("%q", []string{name, action.Type, action.Cluster, action.Message}))
			}
		}
	}
	slices.Sort(seen)
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", seen))
	return names, fmt.Sprintf("%d-%x", len(names), digest[:6])
}

// liftCommand names the namespace if there is only one, so that it also fits a list that was made with -n.
func (d *dueList) liftCommand() string {
	var namespaces []string
	for _, object := range d.Objects {
		if object.HeldByBrake {
			namespaces = append(namespaces, object.Resource.Namespace)
		}
	}
	command := "kubectl prism actions"
	if namespaces = slices.Compact(namespaces); len(namespaces) == 1 && namespaces[0] != "" {
		command += " -n " + namespaces[0]
	}
	_, token := d.behindBrake()
	return command + " --lift-brake=" + token
}
