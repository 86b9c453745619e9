package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/karmada-io/karmada/pkg/controllers/binding"
	"github.com/karmada-io/karmada/pkg/util/names"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/words"
)

const controllersCheck = "Controllers"

// controller is a part of the control plane whose absence leaves writes undone.
type controller struct{ name, fix string }

var (
	detector  = controller{"Karmada's detector", "Start karmada-controller-manager, or read its log."}
	scheduler = controller{"Karmada's scheduler", "Start karmada-scheduler, or read its log."}
	renderer  = controller{"Karmada's binding controller",
		"Start karmada-controller-manager without -binding in --controllers, or run Prism with --reconcile=full."}
	loop = controller{"Prism's reconcile loop", "Read the log of the replica that holds the Lease."}
)

// checkControllers checks that exactly one of Karmada and Prism writes Works, and that the rest makes progress.
func (d *doctor) checkControllers(ctx context.Context, answers *connect.Client, mode prism.Mode) {
	before := len(d.checks)
	for _, name := range []string{names.KarmadaControllerManagerComponentName, names.KarmadaSchedulerComponentName} {
		d.checkLease(ctx, names.NamespaceKarmadaSystem, name)
	}
	if d.Served != nil {
		d.checkBindingController(ctx, mode, d.checkLease(ctx, d.namespace, "karmada-prism"))
	}
	d.checkProgress(ctx, answers, mode)
	if len(d.checks) == before {
		d.pass(controllersCheck, "No Lease has lapsed, no due write is stuck, and nothing shows two writers of Works.")
	}
}

// checkLease returns when the holder took the Lease. A program that runs without one is judged by its progress.
func (d *doctor) checkLease(ctx context.Context, namespace, name string) (acquired time.Time) {
	lease, err := d.Kube.CoordinationV1().Leases(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil || lease.Spec.RenewTime == nil || lease.Spec.AcquireTime == nil {
		return time.Time{}
	}
	// Twice its duration leaves room for a change of leader, and for this machine's clock.
	lapse := 2 * time.Duration(max(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0), 15)) * time.Second
	if time.Since(lease.Spec.RenewTime.Time) > lapse {
		d.fail(controllersCheck, fmt.Sprintf("Nobody has renewed the Lease %s since %s.", name, lease.Spec.RenewTime.Format(time.RFC3339)),
			"Start "+name+", or read its log.")
	}
	return lease.Spec.AcquireTime.Time
}

func (d *doctor) checkBindingController(ctx context.Context, mode prism.Mode, leadingSince time.Time) {
	const switchOff = "Start karmada-controller-manager with --controllers=*,-binding and --feature-gates=PropagateDeps=false."
	full := mode == prism.ModeFull
	switch {
	case d.Deployed != nil && full && d.Deployed.RunsBinding():
		d.fail(controllersCheck, "Prism runs in full, and "+d.Deployed.Name+" runs the binding controller too.", switchOff)
	case d.Deployed != nil && !full && !d.Deployed.RunsBinding():
		d.fail(controllersCheck, "Nothing writes Works: "+d.Deployed.Name+" has its binding controller off.", renderer.fix)
	case d.Deployed == nil && full && !leadingSince.IsZero():
		written, err := d.Kube.CoreV1().Events("").List(ctx, metav1.ListOptions{FieldSelector: "source=" + binding.ControllerName})
		if err != nil {
			d.unknown(controllersCheck, err)
		} else if slices.ContainsFunc(written.Items, func(e corev1.Event) bool { return e.LastTimestamp.After(leadingSince) }) {
			d.fail(controllersCheck, "Prism runs in full, and Karmada's binding controller has written Works since it began.", switchOff)
		}
	}
}

// checkProgress reports a controller for which writes are due, and which makes none of them for a while.
func (d *doctor) checkProgress(ctx context.Context, answers *connect.Client, mode prism.Mode) {
	stuck, err := awaited(ctx, answers, mode)
	for deadline := time.Now().Add(d.SettleTime); err == nil && len(stuck) > 0 && time.Now().Before(deadline); {
		time.Sleep(min(time.Second, d.SettleTime))
		var still map[controller]sets.Set[string]
		still, err = awaited(ctx, answers, mode)
		maps.DeleteFunc(stuck, func(c controller, objects sets.Set[string]) bool { return !still[c].IsSuperset(objects) })
	}
	if err != nil {
		d.unknown(controllersCheck, err)
		return
	}
	for _, c := range []controller{detector, scheduler, renderer, loop} {
		if objects := stuck[c]; len(objects) > 0 {
			d.fail(controllersCheck, fmt.Sprintf("%s has done nothing in %s for %s.", c.name, d.SettleTime, words.Some(sets.List(objects))), c.fix)
		}
	}
}

// awaited returns the objects that wait for each controller, and have no finding that says why.
func awaited(ctx context.Context, answers *connect.Client, mode prism.Mode) (map[controller]sets.Set[string], error) {
	views, err := answers.Bindings(ctx, connect.Filter{})
	waiting := map[controller]sets.Set[string]{}
	for i := range views {
		status := &views[i].Status
		if status.State != prism.StatePending || slices.ContainsFunc(status.Findings, explainsWait) {
			continue
		}
		due := func(writeType string) bool {
			return slices.ContainsFunc(status.Actions, func(a prism.Action) bool { return a.Type == writeType })
		}
		var c controller
		switch {
		case status.Predicted && status.Binding != nil && !due(plan.UpdateBinding):
			c = scheduler
		case mode == prism.ModeFull && (due(plan.CreateBinding) || due(plan.CreateWork)):
			c = loop
		case due(plan.Claim):
			c = detector
		case due(plan.CreateWork):
			c = renderer
		default:
			continue
		}
		if waiting[c] == nil {
			waiting[c] = sets.New[string]()
		}
		waiting[c].Insert(model.KeyFor(views[i].Spec.Resource).String())
	}
	return waiting, err
}

func explainsWait(f prism.Finding) bool {
	reasons := []finding.Reason{finding.LazyChangeWaiting, finding.SchedulingWaits, finding.WildcardNeedsAssist, finding.BindingReplaced}
	return slices.ContainsFunc(reasons, func(r finding.Reason) bool { return r.Code == f.Reason })
}
