package finding

import prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"

const onNeeds Section = "What an object needs"

// Advice: what an object needs.
var (
	DependencyNotPropagated = onNeeds.define("DependencyNotPropagated", prism.SeverityWarning,
		"A workload, route, Service, role binding, autoscaler or custom object goes to a cluster without something that it needs,"+
			" such as its ConfigMap, Service, PriorityClass or CRD.",
		"Set `propagateDeps: true`, or select what it needs with the same clusters.")
	DependencyAssumed = onNeeds.define("DependencyAssumed", prism.SeverityInfo,
		"What it needs is not on the control plane, so it works only in members that have their own.",
		"Create and propagate it, if they do not.")
	ReleasePartUnselected = onNeeds.define("ReleasePartUnselected", prism.SeverityWarning,
		"One object of a Helm release goes nowhere, while others are propagated.",
		"Give it the release's labels, or name it in a policy.")
	InjectedFieldRemoved = onNeeds.define("InjectedFieldRemoved", prism.SeverityWarning,
		"A member's controller fills in a CA bundle, or an aggregated role's rules, and Karmada removes that each time.",
		"Give the kind the `retention` script in the message.")
	CRDNotPropagated = onNeeds.define("CRDNotPropagated", prism.SeverityInfo,
		"A wildcard is in use, and no policy selects this CRD. Helm does not label a chart's `crds` folder.",
		"Select it, if it belongs to the bundle.")
)

const onNames Section = "Names that match nothing"

// Advice: names that name nothing.
var (
	ClusterUnknown = onNames.defineAtPolicy("ClusterUnknown", prism.SeverityWarning,
		"An affinity, exclusion, weight, suspension or override target names no cluster, so it misses the one that was meant.",
		"Correct it. The message has the nearest name.")
	ContainerUnknown = onNames.defineAtPolicy("ContainerUnknown", prism.SeverityWarning,
		"A command or args overrider names a container that none of its objects has, and changes nothing.",
		"Correct `containerName`.")
	TargetUnknown = onNames.define("TargetUnknown", prism.SeverityWarning,
		"An autoscaler names a workload that is not there, and another has nearly that name.",
		"Correct `scaleTargetRef`.")
	NoClusterMatches = onNames.defineAtPolicy("NoClusterMatches", prism.SeverityInfo,
		"The selector of an override's target or a weight fits no cluster.",
		"Check it against the clusters' labels.")
	SelectorAwaitsObjects = onNames.define("SelectorAwaitsObjects", prism.SeverityInfo,
		"A selector for a kind or label selects nothing yet.",
		"Nothing, if the objects come later.")
	PolicyUnused = onNames.define("PolicyUnused", prism.SeverityInfo,
		"Other policies hold all that a policy selects, or an override's objects go to none of its clusters.",
		"Delete it, or narrow the others.")
)

const onSettings Section = "Settings that Karmada ignores"

// Advice: settings that Karmada ignores.
var (
	SettingIgnored = onSettings.defineAtPolicy("SettingIgnored", prism.SeverityWarning,
		"Karmada accepts a field and does not act on it: its feature gate is off, weights stand beside `Duplicated` or "+
			"`Aggregated`, a spread cannot be counted, or the like.",
		"The message names the gate or the field to change.")
	SettingAssumed = onSettings.defineAtPolicy("SettingAssumed", prism.SeverityInfo,
		"A field needs a feature gate that is off by default, "+
			"and Prism [does not know](install.md#karmadas-settings) whether it is on.",
		"Give Prism `--feature-gates`.")
	LabelSelectorIgnored = onSettings.defineAtPolicy("LabelSelectorIgnored", prism.SeverityInfo,
		"A selector has a name, so its labels play no part.",
		"Keep one of the two.")
)

const onVersions Section = "Karmada's versions"

// Advice: Karmada's versions.
var (
	RefusedAfterUpgrade = onVersions.defineAtPolicy("RefusedAfterUpgrade", prism.SeverityError,
		"The version given to `check --karmada-version` refuses a policy or a binding as it is now.",
		"Change it before the [upgrade](guides/upgrade.md).")
	ChangesWithUpgrade = onVersions.defineAtPolicy("ChangesWithUpgrade", prism.SeverityWarning,
		"That version treats a policy or an object differently from the one that runs now.",
		"See the message.")
	DependsOnVersion = onVersions.defineAtPolicy("DependsOnVersion", prism.SeverityInfo,
		"Versions treat a policy or an object differently, and the files do not say which one runs now.",
		"See the message.")
)

