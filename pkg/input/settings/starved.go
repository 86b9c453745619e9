package settings

import (
	"maps"
	"slices"
	"strings"

	"github.com/karmada-prism/prism/pkg/karmada"
)

// forPrism returns the controller manager's flags, less what was changed to make room for full mode.
// A skip of everything only starves Karmada's detector, and Prism must not follow it.
func forPrism(flags map[string]string, full bool) map[string]string {
	flags = maps.Clone(flags)
	controllers, stated := controllersIn(flags)
	if full || !controllers.Runs(karmada.BindingController) {
		const everyNamespace = ".*"
		if slices.Contains(strings.Split(flags[karmada.SkippedNamespacesFlag], ","), everyNamespace) {
			removeEntries(flags, karmada.SkippedNamespacesFlag, ",", func(entry string) bool { return entry == everyNamespace })
			// The namespace controller obeys that flag too.
			controllers, stated = append(karmada.Controllers{"-" + karmada.NamespaceController}, controllers...), true
		}
		if skipsCoreGroup(flags[karmada.SkippedAPIsFlag]) {
			removeEntries(flags, karmada.SkippedAPIsFlag, ";", func(entry string) bool { return !strings.Contains(entry, "/") })
		}
	}
	if stated {
		flags[karmada.ControllersFlag] = relevantControllers(controllers)
	}
	return flags
}

// skipsCoreGroup reports whether the list has the empty name of the core group, which no working Karmada skips.
func skipsCoreGroup(skippedAPIs string) bool {
	entries := strings.Split(skippedAPIs, ";")
	return len(entries) > 1 && slices.Contains(entries, "")
}

// removeEntries takes entries out of a flag's list, and the flag too if none is left.
func removeEntries(flags map[string]string, name, separator string, unwanted func(string) bool) {
	flags[name] = strings.Join(slices.DeleteFunc(strings.Split(flags[name], separator), unwanted), separator)
	if flags[name] == "" {
		delete(flags, name)
	}
}

func controllersIn(flags map[string]string) (controllers karmada.Controllers, stated bool) {
	text, stated := flags[karmada.ControllersFlag]
	if !stated {
		return karmada.DefaultFlags().Controllers, false
	}
	return strings.Split(text, ","), true
}

// relevantControllers writes --controllers in one way, with only those that change an answer.
func relevantControllers(controllers karmada.Controllers) string {
	text := "*"
	for _, name := range karmada.RelevantControllers {
		if !controllers.Runs(name) {
			text += ",-" + name
		}
	}
	return text
}
