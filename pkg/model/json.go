package model

import (
	"errors"
	"fmt"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// LenientJSON takes what the API server would.
var LenientJSON = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// sortedJSON spells a value as the API server spells a custom resource.
var sortedJSON = jsonv2.JoinOptions(LenientJSON, jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true),
	jsonv2.Deterministic(true), jsonv2.FormatNilMapAsNull(true), jsonv2.FormatNilSliceAsNull(true))

// unmarshal decodes the value of a field. Its error has the path to what is wrong, and no value.
func unmarshal(field string, text []byte, target any) error {
	err := jsonv2.Unmarshal(text, target, LenientJSON)
	var mistyped *jsonv2.SemanticError
	if errors.As(err, &mistyped) {
		return fmt.Errorf("%s%s must be of type %s", field, strings.ReplaceAll(string(mistyped.JSONPointer), "/", "."), mistyped.GoType)
	}
	return err
}

// sorted returns valid JSON in one spelling, with its keys in order.
func sorted(text []byte) ([]byte, error) {
	value := jsontext.Value(text)
	err := value.Format(sortedJSON, jsontext.PreserveRawStrings(false), jsontext.ReorderRawObjects(true), jsontext.CanonicalizeRawFloats(true))
	return value, err
}
