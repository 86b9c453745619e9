package karmada

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"
)

// Flags are Settings as a command line gives them, under the names that
// Karmada's controller manager uses.
type Flags struct {
	Version            string
	Gates              []string
	SkippedNamespaces  []string
	SkippedAPIs        string
	WildcardNamespaces []string
	Controllers        []string
	TaintManager       bool
	NoExecuteEviction  bool
	EvictionRate       float32
}

// The names of the flags.
const (
	VersionFlag            = "karmada-version"
	GatesFlag              = "feature-gates"
	SkippedNamespacesFlag  = "skipped-propagating-namespaces"
	SkippedAPIsFlag        = "skipped-propagating-apis"
	ControllersFlag        = "controllers"
	TaintManagerFlag       = "enable-taint-manager"
	EvictionFlag           = "enable-no-execute-taint-eviction"
	EvictionRateFlag       = "resource-eviction-rate"
	WildcardNamespacesFlag = "wildcard-namespaces"
)

// DefaultFlags returns those of a controller manager that was given none.
func DefaultFlags() Flags {
	return Flags{SkippedNamespaces: []string{"kube-.*"}, Controllers: []string{"*"}, TaintManager: true, EvictionRate: 0.5}
}

// AddFlags registers the flags and sets f to their defaults.
func (f *Flags) AddFlags(flags *pflag.FlagSet) {
	defaults := DefaultFlags()
	flags.StringVar(&f.Version, VersionFlag, "", "Karmada's version, such as v1.18. By default it is told from the CRDs.")
	flags.StringSliceVar(&f.Gates, GatesFlag, nil,
		"The feature gates of Karmada's controller manager, such as PropagationPolicyPreemption=true.")
	flags.StringSliceVar(&f.SkippedNamespaces, SkippedNamespacesFlag, defaults.SkippedNamespaces,
		"Regular expressions for the namespaces that Karmada does not propagate.")
	flags.StringVar(&f.SkippedAPIs, SkippedAPIsFlag, "",
		"The APIs that Karmada does not propagate, separated by semicolons: "+
			"group, group/version or group/version/Kind,Kind.")
	flags.StringSliceVar(&f.Controllers, ControllersFlag, defaults.Controllers,
		"The controllers that Karmada's controller manager runs, such as *,-namespace.")
	flags.BoolVar(&f.TaintManager, TaintManagerFlag, defaults.TaintManager, "Whether Karmada runs its taint manager.")
	flags.BoolVar(&f.NoExecuteEviction, EvictionFlag, false,
		"Whether Karmada evicts objects from a cluster that has a NoExecute taint.")
	flags.Float32Var(&f.EvictionRate, EvictionRateFlag, defaults.EvictionRate,
		"The evictions that each of the taint manager's workers starts in a second.")
	flags.StringSliceVar(&f.WildcardNamespaces, WildcardNamespacesFlag, nil,
		"Skipped namespaces, such as kube-system, that wildcard selectors reach all the same.")
}

// Settings parses the flags, and reports every bad value.
func (f Flags) Settings() (Settings, error) {
	named, gatesErr := ParseGates(f.Gates...)
	skips, skipsErr := parseSkips(f)
	version, versionErr := ParseVersion(f.Version)
	if versionErr != nil {
		versionErr = fmt.Errorf("--%s: %w", VersionFlag, versionErr)
	}
	var rateErr error
	if !(f.EvictionRate >= 0) {
		rateErr = fmt.Errorf("--%s must not be negative", EvictionRateFlag)
	}
	return Settings{
		Version: version, Gates: named.On(version), named: named, Skips: skips, Controllers: f.Controllers,
		Eviction: Eviction{OnNoExecuteTaint: f.NoExecuteEviction, TaintManagerOff: !f.TaintManager, Rate: f.EvictionRate},
	}, errors.Join(versionErr, gatesErr, skipsErr, rateErr)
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
		if flag.Changed {
			values[flag.Name] = valueOf(flag)
		}
	})
	return values
}

// DefaultValues returns the default of each of Flags, by name.
func DefaultValues() map[string]string {
	values, flags := map[string]string{}, pflag.NewFlagSet("", pflag.ContinueOnError)
	new(Flags).AddFlags(flags)
	flags.VisitAll(func(flag *pflag.Flag) { values[flag.Name] = valueOf(flag) })
	return values
}

func valueOf(flag *pflag.Flag) string {
	if list, isList := flag.Value.(pflag.SliceValue); isList {
		return strings.Join(list.GetSlice(), ",")
	}
	return flag.Value.String()
}
