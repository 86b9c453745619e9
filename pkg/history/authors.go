package history

import (
	"context"
	"fmt"
	"maps"
	"time"

	"k8s.io/klog/v2"

	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/model"
)

// authors are those whom this replica's webhook saw, by edit.
type authors map[string]*author

type author struct {
	archive.Author
	// made is set once the edit has been seen, and shared once the leader has been told.
	made, shared bool
}

// editID is the same for a request that the webhook sees and for the change that comes of it, and differs between
// rival requests. It is empty for what the webhook never sees.
func editID(object model.Object, deleted bool) string {
	p, isPolicy := object.(*model.Policy)
	switch {
	case !isPolicy:
		return ""
	case deleted:
		return digest(string(p.UID))
	}
	return digest(fmt.Sprint(p.UID, p.Key, p.Generation, string(written(p))))
}

// Admitted takes in a user's request to write or delete a policy or override, which may yet be refused.
func (r *Recorder) Admitted(policy model.Object, deleted bool, user string) {
	edit := editID(policy, deleted)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.authors[edit] = &author{Author: archive.Author{Edit: edit, User: user, At: time.Now()}}
}

// shareAuthors stores those whose edits were made, unless this replica leads. It tries each once.
func (r *Recorder) shareAuthors(ctx context.Context) {
	var batch archive.Batch
	r.mu.Lock()
	for _, a := range r.authors {
		if a.made && !a.shared && !r.leading {
			a.shared, batch.Authors = true, append(batch.Authors, a.Author)
		}
	}
	r.mu.Unlock()
	if len(batch.Authors) > 0 {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if err := r.Archive.Append(ctx, batch); err != nil {
			klog.ErrorS(err, "Cannot tell the leader who made a change")
		}
	}
}

// confirm names the user at once, as a later request that changes nothing has the same ID.
func (all authors) confirm(c *cause) {
	if a := all[c.edit]; a != nil {
		a.made, c.User = true, a.User
	}
}

func (all authors) forget(now time.Time) {
	maps.DeleteFunc(all, func(_ string, a *author) bool { return now.Sub(a.At) > recent })
}
