// Package karmada says what this Karmada is: how it is set up, which kinds it
// has, and what its labels and annotations mean.
package karmada

import (
	"errors"

	"github.com/spf13/pflag"
)

// Settings are the parts of a Karmada's set-up that change what it does. The
// zero value has the default gates, and skips only what no flag can lift.
type Settings struct {
	Gates    Gates
	Skips    Skips
	Eviction Eviction
}

// Eviction says when Karmada moves objects out of a cluster by itself.
type Eviction struct {
	// OnNoExecuteTaint is --enable-no-execute-taint-eviction. It needs the Failover gate.
	OnNoExecuteTaint bool
}

// Flags are Settings as a command line gives them, under the names that
// Karmada's controller manager uses.
type Flags struct {
	Gates              []string
	SkippedNamespaces  []string
	SkippedAPIs        string
	WildcardNamespaces []string
	Eviction           Eviction
}

// DefaultFlags returns those of a controller manager that was given none.
func DefaultFlags() Flags { return Flags{SkippedNamespaces: []string{"kube-.*"}} }

// AddFlags registers the flags and sets f to their defaults.
func (f *Flags) AddFlags(flags *pflag.FlagSet) {
	flags.StringSliceVar(&f.Gates, "feature-gates", nil,
		"The feature gates of Karmada's controller manager, such as PropagationPolicyPreemption=true.")
	flags.StringSliceVar(&f.SkippedNamespaces, "skipped-propagating-namespaces", DefaultFlags().SkippedNamespaces,
		"Regular expressions for the namespaces that Karmada does not propagate.")
	flags.StringVar(&f.SkippedAPIs, "skipped-propagating-apis", "",
		"The APIs that Karmada does not propagate, separated by semicolons: "+
			"group, group/version or group/version/Kind,Kind.")
	flags.BoolVar(&f.Eviction.OnNoExecuteTaint, "enable-no-execute-taint-eviction", false,
		"Whether Karmada evicts objects from a cluster that has a NoExecute taint.")
	flags.StringSliceVar(&f.WildcardNamespaces, "wildcard-namespaces", nil,
		"Skipped namespaces, such as kube-system, that wildcard selectors reach all the same.")
}

// Settings parses the flags, and reports every bad value.
func (f Flags) Settings() (Settings, error) {
	gates, gatesErr := ParseGates(f.Gates...)
	skips, skipsErr := parseSkips(f)
	return Settings{Gates: gates, Skips: skips, Eviction: f.Eviction}, errors.Join(gatesErr, skipsErr)
}
