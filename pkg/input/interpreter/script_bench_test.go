package interpreter

import "testing"

func BenchmarkScriptCall(b *testing.B) {
	r, web := rules{}.withScripts(scripted("apps/v1", "Deployment", "return o.spec.replicas")), deployment("web", 3)
	for b.Loop() {
		if a := r.ask(b.Context(), web, question{op: opReplicas}); a.Replicas != 3 {
			b.Fatal(a.err)
		}
	}
}
