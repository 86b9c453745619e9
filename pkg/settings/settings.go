// Package settings finds out how a Karmada is set up: from flags, from its Deployments,
// and from what it has written, in that order.
package settings

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/state"
	"github.com/karmada-prism/prism/pkg/views"
)

// The names of Prism's own flags that are published as settings.
const (
	ModeFlag    = "reconcile"
	AllowFlag   = "allow-unsupported-karmada"
	modeJobs    = "reconcile-jobs"
	modeLimited = "reconcile-namespaces"
)

// Finder finds the settings again and again. It is not safe for concurrent use.
type Finder struct {
	// Given holds the values of the flags that the user set, by name.
	Given map[string]string
	// Mode is the one that the user asked for.
	Mode plan.Mode
	// AllowUnsupported lets Prism write on a Karmada that it does not know.
	AllowUnsupported bool
	// Deployed is nil if the host cluster is not read.
	Deployed *Deployed

	absences absences
}

// Found is the outcome of one look.
type Found struct {
	Settings karmada.Settings
	Mode     plan.Mode
	// Flags would give Settings and Mode.
	Flags     map[string]string
	Published []prism.EffectiveSetting
	// Doubt says why any answer may be wrong, if there is a reason.
	Doubt string
}

// Apply has the views follow what is found in them.
func (f *Finder) Apply(v *views.Views) (found Found, err error) {
	v.Read(func(r *state.Reader) { found, err = f.Find(r) })
	if err != nil {
		return found, err
	}
	if _, err := found.Settings.Gates.Activate(); err != nil {
		return found, err
	}
	v.Configure(found.Settings, found.Mode)
	return found, nil
}

// values are the settings by name. Each gate is one of its own.
type values map[string]*prism.EffectiveSettingStatus

// Find looks at a store. It fails only for a bad value in a flag or a Deployment.
func (f *Finder) Find(r *state.Reader) (Found, error) {
	all := f.stated()
	stated, err := karmada.ParseSettings(all.flags())
	if err != nil {
		return Found{}, err
	}
	seen := observe(r, stated)
	f.absences.confirm(seen, f.Mode.Full())
	for _, e := range seen.evidence(stated.Skips, all) {
		all.weigh(e, f.Mode.Full())
	}
	found := Found{Mode: f.Mode, Doubt: all.findVersion(r)}
	if found.Doubt != "" && !f.AllowUnsupported && f.Mode.Name != prism.ModeObserve {
		found.Mode = plan.Mode{Name: prism.ModeObserve}
		found.Doubt += ", and writes nothing"
		*all[ModeFlag] = prism.EffectiveSettingStatus{
			Value: string(prism.ModeObserve), Source: prism.SourceEvidence,
			Problem: fmt.Sprintf("Prism only observes, although --reconcile=%s, as it does not support this Karmada. "+
				"Upgrade Prism, or pass --%s.", f.Mode.Name, AllowFlag),
		}
	}
	found.Flags, found.Published = all.flags(), all.published()
	found.Settings, err = karmada.ParseSettings(found.Flags)
	return found, err
}

// stated returns the settings as the defaults, the Deployments and the flags have them.
func (f *Finder) stated() values {
	all := values{}
	for name, value := range map[string]string{
		ModeFlag: string(prism.ModeObserve), modeJobs: "", modeLimited: "",
		karmada.VersionFlag: karmada.Linked.String(), karmada.EvictionFlag: "false",
		karmada.SkippedNamespacesFlag: strings.Join(karmada.DefaultFlags().SkippedNamespaces, ","),
		karmada.SkippedAPIsFlag:       "", karmada.WildcardNamespacesFlag: "",
	} {
		all[name] = &prism.EffectiveSettingStatus{Value: value, Source: prism.SourceDefault}
	}
	for _, gate := range karmada.RelevantGates {
		all[string(gate)] = &prism.EffectiveSettingStatus{
			Value: strconv.FormatBool(karmada.Gates{}.Enabled(gate)), Source: prism.SourceDefault,
		}
	}
	if f.Deployed != nil {
		all.set(f.Deployed.flags(), prism.SourceDeployment, f.Deployed.Name)
	}
	all.set(f.Given, prism.SourceFlag, "")
	return all
}

func (all values) set(flags map[string]string, source prism.SettingSource, message string) {
	for name, value := range flags {
		if all[name] != nil {
			all[name] = &prism.EffectiveSettingStatus{Value: value, Source: source, Message: message}
		}
	}
	for gate, enabled := range karmada.NamedGates(flags[karmada.GatesFlag]) {
		// A gate that only Karmada's libraries read is published once it is named.
		all[string(gate)] = &prism.EffectiveSettingStatus{Value: strconv.FormatBool(enabled), Source: source, Message: message}
	}
}

// weigh takes evidence where nobody has stated a value, and otherwise holds it against that value.
func (all values) weigh(e evidence, full bool) {
	setting := all[e.setting]
	switch {
	case setting.Source == prism.SourceDefault || setting.Source == prism.SourceEvidence:
		*setting = prism.EffectiveSettingStatus{Value: e.value, Source: prism.SourceEvidence, Message: e.message}
	case setting.Value == e.value || e.outlasts:
	case full && e.setting == string(karmada.PropagateDeps):
		// In full it is Prism's own gate, and turning it on is how dependencies start to travel.
	case e.skips:
		// To skip is to write nothing, so this evidence counts against a flag too.
		setting.Value = e.value
		setting.Problem = fmt.Sprintf("%s So Prism takes that for skipped, and writes nothing for it. "+
			"Give Prism the controller manager's --%s.", e.message, e.setting)
	default:
		setting.Problem = fmt.Sprintf("%s Set it to %s for Prism, or leave it out to have it found.", e.message, e.value)
	}
}

func isGate(name string) bool { return unicode.IsUpper(rune(name[0])) }

// flags leaves out the defaults, so that a snapshot has only the flags that it needs.
func (all values) flags() map[string]string {
	flags := map[string]string{}
	var gates []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		switch s := all[name]; {
		case s.Source == prism.SourceDefault:
		case name == karmada.VersionFlag && s.Value == karmada.Linked.String():
		case !isGate(name):
			flags[name] = s.Value
		case s.Source == prism.SourceFlag || s.Value != strconv.FormatBool(karmada.Gates{}.Enabled(karmada.Gate(name))):
			gates = append(gates, name+"="+s.Value)
		}
	}
	if len(gates) > 0 {
		flags[karmada.GatesFlag] = strings.Join(gates, ",")
	}
	return flags
}

func (all values) published() (settings []prism.EffectiveSetting) {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		settings = append(settings, prism.EffectiveSetting{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: *all[name]})
	}
	return settings
}

// Annotate notes the flags on the answer to a preview, from where a snapshot takes them.
func (f *Found) Annotate(answer *prism.PropagationPreview) {
	flags, _ := json.Marshal(f.Flags) // Strings always encode.
	metav1.SetMetaDataAnnotation(&answer.ObjectMeta, prism.SettingsAnnotation, string(flags))
}
