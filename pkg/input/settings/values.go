package settings

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
)

// values are the settings by name. Each gate is one of its own.
type values map[string]*value

type value struct {
	prism.EffectiveSettingStatus
	gate bool
	// followsVersion is set for a gate that is known to be at its default, where that differs among versions.
	followsVersion bool
}

func defaults() values {
	flags := karmada.DefaultValues()
	delete(flags, karmada.GatesFlag)
	maps.Copy(flags, map[string]string{
		karmada.VersionFlag: karmada.Linked.String(),
		ModeFlag:            string(prism.ModeObserve), modeJobs: strings.Join(allJobs, ","), modeLimited: "", AllowFlag: "false",
	})
	all := values{}
	for name, text := range flags {
		all[name] = &value{EffectiveSettingStatus: prism.EffectiveSettingStatus{Value: text, Source: prism.SourceDefault}}
	}
	all[modeJobs].Message = "All jobs."
	all[modeLimited].Message = "No limit: all namespaces, and cluster-scoped objects."
	return all
}

// set skips the flags that are no settings, and the gates.
func (all values) set(flags map[string]string, source prism.SettingSource, message string) {
	for name, text := range flags {
		if v := all[name]; v != nil {
			v.EffectiveSettingStatus = prism.EffectiveSettingStatus{Value: text, Source: source, Message: message}
		}
	}
}

// assumed names the settings of Karmada's that nothing told.
func (all values) assumed(version karmada.Version, mode plan.Mode) sets.Set[string] {
	assumed, ofKarmada := sets.New[string](), karmada.DefaultValues()
	for name, v := range all {
		_, isFlag := ofKarmada[name]
		if v.Source == prism.SourceDefault && (isFlag || v.gate && version.HasGate(karmada.Gate(name))) {
			assumed.Insert(name)
		}
	}
	if mode.Full() {
		// Prism distributes the dependencies itself, so the gate is its own.
		assumed.Delete(string(karmada.PropagateDeps))
	}
	return assumed
}

// flags leaves out what is assumed, so that it stays so for a snapshot.
func (all values) flags() map[string]string {
	flags := map[string]string{}
	var gates []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		switch v := all[name]; {
		case v.Source == prism.SourceDefault, v.followsVersion:
		case v.gate:
			gates = append(gates, name+"="+v.Value)
		default:
			flags[name] = v.Value
		}
	}
	if len(gates) > 0 {
		flags[karmada.GatesFlag] = strings.Join(gates, ",")
	}
	return flags
}

func (all values) published() (settings []prism.EffectiveSetting) {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		settings = append(settings, prism.EffectiveSetting{
			ObjectMeta: metav1.ObjectMeta{Name: name}, Status: all[name].EffectiveSettingStatus,
		})
	}
	return settings
}
