package release

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
)

// unstable are the fields whose value may differ: prose, and what belongs to one process or moment.
var unstable = []string{"message", "detail", "assumptions", "uid", "creationTimestamp", "lastTransitionTime"}

// lost returns what a recorded JSON value has and today's lacks. Today's may have more fields and list entries.
func lost(path string, recorded, today any) (missing []string) {
	switch recorded := recorded.(type) {
	case map[string]any:
		fields, _ := today.(map[string]any)
		for name, value := range recorded {
			now, present := fields[name]
			switch {
			case name == "resourceVersion": // Only a server gives one.
			case !present:
				missing = append(missing, path+"."+name+" is gone")
			case !slices.Contains(unstable, name):
				missing = append(missing, lost(path+"."+name, value, now)...)
			}
		}
	case []any:
		entries, _ := today.([]any)
		for i, entry := range recorded {
			missing = append(missing, lostFromClosest(fmt.Sprintf("%s[%d]", path, i), entry, entries)...)
		}
	default:
		if recorded != today {
			missing = append(missing, fmt.Sprintf("%s was %v, and is %v", path, recorded, today))
		}
	}
	return missing
}

func lostFromClosest(path string, recorded any, entries []any) []string {
	if len(entries) == 0 {
		return []string{path + " is gone"}
	}
	var candidates [][]string
	for _, entry := range entries {
		candidates = append(candidates, lost(path, recorded, entry))
	}
	return slices.MinFunc(candidates, func(a, b []string) int { return len(a) - len(b) })
}

func TestOnlyAdditionsAndRewordingPass(t *testing.T) {
	g := NewWithT(t)
	decode := func(text string) (value any) {
		g.Expect(json.Unmarshal([]byte(text), &value)).To(Succeed())
		return value
	}
	recorded := decode(`{"n":1,"list":[{"reason":"A","message":"old"}]}`)
	for today, passes := range map[string]bool{
		`{"n":1,"more":2,"list":[{"reason":"B"},{"reason":"A","message":"new","more":3}]}`: true,

		`{"n":"1","list":[{"reason":"A","message":"old"}]}`: false,
		`{"n":1,"list":[{"reason":"B","message":"old"}]}`:   false,
		`{"n":1,"list":[{"reason":"A"}]}`:                   false,
		`{"n":1,"list":[]}`:                                 false,
		`null`:                                              false,
	} {
		nothingLost := len(lost("", recorded, decode(today))) == 0
		g.Expect(nothingLost).To(Equal(passes), today)
	}
}
