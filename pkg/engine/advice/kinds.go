package advice

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// onKinds returns the advice that only some kinds get, by what Karmada does with them.
func onKinds(r *store.Reader, in Input) finding.List {
	switch t := in.Subject.Template; {
	case t == nil:
		return nil
	case t.Group == karmada.ExportKind.Group:
		return exportOrImport(r, in)
	case t.Group == "" && t.Kind == "Service":
		return takenOver(r, in)
	}
	return autoscalers(r, in)
}

// OnControlPlane says what one of Karmada's own objects does, and what is wrong with it.
func OnControlPlane(r *store.Reader, settings karmada.Settings, t *model.Template) ([]string, finding.List) {
	a := &account{r: r, settings: settings, t: t, findings: unknownIgnores(&t.Meta)}
	switch t.GroupKind() {
	case karmada.QuotaKind:
		a.quota()
	case karmada.ServiceKind:
		a.multiClusterService()
	case karmada.IngressKind:
		a.multiClusterIngress()
	case karmada.RebalancerKind:
		a.rebalancer()
	case karmada.AutoscalerKind:
		a.federatedAutoscaler()
	case karmada.CronAutoscalerKind:
		a.cronAutoscaler()
	case karmada.TaintPolicyKind:
		a.taintPolicy()
	}
	return a.effects, a.findings
}

// account gathers what is said of one object. It names things, and never quotes an amount.
type account struct {
	r        *store.Reader
	settings karmada.Settings
	t        *model.Template
	effects  []string
	findings finding.List
}

func (a *account) does(format string, args ...any) {
	a.effects = append(a.effects, fmt.Sprintf(format, args...))
}

// find takes the arguments of Facts.Says.
func (a *account) find(facts finding.Facts, format string, args ...any) {
	a.findings = append(a.findings, facts.Says(format, args...))
}

// decoded returns a template as its type, which the API server has checked.
func decoded[T any](t *model.Template) *T {
	object := new(T)
	_ = json.Unmarshal(t.JSON, object)
	return object
}

// needsGate reports a gate without which a field does nothing. It returns false if that is known to be off.
func (a *account) needsGate(gate karmada.Gate, field, programs string) bool {
	switch {
	case a.settings.Gates.Enabled(gate):
	case a.settings.AssumesGate(gate):
		a.find(finding.SettingAssumed.On(a.t).At("%s", field),
			"Karmada acts on {field} of {object} only with a feature gate. %s", a.settings.GateAssumption(gate))
	default:
		a.find(finding.SettingIgnored.On(a.t).At("%s", field), "Karmada will ignore {field} of {object}: the feature "+
			"gate %s is off. Turn it on in %s, and tell Prism with --%s=%[1]s=true.", gate, programs, karmada.GatesFlag)
		return false
	}
	return true
}

// needsControllers reports the first of them that is off, and returns whether all run.
func (a *account) needsControllers(field string, names ...string) bool {
	i := slices.IndexFunc(names, func(name string) bool { return !a.settings.Controllers.Runs(name) })
	if i >= 0 {
		a.find(finding.SettingIgnored.On(a.t).At("%s", field), "Karmada will ignore {field} of {object}: its "+
			"controller %s is off. Turn it on in --%s of %s and of Prism.", names[i], karmada.ControllersFlag,
			controllerManager)
	}
	return i < 0
}

const controllerManager = "karmada-controller-manager"

// unlessOff says under what condition the effects hold, or that none does.
func (a *account) unlessOff(on bool, gate karmada.Gate) {
	switch {
	case !on:
		a.effects = slices.Insert(a.effects, 0, "Nothing, as Karmada has this switched off. With it on:")
	case gate != "" && !a.settings.Gates.Enabled(gate):
		a.effects = slices.Insert(a.effects, 0,
			fmt.Sprintf("Nothing, unless the feature gate %s is on. With it:", gate))
	}
}

// knownClusters reports the names that no cluster has, and returns the others. field has a verb for the index.
func (a *account) knownClusters(field string, names []string, effect string) (known []string) {
	for i, name := range names {
		if a.r.Cluster(name) != nil || len(a.r.Clusters()) == 0 || words.IsPlaceholder(name) {
			known = append(known, name)
			continue
		}
		a.find(finding.ClusterUnknown.On(a.t).At(field, i),
			"{field} of {object} is %q, and no cluster has that name, so %s. %s", name, effect,
			nearestCluster(a.r, name, names))
	}
	return known
}

// target returns the object that a field names. If there is none, it reports that with its effect.
func (a *account) target(field string, wanted *model.Meta, effect string) *model.Template {
	found := a.r.Template(wanted.Key)
	if found == nil && a.r.Known(wanted.GroupKind()) {
		fix := "Create it, or correct {field}"
		if nearest := nearestObject(a.r, wanted.Key); nearest != "" {
			fix = "The nearest name is " + nearest + ". Correct {field}"
		}
		a.find(finding.TargetMissing.On(a.t).At("%s", field).With(wanted),
			"{object} %s, as there is no {related}. "+fix+".", effect)
	}
	return found
}

// nearestObject returns a name of the same kind and namespace that a slip would explain.
func nearestObject(r *store.Reader, key model.Key) string {
	var names []string
	for _, other := range r.Templates(key.GroupKind(), key.Namespace) {
		names = append(names, other.Name)
	}
	return words.Nearest(key.Name, slices.Values(names), slip)
}

func (a *account) settled(t *model.Template) bool {
	return settled(a.r, Input{Settings: a.settings}, t)
}

func referenceTo(apiVersion, kind, namespace, name string) *model.Meta {
	return &model.Meta{Key: model.KeyOf(apiVersion, kind, namespace, name), APIVersion: apiVersion}
}

// clustersOf returns the names of those that an object goes to, sorted.
func clustersOf(r *store.Reader, key model.Key) (names []string) {
	for _, target := range shares(r, key) {
		names = append(names, target.Name)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// among words a choice of clusters. Unless they were picked by name, files without Clusters cannot tell them.
func (a *account) among(clusters []string, byName bool) string {
	if !byName && a.r.AssumesClusters() {
		return "clusters that the files do not show"
	}
	return orNoCluster(clusters)
}

func orNoCluster(names []string) string {
	if len(names) == 0 {
		return "no cluster"
	}
	return words.Few(names)
}
