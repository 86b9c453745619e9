package settings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/state"
)

// detectorDelay is how long Karmada may take to claim an object. It looks for new kinds twice in that time.
const detectorDelay = time.Minute

// evidence is what the control plane shows of one setting.
type evidence struct {
	setting, value, message string
	// outlasts is set if it would still be there after the setting was changed, and so contradicts no flag.
	outlasts bool
	// skips is set if the value skips more.
	skips bool
}

// scope is a namespace, a kind or a gate, whichever is set.
type scope struct {
	namespace string
	kind      schema.GroupVersionKind
	gate      karmada.Gate
}

var dependencies = scope{gate: karmada.PropagateDeps}

// observations are what Karmada has done and left undone, each with the first object that shows it.
type observations struct {
	done, undone map[scope]state.Key
	// fields are those that show a gate.
	fields map[karmada.Gate]string
	// evicted is a binding from which the taint manager has evicted a cluster.
	evicted state.Key
}

func note(examples map[scope]state.Key, s scope, key state.Key) {
	if first, found := examples[s]; !found || key.Compare(first) < 0 {
		examples[s] = key
	}
}

// observe reads a whole store.
func observe(r *state.Reader, stated karmada.Settings) *observations {
	o := &observations{done: map[scope]state.Key{}, undone: map[scope]state.Key{}, fields: map[karmada.Gate]string{}}
	var unclaimed []*state.Template
	var lastBound time.Time
	for object := range r.All() {
		switch object := object.(type) {
		case *state.Binding:
			if object.Claim() != nil && !object.Terminating {
				o.observeBinding(r, object)
				if object.Created.After(lastBound) {
					lastBound = object.Created.Time
				}
			}
		case *state.Template:
			if object.Claim() == nil && !object.Terminating {
				unclaimed = append(unclaimed, object)
			}
		}
	}
	// In a part of the control plane, what is absent may only be unread.
	if r.Partial() {
		return o
	}
	// With no skips, the choice says which policy Karmada would have given the object.
	stated.Skips = karmada.Skips{}
	for _, t := range unclaimed {
		if passedOver(r, stated, t, lastBound.Add(-detectorDelay)) {
			note(o.undone, scope{kind: t.GroupVersionKind()}, t.Key)
			note(o.undone, scope{namespace: t.Namespace}, t.Key)
		}
	}
	return o
}

func (o *observations) observeBinding(r *state.Reader, b *state.Binding) {
	note(o.done, scope{namespace: b.Spec.Resource.Namespace}, b.Subject())
	note(o.done, scope{kind: b.SubjectMeta().GroupVersionKind()}, b.Subject())
	for gate, field := range karmada.ShownGates(&b.Spec) {
		note(o.done, scope{gate: gate}, b.Key)
		o.fields[gate] = field
	}
	for _, task := range b.Spec.GracefulEvictionTasks {
		if task.Producer == workv1alpha2.EvictionProducerTaintManager && (o.evicted.Name == "" || b.Compare(o.evicted) < 0) {
			o.evicted = b.Key
		}
	}
	// The distributor marks each binding of these kinds, even one without dependencies.
	marked := slices.Contains(b.Finalizers, util.BindingDependenciesDistributorFinalizer)
	switch kind := b.Spec.Resource.Kind; {
	case !b.Distributes():
	case marked:
		note(o.done, dependencies, b.Key)
	case b.Spec.Resource.APIVersion == "apps/v1" && (kind == util.DeploymentKind || kind == util.StatefulSetKind ||
		kind == util.DaemonSetKind) && len(r.WorksOf(b.Subject())) > 0:
		note(o.undone, dependencies, b.Key)
	}
}

// passedOver reports whether Karmada has not claimed an object that it should have by a time.
func passedOver(r *state.Reader, settings karmada.Settings, t *state.Template, by time.Time) bool {
	if !t.Created.Time.Before(by) || match.Bootstrap(&t.Meta) {
		return false
	}
	choice := match.Choose(r, settings, &t.Meta, nil)
	holder := choice.Holder()
	return holder != nil && !choice.ByWildcard() && holder.Created.Time.Before(by) &&
		len(match.MissingOverrides(r, holder)) == 0
}

