package model

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-prism/prism/pkg/entries"
)

// decodeMeta reads an object's metadata. It also returns the managedFields, which are most of its bytes, as they are.
func decodeMeta(metadata gjson.Result) (m Meta, managedFields string, err error) {
	if metadata.Type != gjson.Null && !metadata.IsObject() {
		return m, "", errors.New("metadata: it must be an object")
	}
	for field, value := range metadata.ForEach {
		if field.Str == "managedFields" {
			managedFields = value.Raw
		} else if err := m.decodeField(field.Str, value); err != nil && value.Type != gjson.Null {
			return m, "", fmt.Errorf("metadata.%s: %w", field.Str, err)
		}
	}
	return m, managedFields, nil
}

func (m *Meta) decodeField(field string, value gjson.Result) (err error) {
	text := func() string {
		if value.Type != gjson.String {
			err = errors.New("it must be a string")
		}
		return value.Str
	}
	switch field {
	case "namespace":
		m.Namespace = shared(text())
	case "name":
		m.Name = strings.Clone(text())
	case "uid":
		m.UID = types.UID(strings.Clone(text()))
	case "resourceVersion":
		m.ResourceVersion = strings.Clone(text())
	case "generation":
		m.Generation, err = strconv.ParseInt(value.Raw, 10, 64)
	case "creationTimestamp":
		err = m.Created.UnmarshalQueryParameter(value.String())
	case "deletionTimestamp":
		m.Terminating = text() != ""
	case "labels":
		m.Labels, err = decodeEntries(value)
	case "annotations":
		m.Annotations, err = decodeEntries(value)
	case "finalizers":
		m.Finalizers, err = finalizerLists.get(value.Raw)
	case "ownerReferences":
		err = unmarshal("the list", []byte(value.Raw), &m.Owners)
		m.Owners = sharingOwners(m.Owners)
	}
	return err
}

func decodeEntries(object gjson.Result) (_ entries.Set, err error) {
	if !object.IsObject() {
		return entries.Set{}, errors.New("it must be an object")
	}
	list := make([]entries.Entry, 0, 16)
	for key, value := range object.ForEach {
		if value.Type != gjson.String && value.Type != gjson.Null {
			err = fmt.Errorf("the value of %q must be a string", key.Str)
		}
		list = append(list, entries.Entry{Key: key.Str, Value: value.Str})
	}
	return entries.New(list...), err
}

// writtenAt returns when anything but an object's status was last written, in Unix seconds.
func writtenAt(m Meta, managedFields string) int64 {
	last := m.Created.Unix()
	for _, entry := range gjson.Parse(managedFields).ForEach {
		if !entry.Get("subresource").Exists() {
			last = max(last, entry.Get("time").Time().Unix())
		}
	}
	return last
}
