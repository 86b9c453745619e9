package rest

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/server/watchcache"
)

var effectiveSettings = kind[*prism.EffectiveSetting]{
	family: &family[*prism.EffectiveSetting]{
		empty:   &prism.EffectiveSetting{},
		meta:    func(s *prism.EffectiveSetting) *metav1.ObjectMeta { return &s.ObjectMeta },
		aliases: func(s *prism.EffectiveSetting) []string { return []string{s.Name} },
		columns: []metav1.TableColumnDefinition{
			nameColumn,
			{Name: "Value", Type: "string", Description: "The value in effect."},
			{Name: "Source", Type: "string", Description: "Where it came from."},
			{Name: "Problem", Type: "string", Description: "What speaks against it."},
			{Name: "Message", Type: "string", Priority: wide, Description: "The Deployment or the evidence."},
		},
		cells: func(object runtime.Object) []any {
			setting := object.(*prism.EffectiveSetting)
			cell := func(text string) string { return cmp.Or(oneLine(text), none) }
			s := &setting.Status
			return []any{setting.Name, cell(s.Value), string(s.Source), cell(s.Problem), cell(s.Message)}
		},
	},
	name: "EffectiveSetting", plural: "effectivesettings",
	object:    func(s *prism.EffectiveSetting) runtime.Object { return new(*s) },
	emptyList: &prism.EffectiveSettingList{},
}

// SetSettings serves the settings. There are always the same ones.
func (r *Group) SetSettings(settings []prism.EffectiveSetting) {
	for _, setting := range settings {
		key := watchcache.Key{Name: setting.Name}
		if old := r.settings.store.Get(key); old == nil || old.Value.Status != setting.Status {
			r.settings.store.Put(key, &setting)
		}
	}
}
