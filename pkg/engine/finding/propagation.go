package finding

import prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"

const onPropagation Section = "Propagation"

// The reasons for what goes wrong in propagation.
var (
	BindingNameCollision = onPropagation.define("BindingNameCollision", prism.SeverityError,
		"Two kinds with one name, in different API groups, need the same binding name; or a wildcard selects an object whose "+
			"binding another controller manages.",
		"Rename or deselect one object.")
	DependentOverrideMissing = onPropagation.define("DependentOverrideMissing", prism.SeverityError,
		"The winner lists an absent override in `dependentOverrides`. No other policy steps in.",
		"Create the override, or unlist it.")
	OverrideFailed = onPropagation.defineAtPolicy("OverrideFailed", prism.SeverityError,
		"A rule cannot be applied, so that cluster's Work is not written.",
		"Mend the rule or narrow its selectors.")
	RenderFailed = onPropagation.define("RenderFailed", prism.SeverityError,
		"The manifest cannot be built for another cause, such as a cluster that is gone.",
		"See the message.")
	ScriptFailed = onPropagation.define("ScriptFailed", prism.SeverityError,
		"A customization's Lua script throws on the object, or returns what Karmada cannot use. Its changes do not propagate.",
		"Mend the script.")
	ReplicasNotRevised = onPropagation.define("ReplicasNotRevised", prism.SeverityError,
		"By the kind's own `GetReplicas`, the result of a custom `ReviseReplica` does not have the scheduled replicas. "+
			"Members get it all the same.",
		"Have both use the same field.")
	ApplyFailed = onPropagation.define("ApplyFailed", prism.SeverityError,
		"A member refused the manifest.",
		"See the member's error.")
	Unschedulable = onPropagation.define("Unschedulable", prism.SeverityError,
		"No set of clusters satisfies the placement, or the scheduler refuses for a cause of its own, such as a quota.",
		"Change the field that the message names. `rejectedClusters` has each cluster's reason.")
	WriteRefused = onPropagation.define("WriteRefused", prism.SeverityError,
		"The control plane refuses a claim, binding or Work. The message has the cause from the Warning Event.",
		"Remove that cause.")
	BindingNameInvalid = onPropagation.define("BindingNameInvalid", prism.SeverityError,
		"The object's name gives its binding an invalid one.",
		"Rename the object.")
	PriorityClassUnusable = onPropagation.define("PriorityClassUnusable", prism.SeverityError,
		"`schedulePriority` names an absent class or an unsupported source.",
		"Create the class.")
	PurgeModeRemoved = onPropagation.defineAtPolicy("PurgeModeRemoved", prism.SeverityError,
		"A policy from before v1.19 has the `purgeMode` `Graciously` or `Immediately`, so its new bindings are refused, "+
			"and its deletion can hang.",
		"Write `Gracefully` or `Directly`.")
	EvaluationFailed = onPropagation.define("EvaluationFailed", prism.SeverityError,
		"Prism failed on this object, and leaves it alone.",
		"Report it, with Prism's log.")
	SelectorInvalid = onPropagation.define("SelectorInvalid", prism.SeverityError,
		"A label selector is malformed, and matches nothing.",
		"Correct it.")
	SelectorExcludesClaim = onPropagation.define("SelectorExcludesClaim", prism.SeverityError,
		"A selector needs the claim label to be absent, so it stops selecting an object once it has it. Edits never propagate.",
		"Take the label out of the selector.")
	WriteStopped = onPropagation.define("WriteStopped", prism.SeverityError,
		"Another controller kept undoing a write, and Prism has [stopped making it](reconcile.md#write-fights).",
		"Mend the cause, then run the command in the message.")
	SettingContradicted = onPropagation.define("SettingContradicted", prism.SeverityError,
		"A binding has a field that Karmada writes only under a gate which Prism was told is off. Prism writes nothing for the "+
			"object.",
		"Correct the [setting](install.md#karmadas-settings).")
	UnknownField = onPropagation.define("UnknownField", prism.SeverityError,
		"The object's policy, override, binding or Work uses a field or a value of a later Karmada than Prism knows. "+
			"Prism [writes nothing for it](install.md#a-later-karmada).",
		"Upgrade Prism, or take the field out.")
	WildcardTooBroad = onPropagation.define("WildcardTooBroad", prism.SeverityError,
		"A cluster-wide wildcard has no name, namespace or positive label.",
		"Narrow it.")
	ObjectsFailing = onPropagation.define("ObjectsFailing", prism.SeverityError,
		"Objects that the policy holds are `Blocked` or `Failed`.",
		"See `status.objects`.")
	KindUnknown = onPropagation.define("KindUnknown", prism.SeverityWarning,
		"Prism has no complete list of the kind, or not at the binding's version.",
		"Check the API and Prism's role.")
	NotVisible = onPropagation.define("NotVisible", prism.SeverityWarning,
		"[Without a server](cli.md#without-a-server), you may not list something that the answer rests on.",
		"Get that right, or install Prism.")
	InterpreterFailed = onPropagation.define("InterpreterFailed", prism.SeverityWarning,
		"A webhook or one of Karmada's own interpreters failed, "+
			"a script reached a [limit](operations.md#limits-on-lua), or the answer is pending.",
		"Check it, if this lasts.")
	TemplateGone = onPropagation.define("TemplateGone", prism.SeverityWarning,
		"The binding outlived its template.",
		"Wait for the garbage collector, or delete it.")
	OrphanWork = onPropagation.define("OrphanWork", prism.SeverityWarning,
		"No binding has the Work's ID or name.",
		"Delete it, or use `--delete-orphan-works`.")
	Skipped = onPropagation.define("Skipped", prism.SeverityWarning,
		"A selected object is in a skipped namespace or API, or has `claimed-by`.",
		"Change the flag that the message names.")
	StaleBinding = onPropagation.define("StaleBinding", prism.SeverityWarning,
		"The object stays in its clusters, and edits no longer reach them.",
		"Select it again, or delete the binding.")
	StaleClaim = onPropagation.define("StaleClaim", prism.SeverityWarning,
		"The object carries the claim of a policy that no longer selects it.",
		"Run `assist`, or edit the policy's spec.")
	BetterPolicyExists = onPropagation.define("BetterPolicyExists", prism.SeverityWarning,
		"Another policy would win afresh, but claims stick.",
		"Narrow the holder, or use preemption.")
	WildcardOutranked = onPropagation.define("WildcardOutranked", prism.SeverityWarning,
		"A concrete selector took the object from a cluster-wide wildcard.",
		"Narrow it, if the object belongs with the bundle.")
	WildcardOverrideIgnored = onPropagation.define("WildcardOverrideIgnored", prism.SeverityWarning,
		"Wildcard overrides apply only in `full`.",
		"Name the `apiVersion` and `kind`.")
	SelectorVersionOutdated = onPropagation.define("SelectorVersionOutdated", prism.SeverityWarning,
		"The selector names a version that is not the preferred one.",
		"Change its `apiVersion`.")
	SelectorMatchesNothing = onPropagation.define("SelectorMatchesNothing", prism.SeverityWarning,
		"A selector names an object or a kind that does not exist, or nearly matches one.",
		"See `unmatchedSelectors`.")
	WildcardNeedsAssist = onPropagation.defineAtPolicy("WildcardNeedsAssist", prism.SeverityWarning,
		"A wildcard selects the object, and does nothing in this mode.",
		"Run `assist`.")
	NearMiss = onPropagation.define("NearMiss", prism.SeverityWarning,
		"A selector differs from the object in one field.",
		"Correct one of the two.")
	DependencyMissing = onPropagation.define("DependencyMissing", prism.SeverityWarning,
		"A dependency is not on the control plane, and is not marked optional.",
		"Create it, unless members have their own.")
	ParentsDisagree = onPropagation.define("ParentsDisagree", prism.SeverityWarning,
		"Parents differ on `conflictResolution` or preservation. Overwrite and preserve win.",
		"Align their policies.")
	SettingsNotInherited = onPropagation.define("SettingsNotInherited", prism.SeverityWarning,
		"A dependency keeps the settings of a policy that let go.",
		"Run `assist`.")
	SeveralBindings = onPropagation.define("SeveralBindings", prism.SeverityWarning,
		"Parents in several namespaces bind one object. The view follows one binding.",
		"Let one namespace propagate it.")
	ImageDigestDropped = onPropagation.define("ImageDigestDropped", prism.SeverityWarning,
		"An image override drops the digest of an image with both tag and digest.",
		"Pin by digest alone.")
	WorkDrifted = onPropagation.define("WorkDrifted", prism.SeverityWarning,
		"A Work differs from what Karmada would now render.",
		"Run `assist`, or edit the template.")
	SurplusWork = onPropagation.define("SurplusWork", prism.SeverityWarning,
		"A Work remains in a cluster that its binding has left. Karmada can miss one that it created a moment before.",
		"If it lasts, edit the template. Where edits do not reach the binding, the message says to delete the Work.")
	OnUnmatchInvalid = onPropagation.define("OnUnmatchInvalid", prism.SeverityWarning,
		"`karmada-prism.io/on-unmatch` has an unknown value, which counts as `Keep`.",
		"Correct it.")
	CleanupPending = onPropagation.define("CleanupPending", prism.SeverityWarning,
		"`Delete` or `Preserve` acts after the grace period.",
		"Select the object again to call it off.")
	HeldByBrake = onPropagation.define("HeldByBrake", prism.SeverityWarning,
		"A write is due, and [the brake](reconcile.md#the-brake) is on.",
		"Undo the cause, or lift the brake.")
	HandoverRefused = onPropagation.define("HandoverRefused", prism.SeverityWarning,
		"Handing the object to another policy could delete a [protected object](reconcile.md#protected-objects) "+
			"from a member, so Prism does not.",
		"Select it with its earlier policy, or widen the new one.")
	DeletionBlocked = onPropagation.define("DeletionBlocked", prism.SeverityWarning,
		"A binding has the dependency distributor's finalizer, and `PropagateDeps` is off. Or a policy with a wildcard or an "+
			"unserved kind is being deleted on v1.16, whose first patch releases never finish that.",
		"Remove the finalizer. For a binding, `assist` does that.")
	CleanupUnconfirmed = onPropagation.define("CleanupUnconfirmed", prism.SeverityWarning,
		"A policy with `Delete` was deleted while Prism was down.",
		"Run the command in the message.")
	PreservingWorkLingers = onPropagation.define("PreservingWorkLingers", prism.SeverityWarning,
		"Karmada has not finished deleting a Work that preserves its object.",
		"If it lasts, [look at the member's object](reconcile.md#a-preserved-work-that-is-never-deleted).")
	Evicting = onPropagation.define("Evicting", prism.SeverityWarning,
		"The object is being evicted from a cluster. The message says why, since when and by whom.",
		"Mend the cause, then use a WorkloadRebalancer.")
	NamespaceEverywhere = onPropagation.define("NamespaceEverywhere", prism.SeverityWarning,
		"A policy sends a Namespace to some clusters, and Karmada's namespace controller creates it in all.",
		"Label it `namespace.karmada.io/skip-auto-propagation=true`.")
	LeftInMember = onPropagation.define("LeftInMember", prism.SeverityWarning,
		"A cleanup left the object in a member, which will refuse it as already there.",
		"Set `conflictResolution: Overwrite`, which takes it over and deletes nothing.")
	LazyChangeWaiting = onPropagation.define("LazyChangeWaiting", prism.SeverityInfo,
		"A Lazy policy's change waits for the next edit of the template, or for a restart of the controller manager. The finding "+
			"names the clusters that the object may then leave.",
		"Edit the template.")
	PreemptionWaiting = onPropagation.define("PreemptionWaiting", prism.SeverityInfo,
		"A policy may preempt the holder, and will when its spec changes or the controller manager restarts.",
		"Edit its spec to hand over now, or take `preemption: Always` off.")
	BindingAwaitsEdit = onPropagation.define("BindingAwaitsEdit", prism.SeverityInfo,
		"The object is claimed and its binding is not: it was deleted, or the policy was Lazy then. Karmada repairs that only on "+
			"an edit.",
		"Edit the template, if this lasts.")
	SchedulingWaits = onPropagation.define("SchedulingWaits", prism.SeverityInfo,
		"The default scheduler will not place the binding as things stand.",
		"See the message.")
	DispatchSuspended = onPropagation.define("DispatchSuspended", prism.SeverityInfo,
		"Changes are held back from some clusters. Deletions are not.",
		"Lift the suspension.")
	ContentPending = onPropagation.define("ContentPending", prism.SeverityInfo,
		"A Secret, a ConfigMap or a custom object has just come to be propagated, "+
			"and Prism is [fetching it](operations.md#what-prism-reads).",
		"Read Prism's log, if this lasts.")
	BindingReplaced = onPropagation.define("BindingReplaced", prism.SeverityInfo,
		"The binding is being deleted, or belongs to an earlier object of that name.",
		"Wait.")
	NamespaceSynced = onPropagation.define("NamespaceSynced", prism.SeverityInfo,
		"A policy nearly selects a Namespace, and none does. Karmada creates it in every member anyway.",
		"Nothing, if that is meant.")
)
