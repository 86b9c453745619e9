package plan

import (
	"encoding/json"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// LeftBehind is an object that a cleanup left in members, where Karmada no longer manages it.
type LeftBehind struct {
	Resource prism.ObjectReference `json:"resource"`
	Clusters []string              `json:"clusters"`
}

// Key returns the key of the object's template, which may be gone.
func (l LeftBehind) Key() model.Key { return model.KeyFor(l.Resource) }

// Joined returns l with the clusters of another entry about the same object.
func (l LeftBehind) Joined(other LeftBehind) LeftBehind {
	l.Clusters = sets.List(sets.New(l.Clusters...).Insert(other.Clusters...))
	return l
}

// String returns the entry as its record holds it.
func (l LeftBehind) String() string {
	text, _ := json.Marshal(l) // Strings always encode.
	return string(text)
}

// LeftBehindRecord returns the key of the ConfigMap that lists such objects by Entry.
func (s Records) LeftBehindRecord() model.Key { return s.key(prism.LeftBehindConfigMap) }

// LeftBehind returns the entry of one object. It has no clusters if there is none.
func (s Records) LeftBehind(r *store.Reader, subject model.Key) LeftBehind {
	if s.Namespace == "" {
		return LeftBehind{}
	}
	record := r.Template(s.LeftBehindRecord())
	if record == nil {
		return LeftBehind{}
	}
	return parseLeftBehind(gjson.GetBytes(record.JSON, "data."+Entry(subject)).Str)
}

// AllLeftBehind returns the entries of that record, which may be nil.
func AllLeftBehind(record *model.Template) map[string]LeftBehind {
	all := map[string]LeftBehind{}
	for entry, text := range Entries(record) {
		if left := parseLeftBehind(text); len(left.Clusters) > 0 {
			all[entry] = left
		}
	}
	return all
}

// parseLeftBehind takes an entry that someone has garbled for none.
func parseLeftBehind(text string) LeftBehind {
	var left LeftBehind
	if err := json.Unmarshal([]byte(text), &left); err != nil {
		return LeftBehind{}
	}
	return left
}
