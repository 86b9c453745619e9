package model

import (
	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/types"
)

// SimulatedUID returns the UID of an object that only files or a preview hold. It depends on the key alone.
func SimulatedUID(key Key) types.UID { return types.UID(simulated("uid", key)) }

// SimulatedID is SimulatedUID for the permanent ID that Karmada's webhooks would give.
func SimulatedID(key Key) string { return simulated("id", key) }

func simulated(purpose string, key Key) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte(purpose+" "+key.Group+" "+key.String())).String()
}
