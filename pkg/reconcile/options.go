package reconcile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/input/settings"
	"github.com/karmada-prism/prism/pkg/reconcile/safety"
)

// Values of --events.
const (
	EventsActions  = "actions"
	EventsFindings = "findings"
	EventsKarmada  = "karmada"
)

var allEvents = []string{EventsActions, EventsFindings, EventsKarmada}

// Options say which of the planned writes are made, and when.
type Options struct {
	Mode        plan.Mode
	SettleTime  time.Duration
	GracePeriod time.Duration
	safety.Limits
	Events  []string
	QPS     float32
	Burst   int
	Workers int
}

// AddFlags registers the flags and sets o to their defaults.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	settings.AddModeFlags(flags, &o.Mode)
	flags.BoolVar(&o.Mode.DeleteOrphanWorks, "delete-orphan-works", false,
		"Delete Works whose binding is gone, and with them their objects in member clusters.")
	flags.DurationVar(&o.SettleTime, "settle-time", 5*time.Second,
		"How long Karmada gets to make a write itself before Prism repairs the object, and how long a finding must last to become an Event.")
	flags.DurationVar(&o.GracePeriod, "cleanup-grace-period", 30*time.Second,
		"How long a cleanup, or another write that can take an object out of a cluster, must have been due before it is made.")
	flags.IntVar(&o.MaxPendingRepairs, "max-pending-repairs", 200,
		"Put on the brake when more than this many objects are due for a removal or an assist rewrite, or were just removed. It stays on until none is due or it is lifted.")
	flags.IntVar(&o.MaxRemovalPercent, "max-removal-percent", 25,
		fmt.Sprintf("Also put on the brake when removals exceed both this share of the placed objects and %d objects.",
			safety.OneApplication))
	flags.DurationVar(&o.BrakeWindow, "brake-window", time.Hour, "How long a removal that was made still counts towards the brake.")
	flags.StringSliceVar(&o.Events, "events", []string{EventsActions},
		"The Events to emit: actions (writes that Karmada would not have made, and failures), findings (warnings, on the template) and karmada (in full, the routine Events of the controllers that Prism replaces).")
	flags.Float32Var(&o.QPS, "reconcile-qps", 100, "Requests per second that the reconcile loop may send.")
	flags.IntVar(&o.Burst, "reconcile-burst", 200, "Requests that the reconcile loop may send at once, above --reconcile-qps.")
	flags.IntVar(&o.Workers, "reconcile-workers", 8, "Objects that are reconciled at the same time.")
}

// Validate reports every bad value.
func (o *Options) Validate() error {
	errs := []error{settings.ValidateMode(o.Mode)}
	refuse := func(bad bool, format string, args ...any) {
		if bad {
			errs = append(errs, fmt.Errorf(format, args...))
		}
	}
	for _, kind := range o.Events {
		refuse(!slices.Contains(allEvents, kind), "--events: %q is not one of %s", kind, strings.Join(allEvents, ", "))
	}
	refuse(o.Mode.DeleteOrphanWorks && !o.Mode.Does(prism.JobOrphans), "--delete-orphan-works needs orphans in --reconcile-jobs")
	refuse(o.SettleTime < 0, "--settle-time must not be negative")
	refuse(o.GracePeriod < 0, "--cleanup-grace-period must not be negative")
	refuse(o.MaxPendingRepairs < 0, "--max-pending-repairs must not be negative")
	refuse(o.MaxRemovalPercent < 0 || o.MaxRemovalPercent > 100, "--max-removal-percent must be from 0 to 100")
	refuse(o.BrakeWindow < 0, "--brake-window must not be negative")
	refuse(!(o.QPS > 0), "--reconcile-qps must be above 0")
	refuse(o.Burst < 1, "--reconcile-burst must be at least 1")
	refuse(o.Workers < 1, "--reconcile-workers must be at least 1")
	return errors.Join(errs...)
}

// Emits reports whether --events has a value.
func (o *Options) Emits(kind string) bool { return slices.Contains(o.Events, kind) }

func (o *Options) delay(wait plan.Wait) time.Duration {
	switch wait {
	case plan.Settle:
		return o.SettleTime
	case plan.Grace:
		return o.GracePeriod
	default:
		return 0
	}
}

// allowed returns those of a result's writes that Prism makes.
func (o *Options) allowed(result *engine.Result) []*plan.Write {
	if result == nil || result.ObserveOnly {
		return nil
	}
	var writes []*plan.Write
	for i := range result.Writes {
		if w := &result.Writes[i]; o.Mode.Allows(w, result.Key) {
			writes = append(writes, w)
		}
	}
	return writes
}
