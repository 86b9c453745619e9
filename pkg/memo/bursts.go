package memo

import "time"

// urgency says how soon the background loop evaluates a stale row, the soonest first. A read never waits.
type urgency int

const (
	atOnce urgency = iota
	// afterBurst is for an object's Works, which change one after the other as they are written and as their members
	// answer. Each evaluation goes through all of them.
	afterBurst
	// afterRound is for free capacity, on which every cluster reports in turn.
	afterRound
)

// The more there are to hear from, the longer changes gather. Clusters report every 10 s by default. The history
// takes a second's quiet for the end of a change, so longestBurst must stay below that.
const (
	burstPerCopy, longestBurst    = 25 * time.Millisecond, 800 * time.Millisecond
	roundPerCluster, longestRound = 100 * time.Millisecond, 10 * time.Second
)

func (v *Views) pause(id int32, when urgency) time.Duration {
	if when == afterRound {
		return min(time.Duration(len(v.store.Reader().Clusters()))*roundPerCluster, longestRound)
	}
	if result := v.objects.value(id); result != nil && len(result.Copies) > 1 {
		return min(time.Duration(len(result.Copies))*burstPerCopy, longestBurst)
	}
	return 0
}

// wait reports whether a row that has just gone stale is to wait, and if so sees to the end of that.
func (v *Views) wait(id int32, when urgency) bool {
	pause := v.pause(id, when)
	if pause == 0 {
		return false
	}
	// If the row is evaluated sooner, this at worst cuts its next wait short.
	time.AfterFunc(pause, func() {
		v.lock.Lock()
		defer v.lock.Unlock()
		v.objects.hurry(id)
		v.signal()
	})
	return true
}

// awaitingReports counts the waiting rows in which only what members report has changed.
func (v *Views) awaitingReports() (rows int) {
	for id, when := range v.objects.waiting {
		if when == afterRound || !v.objects.rows.At(id).outdated {
			rows++
		}
	}
	return rows
}