const onOverrides Section = "Overrides"

// Advice: overrides.
var (
	ManifestInvalid = onOverrides.defineAtPolicy("ManifestInvalid", prism.SeverityError,
		"A member will refuse the manifest, or drop a field of it: a wrong type, a mistyped field, an invalid name or label, or a"+
			" broken pod, Service or image name.",
		"Mend the rule, or rename the object.")
	OverrideDropsFields = onOverrides.defineAtPolicy("OverrideDropsFields", prism.SeverityWarning,
		"An `add` at a map or list replaces it, and the other entries are lost.",
		"Add each entry at its own path, or write `replace`.")
	OverrideIncomplete = onOverrides.defineAtPolicy("OverrideIncomplete", prism.SeverityWarning,
		"A rule misses init containers, a CronJob or a custom kind, sets a field that Karmada takes out, or has an image tag that"+
			" Karmada ignores.",
		"Use the predicate or path in the message.")
	OverrideAppends = onOverrides.defineAtPolicy("OverrideAppends", prism.SeverityWarning,
		"An image overrider's `add` glues its value to the old registry or tag.",
		"Write `replace`.")
	OverrideConflict = onOverrides.defineAtPolicy("OverrideConflict", prism.SeverityWarning,
		"Two rules write one field, and only their names or order decide.",
		"Set the field in one, or give them different clusters.")
	ReplicasOverridden = onOverrides.defineAtPolicy("ReplicasOverridden", prism.SeverityWarning,
		"A rule overwrites the share that the scheduler gave a cluster.",
		"Use weights, or `Duplicated`.")
	OverrideShadowed = onOverrides.defineAtPolicy("OverrideShadowed", prism.SeverityInfo,
		"A more specific override overwrites this one's value.",
		"Nothing, if that is meant.")
	OverrideHasNoEffect = onOverrides.defineAtPolicy("OverrideHasNoEffect", prism.SeverityInfo,
		"A rule replaces a label that is not there, or removes an argument that is not.",
		"Write `add`, or the exact argument.")
)

const onScaling Section = "Autoscalers and budgets"

// Advice: autoscalers and budgets.
var (
	ReplicasReset = onScaling.define("ReplicasReset", prism.SeverityWarning,
		"An autoscaler scales a workload in a member, and Karmada sets the replicas back.",
		"On a Deployment, set the label `resourcetemplate.karmada.io/retain-replicas: \"true\"`. Karmada's `hpaScaleTargetMarker` "+
			"sets it too, unless a wildcard holds the autoscaler. Other kinds ignore the label, and need a `retention` script or a "+
			"FederatedHPA.")
	AutoscalerExceedsShare = onScaling.define("AutoscalerExceedsShare", prism.SeverityWarning,
		"An autoscaler's minimum is more than a cluster's share, and holds in each cluster.",
		"Override it per cluster, or use a FederatedHPA.")
	BudgetExceedsShare = onScaling.define("BudgetExceedsShare", prism.SeverityWarning,
		"A PodDisruptionBudget's `minAvailable` is at least a cluster's share, so draining a node there hangs.",
		"Use `maxUnavailable`.")
	CronJobRunsSeveralTimes = onScaling.define("CronJobRunsSeveralTimes", prism.SeverityInfo,
		"A CronJob runs in each of its clusters.",
		"Give it one cluster, if it must run once.")
)

const onFiles Section = "Files"

// Advice: files.
var (
	PolicyUnread = onFiles.define("PolicyUnread", prism.SeverityWarning,
		"An offline `check` [skipped](cli.md#folders) a Karmada policy, so its answer leaves that policy out.",
		"Render the template, or `--exclude` it.")
	InvalidInput = onFiles.define("InvalidInput", prism.SeverityError,
		"With `--repo`, a file of an [environment](cli.md#repositories) cannot be read or built, or Karmada would refuse it.",
		"Correct the line that it names.")
)

const onSilencing Section = "Silencing a finding"

// Advice: silencing a finding.
var (
	IgnoreInvalid = onSilencing.define("IgnoreInvalid", prism.SeverityWarning,
		"The annotation names something that is not a reason, which silences nothing.",
		"Correct it.")
)
