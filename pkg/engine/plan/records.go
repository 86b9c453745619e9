package plan

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/tidwall/gjson"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

// Records are the ConfigMaps in which the reconcile loop says which writes it holds back,
// and what it left in members. They are on the control plane, so every replica reads the same.
type Records struct {
	// Namespace is Prism's own. If it is empty there are no records.
	Namespace string
}

// Brake returns the key of the ConfigMap that exists while the brake is on.
func (s Records) Brake() model.Key { return s.key(prism.BrakeConfigMap) }

// Removals returns the key of the ConfigMap that lists the latest removals by Entry.
func (s Records) Removals() model.Key { return s.key(prism.RemovalsConfigMap) }

// Fights returns the key of the ConfigMap that lists stopped writes by Entry.
func (s Records) Fights() model.Key { return s.key(prism.FightsConfigMap) }

// Settings returns the key of the ConfigMap that holds the settings which were seen to be on.
func (s Records) Settings() model.Key { return s.key(prism.SettingsConfigMap) }

func (s Records) key(name string) model.Key {
	return model.Key{Kind: "ConfigMap", Namespace: s.Namespace, Name: name}
}

// Name returns a subject as a request to lift the brake names it.
func Name(subject model.Key) string { return subject.Namespace + "/" + subject.ViewName() }

// Entry returns the key of a subject's entry in a record.
func Entry(subject model.Key) string {
	digest := sha256.Sum256([]byte(Name(subject)))
	return hex.EncodeToString(digest[:8])
}

// Entries returns the data of a record, which may be nil.
func Entries(record *model.Template) map[string]string {
	entries := map[string]string{}
	if record != nil {
		for key, value := range gjson.GetBytes(record.JSON, "data").Map() {
			entries[key] = value.Str
		}
	}
	return entries
}
