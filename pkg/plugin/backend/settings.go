package backend

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/pflag"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/reconcile"
	"github.com/karmada-prism/prism/pkg/settings"
)

// Settings are the server's flags that change outcomes.
type Settings struct {
	// Flags sets the other fields.
	Flags *pflag.FlagSet

	reconcile reconcile.Options
	karmada   karmada.Flags
}

// NewSettings returns the server's defaults.
func NewSettings() *Settings {
	s := &Settings{Flags: pflag.NewFlagSet("settings", pflag.ContinueOnError)}
	all := pflag.NewFlagSet("reconcile", pflag.ContinueOnError)
	s.reconcile.AddFlags(all)
	for _, name := range []string{"reconcile", "reconcile-jobs", "reconcile-namespaces"} {
		s.Flags.AddFlag(all.Lookup(name))
	}
	s.karmada.AddFlags(s.Flags)
	return s
}

// Adopt takes recorded values for the flags that the user did not give.
func (s *Settings) Adopt(recorded map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(recorded)) {
		flag := s.Flags.Lookup(name)
		if flag == nil {
			return fmt.Errorf("unknown setting %s; use a newer kubectl-prism", name)
		}
		if name == karmada.GatesFlag {
			// The user's gates go on top of the recorded ones.
			flag.Changed = true
			s.karmada.Gates = append([]string{recorded[name]}, s.karmada.Gates...)
		} else if !flag.Changed {
			if err := s.Flags.Set(name, recorded[name]); err != nil {
				return err
			}
		}
	}
	return nil
}

// activate checks the flags, and sets the gates that Karmada's libraries read.
func (s *Settings) activate() (karmada.Settings, error) {
	parsed, err := s.karmada.Settings()
	if err := errors.Join(err, s.reconcile.Validate()); err != nil {
		return parsed, err
	}
	_, err = parsed.Gates.Activate()
	return parsed, err
}

// Finder returns one that starts from these flags.
func (s *Settings) Finder() (settings.Finder, error) {
	_, err := s.activate()
	return settings.Finder{Given: karmada.GivenValues(s.Flags), Mode: s.reconcile.Mode, AllowUnsupported: true}, err
}
