package direct

import (
	"context"
	"time"

	"github.com/karmada-prism/prism/pkg/input/settings"
	"github.com/karmada-prism/prism/pkg/store"
)

// settingsLifetime is how long the settings stand if nothing more is read.
const settingsLifetime = 5 * time.Second

// findSettings has the views follow the evidence in what has been read so far.
func (b *backend) findSettings(ctx context.Context) error {
	if err := b.read(ctx, []store.Range{{Key: settings.VersionCRD}, {Key: b.finder.Memory.Record}}); err != nil {
		return err
	}
	b.finding.Lock()
	defer b.finding.Unlock()
	_, listed := b.source.Progress()
	if listed == b.foundIn && time.Since(b.foundAt) < settingsLifetime {
		return nil
	}
	found, err := b.finder.Apply(b.views)
	if err != nil {
		return err
	}
	b.foundIn, b.foundAt = listed, time.Now()
	b.found.Store(&found)
	b.served.SetSettings(found.Published)
	return nil
}
