//go:build !race

package interpreter

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// The race detector slows a worker past its time limit, so `make test-unit` runs this without it.
func TestTheLimitsLeaveRoomForALargeObject(t *testing.T) {
	entries := strings.Repeat(`{"name":"`+strings.Repeat("n", 500)+`","value":1},`, 2500)
	large := template("example.io/v1", "Widget", "large", `"spec":{"entries":[`+entries+`{"name":"last"}]}`)
	i := Offline(scripted("example.io/v1", "Widget", "return 1"))
	NewWithT(t).Expect(i.ReviseReplica(large, 2)).To(HaveKeyWithValue("spec", HaveKeyWithValue("entries", HaveLen(2501))))
}
