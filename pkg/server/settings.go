package server

import (
	"context"
	"slices"
	"time"

	"k8s.io/klog/v2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/memo"
)

// The pause between two looks at the evidence is settingsPauseFactor times the cost of the last, within these bounds.
const (
	minSettingsPause    = 2 * time.Second
	maxSettingsPause    = time.Minute
	settingsPauseFactor = 500
)

// hostInterval is how often Karmada's Deployments are read again.
const hostInterval = 30 * time.Second

// findSettings has the views follow what is found now, and publishes that.
func (b *backend) findSettings() {
	found, err := b.finder.Apply(b.Views)
	if err != nil {
		klog.ErrorS(err, "Keeping the earlier settings")
		return
	}
	earlier := b.found.Swap(&found)
	problems := 0
	for _, setting := range found.Published {
		s := setting.Status
		if s.Problem != "" {
			problems++
		}
		switch {
		case slices.ContainsFunc(earlier.Published, func(old prism.EffectiveSetting) bool {
			return old.Name == setting.Name && old.Status.Value == s.Value && (old.Status.Problem == "") == (s.Problem == "")
		}):
		case s.Problem != "":
			klog.ErrorS(nil, "A setting is in doubt", "setting", setting.Name, "value", s.Value, "problem", s.Problem)
		default:
			klog.InfoS("Using a setting", "setting", setting.Name, "value", s.Value, "source", s.Source, "because", s.Message)
		}
	}
	settingProblems.Set(float64(problems))
	b.publishSettings(found.Published)
}

// followSettings finds them again until ctx ends.
func (b *backend) followSettings(ctx context.Context) {
	pause, hostRead, saved := time.Duration(0), time.Now(), true
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		case <-b.newEvidence:
		}
		if time.Since(hostRead) > hostInterval {
			hostRead = time.Now()
			deployed, err := b.options.host.Read(ctx)
			if err != nil {
				klog.ErrorS(err, "Keeping what was last read of Karmada's Deployments")
			} else {
				b.finder.Deployed = deployed
			}
		}
		began := time.Now()
		b.findSettings()
		pause = min(max(settingsPauseFactor*time.Since(began), minSettingsPause), maxSettingsPause)
		err := b.saveEvidence(ctx)
		if err != nil && saved {
			klog.ErrorS(err, "Cannot record the settings that were seen, so a restart forgets them")
		}
		saved = err == nil
	}
}

// watchEvidence catches what would be gone by the next look. It runs under the views' lock.
func (b *backend) watchEvidence(c memo.Change) {
	if c.StatusOnly || c.New == nil || c.New.Binding == nil || !b.finder.Memory.See(c.New.Binding, b.Engine().Settings) {
		return
	}
	select {
	case b.newEvidence <- struct{}{}:
	default:
	}
}

func (b *backend) saveEvidence(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	return b.finder.Memory.Save(ctx, b.records)
}
