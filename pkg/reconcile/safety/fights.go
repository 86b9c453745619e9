package safety

import (
	"maps"
	"slices"
	"sync"

	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/reconcile/writer"
)

// maxRecordedFights keeps their ConfigMap far below the API server's limit on size.
const maxRecordedFights = 1000

// Fights are the writes that Prism has stopped making, because they kept being undone.
type Fights struct {
	mu       sync.Mutex
	subjects map[model.Key]fight
}

type fight struct {
	// changes holds what was stopped for each object. Any other change may be made.
	changes map[model.Key]writer.Digest
	message string
}

// Stop has a change to one of a subject's objects made no more. The message goes on record.
func (f *Fights) Stop(subject, target model.Key, change writer.Digest, message string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.subjects == nil {
		f.subjects = map[model.Key]fight{}
	}
	if _, found := f.subjects[subject]; !found {
		f.subjects[subject] = fight{changes: map[model.Key]writer.Digest{}, message: message}
	}
	f.subjects[subject].changes[target] = change
}

// Stopped reports whether a change is one that Prism no longer makes.
func (f *Fights) Stopped(subject, target model.Key, change writer.Digest) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	stopped, found := f.subjects[subject].changes[target]
	return found && stopped == change
}

// Forget ends a subject's fights over the objects that over accepts.
func (f *Fights) Forget(subject model.Key, over func(target model.Key) bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	changes := f.subjects[subject].changes
	maps.DeleteFunc(changes, func(target model.Key, _ writer.Digest) bool { return over(target) })
	if len(changes) == 0 {
		delete(f.subjects, subject)
	}
}

// resume forgets all fights, and returns their subjects.
func (f *Fights) resume() []model.Key {
	f.mu.Lock()
	defer f.mu.Unlock()
	subjects := slices.Collect(maps.Keys(f.subjects))
	clear(f.subjects)
	return subjects
}

// record returns the data of the fights' ConfigMap.
func (f *Fights) record() map[string]string {
	f.mu.Lock()
	defer f.mu.Unlock()
	subjects := slices.SortedFunc(maps.Keys(f.subjects), model.Key.Compare)
	data := map[string]string{}
	for _, subject := range subjects[:min(len(subjects), maxRecordedFights)] {
		data[plan.Entry(subject)] = f.subjects[subject].message
	}
	return data
}