// evidence returns what the observations say of the settings. Each of a list's values builds on the one before.
func (o *observations) evidence(skips karmada.Skips, all values) (found []evidence) {
	for _, gate := range karmada.RelevantGates {
		if field := o.fields[gate]; field != "" {
			found = append(found, evidence{setting: string(gate), value: "true", message: fmt.Sprintf(
				"%s has %s, which Karmada writes only with this gate.", o.done[scope{gate: gate}], field)})
		}
	}
	if o.evicted.Name != "" {
		message := fmt.Sprintf("Karmada is evicting a cluster from %s for a taint.", o.evicted)
		found = append(found, evidence{setting: string(karmada.Failover), value: "true", message: message},
			evidence{setting: karmada.EvictionFlag, value: "true", message: message})
	}
	if key, marked := o.done[dependencies]; marked {
		found = append(found, evidence{setting: string(karmada.PropagateDeps), value: "true", outlasts: true,
			message: fmt.Sprintf("%s has the finalizer of the dependencies distributor.", key)})
	} else if key, unmarked := o.undone[dependencies]; unmarked {
		found = append(found, evidence{setting: string(karmada.PropagateDeps), value: "false",
			message: fmt.Sprintf("%s asks for its dependencies, and nothing has looked them up for it or any other.", key)})
	}
	return append(found, o.skipEvidence(skips, all)...)
}

func (o *observations) skipEvidence(skips karmada.Skips, all values) (found []evidence) {
	patterns := strings.FieldsFunc(all[karmada.SkippedNamespacesFlag].Value, func(r rune) bool { return r == ',' })
	apis := strings.FieldsFunc(all[karmada.SkippedAPIsFlag].Value, func(r rune) bool { return r == ';' })
	for _, s := range sortedScopes(o.done) {
		pattern, skipped := skips.Namespace(s.namespace)
		_, disputed := o.undone[s]
		if s.namespace != "" && skipped && !disputed && all[karmada.SkippedNamespacesFlag].Source == prism.SourceDefault {
			patterns = slices.DeleteFunc(patterns, func(p string) bool { return p == pattern })
			found = append(found, evidence{setting: karmada.SkippedNamespacesFlag, value: strings.Join(patterns, ","),
				message: fmt.Sprintf("Karmada has bound %s.", o.done[s])})
		}
	}
	for _, s := range sortedScopes(o.undone) {
		key := o.undone[s]
		_, alsoDone := o.done[s]
		_, namespaceDone := o.done[scope{namespace: key.Namespace}]
		_, namespaceSkipped := skips.Namespace(key.Namespace)
		if s.gate != "" || alsoDone || namespaceSkipped || skips.API(s.kind) != "" && s.kind.Kind != "" {
			continue
		}
		message := fmt.Sprintf("A policy selects %s, and Karmada has claimed neither it nor any other object ", key)
		// Where both would explain it, the namespace is the narrower guess.
		switch {
		case s.namespace != "" && !kindSkipped(o, skips, key):
			patterns = append(patterns, s.namespace)
			found = append(found, evidence{setting: karmada.SkippedNamespacesFlag, value: strings.Join(patterns, ","),
				message: message + "in its namespace.", skips: true})
		case s.kind.Kind != "" && (namespaceDone || key.Namespace == ""):
			apis = append(apis, s.kind.GroupVersion().String()+"/"+s.kind.Kind)
			found = append(found, evidence{setting: karmada.SkippedAPIsFlag, value: strings.Join(apis, ";"),
				message: message + "of its kind.", skips: true})
		}
	}
	return found
}

// kindSkipped reports whether the stated skips already explain why an object is not claimed.
func kindSkipped(o *observations, skips karmada.Skips, key state.Key) bool {
	for s := range o.undone {
		if s.kind.GroupKind() == key.GroupKind() && skips.API(s.kind) != "" {
			return true
		}
	}
	return false
}

func sortedScopes(examples map[scope]state.Key) []scope {
	return slices.SortedFunc(maps.Keys(examples), func(a, b scope) int {
		return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.kind.String(), b.kind.String()))
	})
}

// absences remember what was undone at the last look, as Karmada may just not have got to it yet.
type absences struct{ last map[scope]state.Key }

// confirm drops from o.undone what was not there at the last look too. The first look stands by itself.
func (a *absences) confirm(o *observations, full bool) {
	previous, seen := a.last, maps.Clone(o.undone)
	if previous != nil {
		maps.DeleteFunc(o.undone, func(s scope, _ state.Key) bool {
			_, before := previous[s]
			return !before
		})
	}
	if !full {
		a.last = seen
		return
	}
	// In full, what is undone from now on is Prism's own backlog. And dependencies must not start to
	// travel just because the bindings that showed the gate have gone.
	if key, off := previous[dependencies]; off {
		o.undone[dependencies] = key
	}
	a.last = o.undone
}
