package diff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/connect/offline"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// againstBase previews files over those of --base. Two snapshots need no preview.
func (d *diff) againstBase(ctx context.Context) (*prism.PropagationPreviewStatus, error) {
	changed, base := d.Read(d.Paths, d.Kustomizations), d.Read(d.basePaths, d.baseKustomizations)
	if offline.IsSnapshot(changed) {
		return d.betweenSnapshots(ctx, base, changed)
	}
	answers, err := d.Load(ctx, base, changed, d.FileNamespace())
	if err != nil {
		return nil, err
	}
	c, err := d.changeOfFiles(answers)
	if err != nil {
		return nil, err
	}
	return d.preview(ctx, answers, c)
}

func (d *diff) betweenSnapshots(ctx context.Context, base, changed files.Reading) (*prism.PropagationPreviewStatus, error) {
	if !offline.IsSnapshot(base) || len(d.deletions) > 0 {
		return nil, errors.New("a snapshot in -f is compared only with another in --base, and with no --delete")
	}
	given := d.Flags
	var loaded [2]offline.Files
	for i, read := range []files.Reading{base, changed} {
		// Each has its own settings.
		flags, err := given.With(nil)
		if d.Flags = flags; err == nil {
			_, err = d.Load(ctx, read, files.Reading{}, d.FileNamespace())
		}
		if err != nil {
			return nil, err
		}
		loaded[i] = d.Files
	}
	status, err := offline.Compare(ctx, &loaded[0], &loaded[1])
	d.judge(&status)
	return &status, err
}

// changeOfFiles returns the change between the two sides that were loaded last.
func (d *diff) changeOfFiles(answers *connect.Client) (*change, error) {
	base, documents := d.Files.Documents, d.Files.Change
	c, absent := changeFrom(base, documents)
	// Only a template that the change brings or edits can take an object's place, and then the answer has a gap.
	unread := onlyIn(d.Files.ChangeOmitted, d.Files.Omitted)
	templates := slices.DeleteFunc(slices.Clone(unread), func(o files.Omission) bool { return o.Kind == files.AnyKind })
	absent = slices.DeleteFunc(absent, func(key model.Key) bool { return files.MayBecome(templates, key.Kind, key.Name) })
	unchanged := len(documents) - len(c.apply)
	if d.prune {
		unread = append(unread, onlyIn(d.Files.Omitted, d.Files.ChangeOmitted)...)
		for _, key := range toPrune(base, documents, absent, d.Files.FromSnapshot) {
			c.remove(base[key].GetAPIVersion(), key)
		}
	} else if len(absent) > 0 && unchanged > len(absent) && !d.Files.FromSnapshot {
		const warning = "the base has %s that the change lacks, such as %s; pass --prune if that means deletion"
		d.Err.Warn(fmt.Sprintf(warning, display.Count(len(absent), "object"), absent[0]))
	}
	targets, err := session.ParseTargets(answers, d.GivenNamespace(), d.deletions)
	if err != nil {
		return nil, fmt.Errorf("--delete: %w", err)
	}
	for _, t := range targets {
		key, err := within(t, base)
		if err != nil {
			return nil, fmt.Errorf("--delete: %w", err)
		}
		c.remove(base[key].GetAPIVersion(), key)
	}
	if d.Files.FromSnapshot {
		c.overMasks(base)
	}
	c.leaveOut(unread)
	return c, nil
}

// changeFrom returns the documents that differ from the base's, and the keys of
// the objects that only the base has.
func changeFrom(base map[model.Key]*files.Document, documents []*files.Document) (c *change, absent []model.Key) {
	c = &change{}
	present := map[model.Key]bool{}
	for _, d := range documents {
		present[kinds.KeyOf(d)] = true
		if before := base[kinds.KeyOf(d)]; before == nil || !reflect.DeepEqual(before.Object, d.Object) {
			c.apply = append(c.apply, d)
		}
	}
	for key := range base {
		if !present[key] {
			absent = append(absent, key)
		}
	}
	slices.SortFunc(absent, func(a, b model.Key) int {
		return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(a.Group, b.Group))
	})
	return c, absent
}

