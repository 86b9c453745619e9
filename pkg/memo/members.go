package memo

import (
	"time"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// NewWithHealth is New for a running control plane. Its members report, so its views have
// health. Those of a fork do not.
func NewWithHealth(e *engine.Engine, s *store.Store) *Views {
	v := New(e, s)
	v.hasHealth, v.rechecks = true, map[model.Key]*time.Timer{}
	return v
}

// now is zero where no member reports.
func (v *Views) now() time.Time {
	if !v.hasHealth {
		return time.Time{}
	}
	return time.Now()
}

// result returns the value of a row. A fork inherits values that have health, and
// drops that only from those that it uses.
func (v *Views) result(id int32) *engine.Result {
	if !v.hasHealth {
		return v.objects.value(id).WithoutHealth()
	}
	return v.objects.value(id)
}

// recheckAt has an object's health worked out again at a time, or never if that is zero.
func (v *Views) recheckAt(key model.Key, at time.Time) {
	timer := v.rechecks[key]
	switch {
	case !at.IsZero() && timer != nil:
		timer.Reset(time.Until(at))
	case !at.IsZero():
		v.rechecks[key] = time.AfterFunc(time.Until(at), func() {
			v.Update(func(s *store.Store) { s.Invalidate(store.StatusTopic(key)) })
		})
	case timer != nil:
		timer.Stop()
		delete(v.rechecks, key)
	}
}
