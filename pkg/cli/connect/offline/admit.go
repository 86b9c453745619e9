package offline

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/whatif/apiserver"
)

// place gives objects the namespace and version that a server would.
func (l *loader) place(documents []*files.Document) (placed []*files.Document) {
	documents, err := l.catalog.Place(documents, l.Namespace, l.Notes)
	l.errs = append(l.errs, err)
	for _, d := range documents {
		if err := apiserver.Convert(d.Unstructured); err != nil {
			l.refuse(d, err)
			continue
		}
		kind, _ := l.catalog.Get(d.GroupVersionKind().GroupKind())
		if preferred := kind.Preferred().String(); preferred != d.GetAPIVersion() {
			const text = "took objects in the version that Karmada reads and policies must name, without converting them"
			l.Notes.Add(text, fmt.Sprintf("%s as %s", kinds.KeyOf(d), preferred))
			d.SetAPIVersion(preferred)
		}
		placed = append(placed, d)
	}
	return placed
}

// admit applies documents over the objects of base.
func (l *loader) admit(documents []*files.Document, base []entry) (admitted []entry) {
	before := map[model.Key]entry{}
	for _, e := range base {
		before[e.key()] = e
	}
	for _, d := range documents {
		old, exists := before[kinds.KeyOf(d)]
		if exists && reflect.DeepEqual(old.document.Object, d.Object) {
			admitted = append(admitted, entry{d, old.object, old.stored})
			continue
		}
		e := entry{document: d, stored: l.fromSnapshot && d.GetUID() != ""}
		data, err := json.Marshal(d.Object)
		switch {
		case err != nil:
		case e.stored || apiserver.Changeable(e.key()) != nil:
			e.object, err = model.Decode(data)
		default:
			e.object, err = apiserver.Admit(l.karmada.Version, data, old.object)
			if err != nil {
				l.noteOtherVersions(d, data, old.object)
			}
		}
		if err != nil {
			l.refuse(d, err)
			continue
		}
		l.warnOfPlaceholders(e)
		admitted = append(admitted, e)
	}
	return admitted
}

// noteOtherVersions tells if only the version is why a policy is refused.
func (l *loader) noteOtherVersions(d *files.Document, data []byte, old model.Object) {
	if d.GroupVersionKind().Group != policyv1alpha1.GroupName {
		return
	}
	other, admitted := apiserver.LatestTaker(data, old)
	if admitted == nil {
		return
	}
	text := fmt.Sprintf("Karmada %s refuses what %s takes", l.karmada.Version, other)
	if l.karmada.Assumed.Has(karmada.VersionFlag) {
		text += fmt.Sprintf(" (Prism assumes %s; give it --%s)", l.karmada.Version, karmada.VersionFlag)
	}
	l.Notes.Add(text, kinds.KeyOf(d).String())
}

// refuse records why a server would not take an object. In a folder, one that is
// refused for a placeholder is a template, and is skipped.
func (l *loader) refuse(d *files.Document, refusal error) {
	placeholders := d.Placeholders()
	i := slices.IndexFunc(placeholders, func(p files.Placeholder) bool { return strings.Contains(refusal.Error(), p.Text) })
	switch {
	case i < 0:
		// This names the line and the nearest field, which a server's words do not.
		if err := d.CheckFields(apiserver.Types); err != nil {
			l.errs = append(l.errs, err)
		} else {
			l.errs = append(l.errs, d.Blame(refusal))
		}
	case !d.InFolder:
		l.errs = append(l.errs, d.Errorf(placeholders[i].Field, "%s", placeholders[i]))
	case d.GroupVersionKind().Group == policyv1alpha1.GroupName:
		omission := d.Omission(placeholders[i].Field).OfPolicy(placeholders[i].String())
		l.omissions = append(l.omissions, omission)
		l.Warn(omission.Warning)
	default:
		l.omissions = append(l.omissions, d.Omission(placeholders[i].Field))
		l.Notes.Add(files.TemplateNote, fmt.Sprintf("%s (%s)", d.PositionOf(placeholders[i].Field), placeholders[i].Text))
	}
}

// warnOfPlaceholders tells of one that changes what a policy selects or where it
// sends it. One in an overrider may be meant for a container's shell.
func (l *loader) warnOfPlaceholders(e entry) {
	if _, isPolicy := e.object.(*model.Policy); !isPolicy || e.stored {
		return
	}
	for _, p := range e.document.Placeholders() {
		if strings.HasPrefix(p.Field, "spec.") && !strings.Contains(p.Field, ".overriders.") {
			l.Warn(e.document.Errorf(p.Field, "%s: %s, so it matches nothing", e.key(), p).Error())
		}
	}
}