// toPrune returns the absent objects that --prune deletes. A snapshot has far more than any repository, so of
// one it takes only what a tool would prune: in the files' namespaces, and of their cluster-scoped kinds.
func toPrune(
	base map[model.Key]*files.Document, documents []*files.Document, absent []model.Key, snapshot bool,
) []model.Key {
	if !snapshot {
		// One that is made to prune also deletes what it has left before.
		pruning := sets.New[string]()
		for _, d := range documents {
			if !d.Unpruned {
				pruning.Insert(d.Owner)
			}
		}
		return slices.DeleteFunc(absent, func(key model.Key) bool {
			tool, known := map[files.Deployer]pruner{files.ArgoCD: argoCD, files.Helm: helm, files.Flux: flux}[base[key].Deployer]
			return known && tool.spares(base[key]) || base[key].Unpruned && !pruning.Has(base[key].Owner)
		})
	}
	scopeOf := func(key model.Key) model.Key {
		if key.Namespace != "" {
			return model.Key{Namespace: key.Namespace}
		}
		return model.Key{Group: key.Group, Kind: key.Kind}
	}
	covered := map[model.Key]bool{}
	for _, d := range documents {
		covered[scopeOf(kinds.KeyOf(d))] = true
	}
	return slices.DeleteFunc(absent, func(key model.Key) bool {
		// A repository that has its own Namespace says nothing about the others.
		return !covered[scopeOf(key)] || key.IsNamespace() || !anyToolPrunes(key, base[key])
	})
}

// within returns the one object in the files that the target names.
func within(t session.Target, documents map[model.Key]*files.Document) (model.Key, error) {
	var found []model.Key
	for key := range documents {
		if key.GroupKind() == t.GroupKind() && key.Name == t.Name && (t.Namespace == "" || key.Namespace == t.Namespace) {
			found = append(found, key)
		}
	}
	switch len(found) {
	case 0:
		return t.Key, fmt.Errorf("%s is not in the base", t.Key)
	case 1:
		return found[0], nil
	}
	return t.Key, fmt.Errorf("%s is in %d namespaces; choose one with -n", t.Key, len(found))
}

// onlyIn returns those of some omissions that the others lack.
func onlyIn(some, others []files.Omission) []files.Omission {
	return slices.DeleteFunc(slices.Clone(some), func(o files.Omission) bool {
		return slices.ContainsFunc(others, func(other files.Omission) bool {
			return other.Text == o.Text && other.Name == o.Name
		})
	})
}

// overMasks makes the change one of a snapshot. What cannot be compared with a mask is left as it is, and is a gap.
func (c *change) overMasks(base map[model.Key]*files.Document) {
	var names []string
	hasMaskedContent := slices.ContainsFunc(slices.Collect(maps.Values(base)), func(d *files.Document) bool {
		return redact.HasMaskedContent(d.Unstructured)
	})
	c.apply = slices.DeleteFunc(c.apply, func(d *files.Document) (same bool) {
		var assumed bool
		if stored := base[kinds.KeyOf(d)]; stored != nil {
			assumed, same = redact.AssumeUnchanged(stored.Unstructured, d.Unstructured)
		}
		if assumed || hasMaskedContent && redact.DependsOnContent(d.Unstructured) {
			names = append(names, kinds.KeyOf(d).String())
		}
		return same
	})
	if len(names) > 0 {
		c.gaps = append(c.gaps, prism.Gap{
			Reason:  prism.GapNotVisible,
			Message: "The snapshot masks values that these set or change, so Prism cannot compare them: " + words.Some(names) + ".",
			Remedy:  "Compare with the control plane, or for all but Secrets with a snapshot taken with --whole.",
		})
	}
}
