package preview

import (
	"testing"

	"github.com/tidwall/gjson"
)

func TestANodeSelectorWithNoValueIsNoDefault(t *testing.T) {
	before, after := `{"spec":{"nodeSelector":{"a":"b"}}}`, `{"spec":{"nodeSelector":{"a":"b","worker":""}}}`
	if !templatesDiffer(gjson.Parse(before), gjson.Parse(after)) {
		t.Error("the templates count as the same")
	}
}
