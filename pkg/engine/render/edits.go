package render

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-openapi/jsonpointer"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
)

// Operation is what an edit did at its path.
type Operation int

// Values of Operation.
const (
	Added Operation = iota
	Changed
	Removed
	// RemovedItem is for an item of a list, whose index now stands for another.
	RemovedItem
)

// Edit is one place at which an override rule changed a manifest.
type Edit struct {
	Step
	Operation Operation
	// Path is a JSON pointer. It follows an item that later rules move in its list.
	// It can hold a Secret's key, so it is shown only through pkg/redact.
	Path string
	// Undone has the later rules' edits that changed or removed some of this one.
	Undone []Edit
}

// Overriders returns what the rule does.
func (s Step) Overriders() policyv1alpha1.Overriders { return rulesOf(s.Policy)[s.Rule].Overriders }

// Target returns the clusters that the rule is for, nil if it is for all.
func (s Step) Target() *policyv1alpha1.ClusterAffinity {
	return rulesOf(s.Policy)[s.Rule].TargetCluster
}

// Writer returns the last edit that wrote the value at a JSON pointer, or nil if no override did.
func (v *Variant) Writer(pointer string) *Edit {
	for i, edit := range slices.Backward(v.Edits) {
		if (edit.Operation == Added || edit.Operation == Changed) && Within(pointer, edit.Path) {
			return &v.Edits[i]
		}
	}
	return nil
}

// Within reports whether a JSON pointer is outer, or leads to a part of it.
func Within(pointer, outer string) bool {
	rest, found := strings.CutPrefix(pointer, outer)
	return found && (rest == "" || rest[0] == '/')
}

// trace notes how a rule changed the value at path.
func (v *Variant) trace(step Step, path string, before, after any) {
	switch old := before.(type) {
	case map[string]any:
		if now, ok := after.(map[string]any); ok {
			v.traceMap(step, path, old, now)
			return
		}
	case []any:
		if now, ok := after.([]any); ok {
			v.traceList(step, path, old, now)
			return
		}
	}
	switch {
	case before == nil:
		v.note(Edit{Step: step, Operation: Added, Path: path})
	case after == nil:
		v.note(Edit{Step: step, Operation: Removed, Path: path})
	default:
		v.note(Edit{Step: step, Operation: Changed, Path: path})
	}
}

func (v *Variant) traceMap(step Step, path string, before, after map[string]any) {
	changed := map[string]bool{}
	for key, value := range before {
		if !reflect.DeepEqual(value, after[key]) {
			changed[key] = true
		}
	}
	for key, value := range after {
		if value != nil && before[key] == nil {
			changed[key] = true
		}
	}
	for _, key := range slices.Sorted(maps.Keys(changed)) {
		v.trace(step, path+"/"+jsonpointer.Escape(key), before[key], after[key])
	}
}

// traceList sets the equal items at the end aside, so that an insertion is not a change of all that follow.
func (v *Variant) traceList(step Step, path string, before, after []any) {
	for len(before) > 0 && len(after) > 0 && reflect.DeepEqual(before[len(before)-1], after[len(after)-1]) {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	for i := 0; len(before)+len(after) > 0; {
		item := path + "/" + strconv.Itoa(i)
		// An item that is kept only moves, so the one that stands in its place was added or removed.
		oldIsKept, newWasThere := comesSoon(before, after), comesSoon(after, before)
		switch {
		case len(after) == 0, newWasThere && !oldIsKept:
			v.note(Edit{Step: step, Operation: RemovedItem, Path: item})
			v.shift(path, i+1, -1)
			before = before[1:]
			continue
		case len(before) == 0, oldIsKept && !newWasThere:
			v.shift(path, i, 1)
			v.note(Edit{Step: step, Operation: Added, Path: item})
		default:
			if !reflect.DeepEqual(before[0], after[0]) {
				v.trace(step, item, before[0], after[0])
			}
			before = before[1:]
		}
		after = after[1:]
		i++
	}
}

// comesSoon reports whether the first item of one list is near the start of
// another. Looking no further keeps a long list's cost in proportion to it.
func comesSoon(from, in []any) bool {
	const lookahead = 16
	return len(from) > 0 && slices.ContainsFunc(in[:min(len(in), lookahead)], func(item any) bool {
		return reflect.DeepEqual(item, from[0])
	})
}

// shift moves the edits of a list's items, from an index on.
func (v *Variant) shift(list string, from, by int) {
	for i := range v.Edits {
		edit := &v.Edits[i]
		rest, inList := strings.CutPrefix(edit.Path, list+"/")
		item, _, _ := strings.Cut(rest, "/")
		if index, err := strconv.Atoi(item); inList && err == nil && index >= from {
			edit.Path = list + "/" + strconv.Itoa(index+by) + rest[len(item):]
		}
	}
}

func (v *Variant) note(edit Edit) {
	for i := range v.Edits {
		earlier := &v.Edits[i]
		if earlier.Step == edit.Step || earlier.Operation == RemovedItem {
			continue
		}
		undoes := Within(edit.Path, earlier.Path) || Within(earlier.Path, edit.Path)
		if edit.Operation == Added {
			undoes = earlier.Operation == Removed && earlier.Path == edit.Path
		}
		if undoes {
			earlier.Undone = append(earlier.Undone, edit)
		}
		// What was written in an item is gone with it, and must not be laid on the next.
		if edit.Operation == RemovedItem && Within(earlier.Path, edit.Path) {
			earlier.Operation = RemovedItem
		}
	}
	v.Edits = append(v.Edits, edit)
}
