package state

import (
	"strconv"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// LenientJSON takes what the API server would.
var LenientJSON = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// sortedJSON spells a value as the API server spells a custom resource.
var sortedJSON = jsonv2.JoinOptions(LenientJSON, jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true),
	jsonv2.Deterministic(true), jsonv2.FormatNilMapAsNull(true), jsonv2.FormatNilSliceAsNull(true))

func unmarshal(text []byte, target any) error { return jsonv2.Unmarshal(text, target, LenientJSON) }

// unmarshalKnown also reports whether the text has fields that the target lacks.
func unmarshalKnown[T any](text []byte, target *T) (hasUnknown bool, err error) {
	if jsonv2.Unmarshal(text, target, LenientJSON, jsonv2.RejectUnknownMembers(true)) == nil {
		return false, nil
	}
	*target = *new(T)
	return true, unmarshal(text, target)
}

// sorted returns valid JSON in one spelling, with its keys in order.
func sorted(text []byte) ([]byte, error) {
	value := jsontext.Value(text)
	err := value.Format(sortedJSON, jsontext.PreserveRawStrings(false), jsontext.ReorderRawObjects(true), jsontext.CanonicalizeRawFloats(true))
	return value, err
}

// unstructure decodes the next value as Kubernetes does, with whole numbers as int64.
func unstructure(stream *jsontext.Decoder) (any, error) {
	token, err := stream.ReadToken()
	switch token.Kind() {
	case '{':
		return unstructureFields(stream)
	case '[':
		return unstructureItems(stream)
	case '"':
		return token.String(), nil
	case 't', 'f':
		return token.Bool(), nil
	case '0':
		if whole, err := strconv.ParseInt(token.String(), 10, 64); err == nil {
			return whole, nil
		}
		return token.Float(), nil
	}
	return nil, err
}

func unstructureFields(stream *jsontext.Decoder) (map[string]any, error) {
	fields := map[string]any{}
	for {
		token, err := stream.ReadToken()
		if err != nil || token.Kind() == '}' {
			return fields, err
		}
		name := token.String()
		fields[name], err = unstructure(stream)
		if err != nil {
			return nil, err
		}
	}
}

func unstructureItems(stream *jsontext.Decoder) ([]any, error) {
	items := []any{}
	for stream.PeekKind() != ']' {
		item, err := unstructure(stream)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := stream.ReadToken()
	return items, err
}
