package connect

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/pflag"

	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/input/settings"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/store"
)

// Flags are the server's flags that change outcomes.
type Flags struct {
	*pflag.FlagSet
	// Next is the version to hold the objects against, or zero.
	Next karmada.Version

	mode    plan.Mode
	karmada karmada.Flags
}

// NewFlags returns the server's defaults.
func NewFlags() *Flags {
	f := &Flags{FlagSet: pflag.NewFlagSet("settings", pflag.ContinueOnError)}
	settings.AddModeFlags(f.FlagSet, &f.mode)
	f.karmada.AddFlags(f.FlagSet)
	return f
}

// With returns a copy that has some settings in the place of the flags that the user did not give.
func (f *Flags) With(given map[string]string) (*Flags, error) {
	both := NewFlags()
	both.Next = f.Next
	// Adopt leaves a flag that is set as it is, so the user's go first.
	return both, errors.Join(both.Adopt(karmada.GivenValues(f.FlagSet)), both.Adopt(given))
}

// Adopt takes recorded values for the flags that the user did not give.
func (f *Flags) Adopt(recorded map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(recorded)) {
		flag := f.Lookup(name)
		if flag == nil {
			return fmt.Errorf("unknown setting %s; use a newer kubectl-prism", name)
		}
		if name == karmada.GatesFlag {
			// The user's gates go on top of the recorded ones.
			flag.Changed = true
			f.karmada.Gates = append([]string{recorded[name]}, f.karmada.Gates...)
		} else if !flag.Changed {
			if err := f.Set(name, recorded[name]); err != nil {
				return err
			}
		}
	}
	return nil
}

// Finder checks the flags, and returns a finder that starts from them.
func (f *Flags) Finder() (settings.Finder, error) {
	parsed, err := f.karmada.Settings()
	if err := errors.Join(err, settings.ValidateMode(f.mode)); err != nil {
		return settings.Finder{}, err
	}
	_, err = parsed.Gates.Activate()
	return settings.Finder{Given: karmada.GivenValues(f.FlagSet), Mode: f.mode, Next: f.Next}, err
}

// LookAhead makes the version that the user gave the one that Karmada is to be upgraded to. The
// version that runs now is then found as if none had been given.
func (f *Flags) LookAhead() (err error) {
	flag := f.Lookup(karmada.VersionFlag)
	f.Next, err = karmada.ParseVersion(f.karmada.Version)
	switch {
	case err != nil:
		return fmt.Errorf("--%s: %w", flag.Name, err)
	case !f.Next.Known():
		return fmt.Errorf("--%s: this Prism knows Karmada %s to %s, so it cannot tell what %s does",
			flag.Name, karmada.Oldest, karmada.Linked, f.Next)
	}
	f.karmada.Version, flag.Changed = "", false
	return nil
}

// ForFiles returns the settings and the mode for files. recorded are those of a snapshot, or nil.
func (f *Flags) ForFiles(recorded map[string]string) (settings.Found, error) {
	if err := f.Adopt(recorded); err != nil {
		return settings.Found{}, fmt.Errorf("the snapshot's settings: %w", err)
	}
	finder, err := f.Finder()
	if err != nil {
		return settings.Found{}, err
	}
	found, err := finder.Find(store.New().Reader())
	if err == nil {
		_, err = found.Settings.Gates.Activate()
	}
	return found, err
}

// Doubts returns what the user should know of the values that were given.
func (f *Flags) Doubts() (doubts []string) {
	parsed, _ := f.karmada.Settings() // Finder reports a bad value.
	for _, gate := range parsed.UnknownGates() {
		doubts = append(doubts, fmt.Sprintf("Prism does not know the feature gate %s, so it changes no answer", gate))
	}
	if !parsed.Version.Known() {
		doubts = append(doubts, fmt.Sprintf("Prism knows Karmada %s to %s, and answers for the nearest of those, not for %s",
			karmada.Oldest, karmada.Linked, parsed.Version))
	}
	return doubts
}
