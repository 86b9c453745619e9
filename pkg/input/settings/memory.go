package settings

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Memory holds the settings that were seen to be on against their default. Evidence can be brief:
// an eviction leaves no trace once it ends. It is safe for concurrent use.
type Memory struct {
	// Record is the ConfigMap that outlasts the process. It has the evidence by each setting's name.
	Record model.Key
	// full is set if Prism writes the bindings, so that only some evidence is surely Karmada's doing.
	full bool

	mu sync.Mutex
	// seen is the evidence since the last recall. unsaved is what has counted, and is not in the record yet.
	seen, unsaved map[string]string
}

// NewMemory returns one whose record is in Prism's namespace.
func NewMemory(namespace string, mode plan.Mode) *Memory {
	return &Memory{
		Record: plan.Records{Namespace: namespace}.Settings(), full: mode.Full(),
		seen: map[string]string{}, unsaved: map[string]string{},
	}
}

// See notes what a binding shows of the settings that are assumed, and reports whether it showed any.
func (m *Memory) See(b *model.Binding, settings karmada.Settings) (shown bool) {
	shownBy(b, func(setting, by string) {
		if settings.Assumed.Has(setting) {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.seen[setting], shown = sentence(b.Key, by), true
		}
	})
	return shown
}

// neverShownByPrism are the settings whose evidence Karmada writes even beside full mode.
var neverShownByPrism = []string{
	string(karmada.Failover), karmada.EvictionFlag, string(karmada.FederatedQuotaEnforcement), string(karmada.MultiClusterService),
}

// recall switches on the settings that nothing else tells, and notes the evidence that the record lacks.
func (m *Memory) recall(r *store.Reader, all values, version karmada.Version) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	saved, byDefault := plan.Entries(r.Template(m.Record)), karmada.DefaultValues()
	for name, v := range all {
		if v.gate {
			byDefault[name] = strconv.FormatBool(version.DefaultOf(karmada.Gate(name)))
		}
		switch {
		case byDefault[name] != "false":
		case saved[name] != "":
			delete(m.unsaved, name)
		case m.full && !slices.Contains(neverShownByPrism, name):
		case v.Source == prism.SourceEvidence:
			m.unsaved[name] = v.Message
		case v.Source == prism.SourceDefault && m.seen[name] != "":
			m.unsaved[name] = m.seen[name]
		}
		if why := saved[name] + m.unsaved[name]; why != "" && v.Source == prism.SourceDefault && byDefault[name] == "false" {
			v.Value, v.Source = "true", prism.SourceEvidence
			v.Message = fmt.Sprintf("%s If it has been switched off since, delete the %s.", why, m.Record)
		}
	}
	clear(m.seen)
}

// Save writes the evidence that the record lacks. It only adds, so every replica may call it.
func (m *Memory) Save(ctx context.Context, client corev1client.ConfigMapsGetter) error {
	m.mu.Lock()
	unsaved := maps.Clone(m.unsaved)
	m.mu.Unlock()
	var errs []error
	for name, why := range unsaved {
		entry := corev1apply.ConfigMap(m.Record.Name, m.Record.Namespace).
			WithLabels(map[string]string{"app.kubernetes.io/name": prism.ManagedBy}).WithData(map[string]string{name: why})
		// With a field manager for each entry, an apply leaves the others.
		options := metav1.ApplyOptions{FieldManager: prism.ManagedBy + "-" + name, Force: true}
		_, err := client.ConfigMaps(m.Record.Namespace).Apply(ctx, entry, options)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
