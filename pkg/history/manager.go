package history

import (
	"slices"
	"strings"

	"github.com/go-openapi/jsonpointer"
	"github.com/tidwall/gjson"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// isKarmadas reports whether a field manager makes Karmada's routine steps. The descheduler is not among them,
// as it acts of its own accord.
func isKarmadas(manager string) bool {
	return slices.Contains([]string{
		"karmada-controller-manager", "karmada-scheduler", "karmada-agent", "kube-controller-manager", prism.ManagedBy,
	}, manager)
}

// lastManagers returns those with the latest time, of the managedFields that count. Times are whole seconds.
func lastManagers(text string, counts func(entry gjson.Result) bool) (managers []string) {
	var last string
	for _, entry := range gjson.Get(text, "metadata.managedFields").ForEach {
		// The times are all in UTC, and so compare as text.
		if at := entry.Get("time").Str; at >= last && counts(entry) {
			if at > last {
				last, managers = at, nil
			}
			managers = append(managers, entry.Get("manager").Str)
		}
	}
	slices.Sort(managers)
	return slices.Compact(managers)
}

func notOfStatus(entry gjson.Result) bool { return entry.Get("subresource").Str != "status" }

func lastWrittenByOutsider(text string) bool {
	return slices.ContainsFunc(lastManagers(text, notOfStatus), func(manager string) bool { return !isKarmadas(manager) })
}

// managerOf returns the field manager of an edit, or nothing if the managedFields do not single one out.
func managerOf(edit *store.Edit, differences []prism.Difference) string {
	counts := notOfStatus
	if len(differences) > 0 {
		counts = func(entry gjson.Result) bool {
			fields := entry.Get("fieldsV1")
			return entry.Get("time").Time().Unix() >= writtenAt(edit.Old) &&
				slices.ContainsFunc(differences, func(d prism.Difference) bool { return owns(fields, d) })
		}
	}
	if managers := lastManagers(edit.Text, counts); len(managers) == 1 {
		return strings.Clone(managers[0])
	}
	return ""
}

// owns reports whether a manager's fields show that it may have made a difference. A list's items go by keys that a
// path lacks, so owning any counts, unless something was removed: that leaves no mark.
func owns(fields gjson.Result, d prism.Difference) bool {
	for _, token := range strings.Split(d.Path, "/")[1:] {
		next := fields.Get(gjson.Escape("f:" + jsonpointer.Unescape(token)))
		if next.Exists() {
			fields = next
			continue
		}
		names := fields.Get("@keys").Array()
		isItem := func(name gjson.Result) bool {
			return strings.HasPrefix(name.Str, "k:") || strings.HasPrefix(name.Str, "v:")
		}
		return len(names) == 0 || d.After != "" && slices.ContainsFunc(names, isItem)
	}
	return true
}

func writtenAt(object model.Object) int64 {
	switch o := object.(type) {
	case *model.Template:
		return o.WrittenAt
	case *model.Policy:
		return o.WrittenAt
	}
	return 0
}
