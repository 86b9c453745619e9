package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// intent is what a user has asked for in one namespace: a Deployment, its policy, and the ConfigMaps that it may mount.
type intent struct {
	deployed bool
	image    string
	replicas int
	mounts   []string
	// data has each ConfigMap's value. A deleted one is absent.
	data map[string]string

	clusters          []string
	divided, preserve bool
}

// holdings is what the members hold of a namespace, such as "member1/web": "nginx:3 x2".
type holdings map[string]string

const (
	intentWorkload = "web"
	// releasedCopy starts the value of a copy that Karmada has left behind.
	releasedCopy = "released "
)

// copies returns what the intent puts in the members.
func (i intent) copies() holdings {
	held := holdings{}
	if !i.deployed {
		return held
	}
	share := i.replicas
	if i.divided {
		share /= len(i.clusters)
	}
	for _, cluster := range i.clusters {
		held[cluster+"/"+intentWorkload] = fmt.Sprintf("%s x%d", i.image, share)
		for _, name := range i.mounts {
			if value, exists := i.data[name]; exists {
				held[cluster+"/"+name] = value
			}
		}
	}
	return held
}

// asReleased leaves out a copy's replicas, which depend on whether the scheduler got to a last edit.
func asReleased(value string) string { return releasedCopy + strings.Fields(value)[0] }

// userVerb is a thing that a user does.
type userVerb string

const (
	editImage      userVerb = "edit"
	scaleWorkload  userVerb = "scale"
	replaceObject  userVerb = "kubectl replace"
	changeMounts   userVerb = "mount"
	moveWorkload   userVerb = "move"
	togglePreserve userVerb = "toggle preservation"
	createWorkload userVerb = "create"
	deleteWorkload userVerb = "delete"
	orphanWorkload userVerb = "orphan and create"
	// preserveAndDelete deletes as soon as the binding preserves, and editAndRetire as soon as the members have a last edit too.
	preserveAndDelete userVerb = "preserve and delete"
	editAndRetire     userVerb = "scale, edit, preserve and delete"
	writeConfig       userVerb = "write ConfigMap"
	deleteConfig      userVerb = "delete ConfigMap"
	orphanConfig      userVerb = "orphan and create ConfigMap"
)

// userAction brings a namespace to an intent.
type userAction struct {
	verb userVerb
	// config names the ConfigMap, for the verbs that have one.
	config string
	intent intent
}

// userRound is what a user does during one outage, and what the members should hold after it.
type userRound struct {
	actions []userAction
	want    holdings
}

func (r userRound) String() string {
	var verbs []string
	for _, action := range r.actions {
		verbs = append(verbs, strings.TrimSpace(string(action.verb)+" "+action.config))
	}
	return strings.Join(verbs, "; ")
}

// mayRecreate reports whether Karmada may delete the copies and make them again. If its detector retries while a
// template is being orphaned, it gives the binding its owner back.
func (r userRound) mayRecreate() bool { return r.actions[0].verb == orphanWorkload }

// historyDrawer draws only histories whose outcome does not depend on who wins a race.
type historyDrawer struct {
	random *rand.Rand
	now    intent
	// left are the copies that were preserved.
	left holdings
	// orphaned are the ConfigMaps whose binding has no owner, and so would outlive them.
	orphaned map[string]bool
	edits    int
}

// drawHistory returns a round that sets the namespace up, and then that many more.
func drawHistory(seed, rounds int) []userRound {
	d := historyDrawer{random: rand.New(rand.NewPCG(uint64(seed), 0)), left: holdings{}, orphaned: map[string]bool{}}
	d.now = intent{
		image: "nginx:0", replicas: 2, mounts: []string{"a"}, data: map[string]string{"a": "0", "b": "0"},
		clusters: d.otherThan(nil, "member1", "member2"), divided: seed%2 == 0, preserve: seed%5 == 4,
	}
	setUp := []userAction{{writeConfig, "a", d.now}, {writeConfig, "b", d.now}, d.act(createWorkload)}
	history := []userRound{{setUp, d.now.copies()}}
	for range rounds {
		actions := d.round()
		want := maps.Clone(d.left)
		maps.Copy(want, d.now.copies())
		history = append(history, userRound{actions, want})
	}
	return history
}

func (d *historyDrawer) round() (actions []userAction) {
	if !d.now.deployed {
		return []userAction{d.act(createWorkload)}
	}
	edits := []userVerb{editImage, scaleWorkload, replaceObject, changeMounts, moveWorkload, writeConfig}
	// What a preserved copy holds, and whether it is taken over again, would depend on how far each edit got.
	if !d.now.preserve && len(d.left) == 0 && d.random.IntN(3) == 0 {
		for _, i := range d.random.Perm(len(edits))[:3] {
			actions = append(actions, d.act(edits[i]))
		}
		return actions
	}
	verbs := append(edits, moveWorkload, togglePreserve, deleteWorkload, orphanWorkload, preserveAndDelete, editAndRetire,
		deleteConfig, orphanConfig)
	return []userAction{d.act(verbs[d.random.IntN(len(verbs))])}
}

func (d *historyDrawer) act(verb userVerb) userAction {
	d.edits++
	next, config := d.now, []string{"a", "a", "b"}[d.random.IntN(3)]
	next.data = maps.Clone(next.data)
	if _, exists := next.data[config]; verb == deleteConfig && (!exists || d.orphaned[config]) || verb == orphanConfig && !exists {
		verb = writeConfig
	}
	if slices.Contains([]userVerb{editImage, replaceObject, createWorkload, orphanWorkload, editAndRetire}, verb) {
		next.deployed, next.image = true, fmt.Sprint("nginx:", d.edits)
	}
	if verb == scaleWorkload || verb == editAndRetire {
		next.replicas = next.replicas%6 + 2
	}
	leaving := d.now.copies()
	action := userAction{verb: verb}
	switch verb {
	case changeMounts:
		next.mounts = d.otherThan(next.mounts, "a", "b")
	case moveWorkload:
		next.clusters = d.otherThan(next.clusters, "member1", "member2")
	case togglePreserve:
		next.preserve = !next.preserve
	case deleteWorkload:
		next.deployed = false
	case preserveAndDelete, editAndRetire:
		leaving = next.copies()
		next.deployed, next.preserve = false, true
	case writeConfig, orphanConfig:
		action.config, next.data[config] = config, fmt.Sprint(d.edits)
		d.orphaned[config] = d.orphaned[config] || verb == orphanConfig
	case deleteConfig:
		action.config = config
		delete(next.data, config)
	}
	if next.preserve {
		for key, value := range leaving {
			d.left[key] = asReleased(value)
		}
	}
	for key := range next.copies() {
		delete(d.left, key)
	}
	d.now, action.intent = next, next
	return action
}

// otherThan returns one or both of two names, but not the current choice.
func (d *historyDrawer) otherThan(current []string, first, second string) []string {
	choices := slices.DeleteFunc([][]string{{first}, {second}, {first, second}}, func(choice []string) bool {
		return slices.Equal(choice, current)
	})
	return choices[d.random.IntN(len(choices))]
}
