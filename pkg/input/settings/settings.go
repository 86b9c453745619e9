// Package settings finds out how a Karmada is set up: from flags, from its Deployments, and from
// what it has written, in that order. What none of them tells is assumed, and never inferred.
package settings

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/store"
)

// Finder finds the settings again and again.
type Finder struct {
	// Given holds the values of the flags that the user set, by name.
	Given map[string]string
	// Mode is the one that the user asked for.
	Mode plan.Mode
	// Deployed is nil if the host cluster is not read.
	Deployed *Deployed
	// Memory holds what was seen earlier. It may be nil.
	Memory *Memory
	// Next is the version to hold objects against, or zero.
	Next karmada.Version
}

// Found is the outcome of one look.
type Found struct {
	Settings karmada.Settings
	Mode     plan.Mode
	// Flags would give Settings and Mode.
	Flags     map[string]string
	Published []prism.EffectiveSetting
	// Gaps bear on every answer.
	Gaps []prism.Gap
}

// Views are the results that depend on the settings.
type Views interface {
	Read(func(*store.Reader))
	Configure(karmada.Settings, plan.Mode)
}

// Apply has the views follow what is found in them.
func (f *Finder) Apply(v Views) (found Found, err error) {
	v.Read(func(r *store.Reader) { found, err = f.Find(r) })
	if err != nil {
		return found, err
	}
	if _, err := found.Settings.Gates.Activate(); err != nil {
		return found, err
	}
	v.Configure(found.Settings, found.Mode)
	return found, nil
}

// Find looks at a store. It fails only for a bad value in a flag or a Deployment.
func (f *Finder) Find(r *store.Reader) (Found, error) {
	if _, err := karmada.ParseSettings(f.Given); err != nil {
		return Found{}, err
	}
	all := f.statedFlags()
	version, comparison := all.findVersion(r, f.Next)
	f.stateGates(all, version)
	for _, e := range evidenceIn(r) {
		all.weigh(e)
	}
	f.Memory.recall(r, all, version)

	found := Found{Mode: f.Mode, Gaps: all.tooOld(version)}
	if version.Before(karmada.Oldest) && !f.Mode.AllowUnsupported && f.Mode.Name != prism.ModeObserve {
		found.Mode = plan.Mode{Name: prism.ModeObserve}
		found.Gaps[0].Message = strings.TrimSuffix(found.Gaps[0].Message, ".") + ", and writes nothing."
		all[ModeFlag] = &value{EffectiveSettingStatus: prism.EffectiveSettingStatus{
			Value: string(prism.ModeObserve), Source: prism.SourceEvidence,
			Problem: fmt.Sprintf("Prism only observes, although --reconcile=%s, as it does not support this Karmada. "+
				"Upgrade Karmada, or pass --%s.", f.Mode.Name, AllowFlag),
		}}
	}
	found.Flags, found.Published = all.flags(), all.published()
	var err error
	found.Settings, err = karmada.ParseSettings(found.Flags)
	found.Settings.Assumed, found.Settings.Comparison = all.assumed(version, f.Mode), comparison
	return found, err
}

// statedFlags returns all settings but the gates, as the defaults, the Deployment and the flags have them.
func (f *Finder) statedFlags() values {
	all := defaults()
	if f.Deployed != nil {
		all.set(f.Deployed.flags(), prism.SourceDeployment, f.Deployed.Name)
	}
	all.set(forPrism(f.Given, f.Mode.Full()), prism.SourceFlag, "")
	return all
}

// stateGates adds the gates, whose defaults and stages depend on the version.
func (f *Finder) stateGates(all values, version karmada.Version) {
	given, _ := karmada.ParseGates(f.Given[karmada.GatesFlag]) // Find has checked them.
	for _, gate := range karmada.RelevantGates {
		enabled, stated := given.Lookup(version, gate)
		v := &value{gate: true, EffectiveSettingStatus: prism.EffectiveSettingStatus{Source: prism.SourceDefault}}
		if stated {
			v.Source = prism.SourceFlag
		} else if f.Deployed.tells(gate) {
			enabled, stated = f.Deployed.gates.Lookup(version, gate)
			v.Source, v.Message = prism.SourceDeployment, f.Deployed.Name
			v.followsVersion = !stated && karmada.Oldest.DefaultOf(gate) != karmada.Linked.DefaultOf(gate)
		}
		v.Value = strconv.FormatBool(enabled)
		all[string(gate)] = v
	}
	// A gate that only Karmada's libraries read, or that Prism does not know, is published once it is named.
	for gate, enabled := range given {
		if all[string(gate)] == nil {
			all[string(gate)] = &value{gate: true, EffectiveSettingStatus: prism.EffectiveSettingStatus{
				Value: strconv.FormatBool(enabled), Source: prism.SourceFlag,
			}}
		}
	}
	for _, gate := range given.Unknown() {
		all[string(gate)].Message = "Prism does not know this gate, so it changes no answer."
	}
}

// Annotate notes the flags on the answer to a preview, from where a snapshot takes them.
func (f *Found) Annotate(answer *prism.PropagationPreview) {
	flags, _ := json.Marshal(f.Flags) // Strings always encode.
	metav1.SetMetaDataAnnotation(&answer.ObjectMeta, prism.SettingsAnnotation, string(flags))
}
