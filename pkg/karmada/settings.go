// Package karmada says what this Karmada is: how it is set up, which kinds it
// has, and what its labels and annotations mean.
package karmada

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"
)

// Settings are the parts of a Karmada's set-up that change what it does. The
// zero value has the default gates, and skips only what no flag can lift.
type Settings struct {
	Version  Version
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
	Version            string
	Gates              []string
	SkippedNamespaces  []string
	SkippedAPIs        string
	WildcardNamespaces []string
	Eviction           Eviction
}

// The names of the flags.
const (
	VersionFlag            = "karmada-version"
	GatesFlag              = "feature-gates"
	SkippedNamespacesFlag  = "skipped-propagating-namespaces"
	SkippedAPIsFlag        = "skipped-propagating-apis"
	EvictionFlag           = "enable-no-execute-taint-eviction"
	WildcardNamespacesFlag = "wildcard-namespaces"
)

// DefaultFlags returns those of a controller manager that was given none.
func DefaultFlags() Flags { return Flags{SkippedNamespaces: []string{"kube-.*"}} }

// AddFlags registers the flags and sets f to their defaults.
func (f *Flags) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&f.Version, VersionFlag, "", "Karmada's version, such as v1.18. By default it is told from the CRDs.")
	flags.StringSliceVar(&f.Gates, GatesFlag, nil,
		"The feature gates of Karmada's controller manager, such as PropagationPolicyPreemption=true.")
	flags.StringSliceVar(&f.SkippedNamespaces, SkippedNamespacesFlag, DefaultFlags().SkippedNamespaces,
		"Regular expressions for the namespaces that Karmada does not propagate.")
	flags.StringVar(&f.SkippedAPIs, SkippedAPIsFlag, "",
		"The APIs that Karmada does not propagate, separated by semicolons: "+
			"group, group/version or group/version/Kind,Kind.")
	flags.BoolVar(&f.Eviction.OnNoExecuteTaint, EvictionFlag, false,
		"Whether Karmada evicts objects from a cluster that has a NoExecute taint.")
	flags.StringSliceVar(&f.WildcardNamespaces, WildcardNamespacesFlag, nil,
		"Skipped namespaces, such as kube-system, that wildcard selectors reach all the same.")
}

// Settings parses the flags, and reports every bad value.
func (f Flags) Settings() (Settings, error) {
	gates, gatesErr := ParseGates(f.Gates...)
	skips, skipsErr := parseSkips(f)
	version, versionErr := ParseVersion(f.Version)
	if versionErr != nil {
		versionErr = fmt.Errorf("--%s: %w", VersionFlag, versionErr)
	}
	settings := Settings{Version: version, Gates: gates, Skips: skips, Eviction: f.Eviction}
	return settings, errors.Join(versionErr, gatesErr, skipsErr)
}

// ParseSettings reads the values of flags, by name. It passes over those that are not among Flags.
func ParseSettings(values map[string]string) (Settings, error) {
	var f Flags
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	f.AddFlags(flags)
	for name, value := range values {
		if flags.Lookup(name) == nil {
			continue
		}
		if err := flags.Set(name, value); err != nil {
			return Settings{}, err
		}
	}
	return f.Settings()
}

// GivenValues returns the values of the flags that were set, by name.
func GivenValues(flags *pflag.FlagSet) map[string]string {
	values := map[string]string{}
	flags.VisitAll(func(flag *pflag.Flag) {
		list, isList := flag.Value.(pflag.SliceValue)
		switch {
		case !flag.Changed:
		case isList:
			values[flag.Name] = strings.Join(list.GetSlice(), ",")
		default:
			values[flag.Name] = flag.Value.String()
		}
	})
	return values
}

// Describe names the version and the gates, in a sentence.
func (s Settings) Describe() string {
	var changed []string
	for _, gate := range RelevantGates {
		if enabled := s.Gates.Enabled(gate); enabled != (Gates{}).Enabled(gate) {
			changed = append(changed, fmt.Sprintf("%s=%t", gate, enabled))
		}
	}
	if len(changed) == 0 {
		return fmt.Sprintf("Karmada is %s, with its default feature gates.", s.Version)
	}
	return fmt.Sprintf("Karmada is %s, with %s and the other feature gates at their defaults.", s.Version, strings.Join(changed, ", "))
}
