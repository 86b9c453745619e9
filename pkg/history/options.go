package history

import (
	"errors"
	"time"

	"github.com/spf13/pflag"

	"github.com/karmada-prism/prism/pkg/history/archive"
)

// Options bound the history.
type Options struct{ Days, MiB int }

// AddFlags registers the flags and sets o to their defaults.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.IntVar(&o.Days, "history-max-days", 30, "How many days an entry of the history is kept.")
	flags.IntVar(&o.MiB, "history-max-mib", 16,
		"The most history that is kept, in MiB, up to 48. The busiest namespaces lose their oldest entries first. 0 records none.")
}

// Validate reports a bad value.
func (o *Options) Validate() error {
	if o.Days < 1 || o.Days > 3650 {
		return errors.New("--history-max-days must be between 1 and 3650")
	}
	if o.MiB < 0 || o.MiB > 48 {
		return errors.New("--history-max-mib must be between 0 and 48")
	}
	return nil
}

// Limits returns the options as the archive takes them.
func (o *Options) Limits() archive.Limits {
	return archive.Limits{Age: time.Duration(o.Days) * 24 * time.Hour, Bytes: o.MiB << 20}
}
