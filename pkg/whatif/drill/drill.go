// Package drill answers "what if these clusters are lost?". It plays each loss on a copy of the control
// plane, as this Karmada is set up and with eviction switched on.
package drill

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/words"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// Run plays a drill on v, which it leaves as it is. The interpreter, if any, replaces that of v's engine.
func Run(ctx context.Context, v *memo.Views, spec prism.DrillSpec, interpreter engine.Interpreter) (status prism.DrillStatus, err error) {
	e := *v.Engine()
	e.Interpreter = cmp.Or(interpreter, e.Interpreter)
	settling := controllers.Fork(v, e)
	unsettled, err := settling.Converge(ctx)
	if err != nil {
		return status, err
	}
	before := settling.Views()
	d := &drill{before: before, results: before.Results(), settings: e.Settings, unknown: map[model.Key][]prism.Gap{}}
	before.Read(func(r *store.Reader) { d.clusters, d.policies = r.Clusters(), taintPolicies(r) })
	losses, err := lossesOf(spec, d.clusters)
	if err != nil {
		return status, apierrors.NewBadRequest(err.Error())
	}
	d.broken = brokenCopies(v)
	d.noteGaps(slices.Concat(losses...))
	d.noteUnsettled(unsettled)
	status.SwitchesOff, status.SwitchesUnknown = d.switches(slices.Concat(losses...))
	for _, lost := range losses {
		scenario, err := d.scenario(ctx, lost)
		if err != nil {
			return status, err
		}
		status.Scenarios = append(status.Scenarios, scenario)
	}
	d.addCaveats(&status)
	return status, nil
}

// drill is what the scenarios share.
type drill struct {
	before   *memo.Views
	results  []*engine.Result
	settings karmada.Settings
	clusters []*model.Cluster
	policies []*policyv1alpha1.ClusterTaintPolicy
	// unknown holds the objects whose fate cannot be told, with their gaps.
	unknown map[model.Key][]prism.Gap
	// doubts are the gaps of objects that are played all the same.
	doubts []prism.Gap
	// broken holds, for each object, the clusters in which it does not work although it does elsewhere.
	broken map[model.Key][]string
	// unmeasured are the survivors whose capacity is not known.
	unmeasured []string
	// refused are the objects whose new schedule a quota refuses.
	refused []string
	// evicts is set if any outcome has an eviction, and assumed holds the defaults that affected objects rest on.
	evicts  bool
	assumed []string
}

// noteGaps leaves out the objects that may be in a lost cluster, and that Prism cannot follow.
func (d *drill) noteGaps(lost []*model.Cluster) {
	undecided := controllers.UndecidedIn(d.before)
	for _, result := range d.results {
		if result.View == nil {
			continue
		}
		mayBeLost := result.Policy != nil || result.Undecided()
		if b := result.Binding; b != nil {
			kept := karmada.KeptClusters(b.Spec)
			mayBeLost = len(kept) == 0 || slices.ContainsFunc(lost, func(c *model.Cluster) bool { return kept.Has(c.Name) })
		}
		if undecided.Unplaced[result.Key] {
			d.unknown[result.Key] = undecided.Gaps(result)
		} else if gaps := verdict.OnOutcome(&result.View.Status); mayBeLost && len(gaps) > 0 {
			d.unknown[result.Key] = gaps
		} else if mayBeLost {
			d.doubts = append(d.doubts, undecided.Gaps(result)...)
		}
	}
}

func (d *drill) noteUnsettled(unsettled map[model.Key]bool) {
	for key := range unsettled {
		d.unknown[key] = []prism.Gap{controllers.Unsettled.On(key.Reference())}
	}
}

func (d *drill) scenario(ctx context.Context, lost []*model.Cluster) (scenario prism.DrillScenario, err error) {
	for _, cluster := range lost {
		scenario.Lost = append(scenario.Lost, cluster.Name)
	}
	scenario.AsConfigured, err = d.play(ctx, lost, false)
	off, unknown := d.switches(lost)
	if err != nil || len(off)+len(unknown) == 0 {
		return scenario, err
	}
	scenario.Undecided = len(off) == 0
	withEviction, err := d.play(ctx, lost, true)
	scenario.WithEviction = &withEviction
	return scenario, err
}

// play loses the clusters, with Karmada's switches as they are or all on.
func (d *drill) play(ctx context.Context, lost []*model.Cluster, allOn bool) (prism.DrillOutcome, error) {
	e := *d.before.Engine()
	if allOn {
		e.Settings = e.Settings.WithEviction()
	}
	s := controllers.Fork(d.before, e)
	var change controllers.Change
	down := sets.New[string]()
	for _, cluster := range lost {
		change.Apply = append(change.Apply, d.asLost(cluster, e.Settings, allOn))
		down.Insert(cluster.Name)
	}
	s.Apply(change)
	unconverged, err := s.Converge(ctx)
	if err != nil {
		return prism.DrillOutcome{}, err
	}
	d.noteUnsettled(unconverged)
	outcome := d.outcome(s.Views(), down)
	count, last := s.Evictions()
	outcome.Evictions, outcome.EvictionSeconds = int32(count), int64(last.Round(time.Second).Seconds())
	d.evicts = d.evicts || count > 0
	return outcome, nil
}

func (d *drill) addCaveats(status *prism.DrillStatus) {
	status.Assumptions = append(slices.Compact(slices.Sorted(slices.Values(d.assumed))),
		"What fits is an upper bound: requests are added up against all of a cluster's nodes, with no estimator to place each pod.")
	if d.evicts {
		status.Assumptions = append(status.Assumptions, d.evictionAssumption())
	}
	var caveats words.Notes
	for _, key := range slices.SortedFunc(maps.Keys(d.broken), model.Key.Compare) {
		caveats.Add("Copies that do not work now count for nothing", key.String()+" in "+strings.Join(d.broken[key], " and "))
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(d.unmeasured))) {
		caveats.Add("Taken to have room for anything, as they report no status.resourceSummary.allocatable", name)
	}
	for _, line := range caveats.Lines() {
		status.Warnings = append(status.Warnings, line+".")
	}
	if refused := slices.Compact(slices.Sorted(slices.Values(d.refused))); len(refused) > 0 {
		status.Warnings = append(status.Warnings, "A new schedule is refused for "+words.Few(refused)+".")
	}
	gaps := append(d.before.Unseen(engine.Scope{Selectors: engine.AllPolicies}), d.doubts...)
	for _, key := range slices.SortedFunc(maps.Keys(d.unknown), model.Key.Compare) {
		gaps = append(gaps, d.unknown[key]...)
	}
	verdict.OnDrill(status, false, gaps...)
}

// evictionAssumption says what sets the pace of evictions, and which of the flags behind them are at an unconfirmed default.
func (d *drill) evictionAssumption() string {
	text := fmt.Sprintf("Evictions are shown as finished. Their pace is that of --%s=%g, however many clusters are down.",
		karmada.EvictionRateFlag, d.settings.Eviction.Rate)
	var assumed []string
	for _, flag := range []string{karmada.EvictionRateFlag, karmada.TaintManagerFlag, karmada.ControllersFlag} {
		if d.settings.Assumed.Has(flag) {
			assumed = append(assumed, "--"+flag)
		}
	}
	if len(assumed) > 0 {
		text += " Prism was not given " + strings.Join(assumed, ", ") + ", and goes by Karmada's defaults."
	}
	return text
}
