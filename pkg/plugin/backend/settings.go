package backend

import (
	"fmt"
	"maps"
	"slices"

	"github.com/karmada-io/karmada/pkg/features"
	"github.com/spf13/pflag"

	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/reconcile"
)

// Settings are the server's flags that change outcomes.
type Settings struct {
	// Flags sets the other fields.
	Flags *pflag.FlagSet

	reconcile          reconcile.Options
	skippedNamespaces  []string
	skippedAPIs        string
	wildcardNamespaces []string
	gates              []string
}

// NewSettings returns the server's defaults.
func NewSettings() *Settings {
	s := &Settings{Flags: pflag.NewFlagSet("settings", pflag.ContinueOnError)}
	all := pflag.NewFlagSet("reconcile", pflag.ContinueOnError)
	s.reconcile.AddFlags(all)
	for _, name := range []string{"reconcile", "reconcile-jobs", "reconcile-namespaces"} {
		s.Flags.AddFlag(all.Lookup(name))
	}
	s.Flags.StringSliceVar(&s.skippedNamespaces, "skipped-propagating-namespaces", []string{"kube-.*"}, "The controller manager's flag of this name.")
	s.Flags.StringVar(&s.skippedAPIs, "skipped-propagating-apis", "", "The controller manager's flag of this name.")
	s.Flags.StringSliceVar(&s.gates, "feature-gates", nil, "The feature gates of Karmada, such as PropagationPolicyPreemption=true.")
	s.Flags.StringSliceVar(&s.wildcardNamespaces, "wildcard-namespaces", nil, "Skipped namespaces that wildcard selectors may reach.")
	return s
}

// adopt takes recorded values for the flags that the user did not give.
func (s *Settings) adopt(recorded map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(recorded)) {
		flag := s.Flags.Lookup(name)
		if flag == nil {
			return fmt.Errorf("unknown setting %s; use a newer kubectl-prism", name)
		}
		if name == "feature-gates" {
			// The user's gates go on top of the recorded ones.
			s.gates = append([]string{recorded[name]}, s.gates...)
		} else if !flag.Changed {
			if err := s.Flags.Set(name, recorded[name]); err != nil {
				return err
			}
		}
	}
	return nil
}

// activate sets the process's feature gates, and returns the scope.
func (s *Settings) activate() (match.Scope, error) {
	for _, gate := range s.gates {
		if err := features.FeatureGate.Set(gate); err != nil {
			return match.Scope{}, fmt.Errorf("--feature-gates: %w", err)
		}
	}
	if err := s.reconcile.Validate(); err != nil {
		return match.Scope{}, err
	}
	return match.NewScope(s.skippedNamespaces, s.skippedAPIs, s.wildcardNamespaces)
}
