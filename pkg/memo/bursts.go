package memo

import "time"

// An object's Works change one after the other, as they are written and as their members answer, and each evaluation
// goes through all of them. So the background loop lets such changes gather, the longer the more Works there are.
// Reads do not wait for it.
const (
	burstPerCopy = 25 * time.Millisecond
	longestBurst = time.Second
)

// awaitBurst reports whether a row that has just gone stale is to wait, and if so sees to the end of that.
func (v *Views) awaitBurst(id int32) bool {
	result := v.objects.value(id)
	if result == nil || len(result.Copies) < 2 {
		return false
	}
	time.AfterFunc(min(time.Duration(len(result.Copies))*burstPerCopy, longestBurst), func() {
		v.lock.Lock()
		defer v.lock.Unlock()
		v.objects.hurry(id)
		v.signal()
	})
	return true
}

// awaitingReports counts the waiting rows in which only what members report has changed.
func (v *Views) awaitingReports() (rows int) {
	for id := range v.objects.waiting {
		if !v.objects.rows.At(id).outdated {
			rows++
		}
	}
	return rows
}
