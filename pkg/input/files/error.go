package files

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Error is one in a file, with its place.
type Error struct {
	File string
	// Line counts from 1. It is 0 when the whole file is at fault.
	Line  int
	Cause string
	// Subject is what the text at fault was to become, as far as that is known.
	Subject Subject

	// excuse is set if the text was never meant to be applied as it stands.
	excuse excuse
	// placeholder is the text that makes it a template, if that is known.
	placeholder string
}

// TemplateNote introduces the templates that were skipped.
const TemplateNote = "passed over templates; to include them, fill them in and pass the output with -f -"

// An excuse is why a folder's walk skips text, in the words of its note.
// In a file that the user named, the same text is an error.
type excuse string

const (
	notManifest excuse = "passed over what is not a manifest"
	template    excuse = TemplateNote
	chart       excuse = "passed over Helm charts; to build them, use --repo in place of -f"
	patch       excuse = "passed over Kustomize patches and generator inputs"
)

func (e *Error) Error() string { return Position{e.File, e.Line}.String() + ": " + e.Cause }

func (e *Error) excused(by excuse) *Error {
	e.excuse = by
	return e
}

// maxErrors keeps the message about a generated file from being larger than the file.
const maxErrors = 1000

// errorList is the error that Join returns.
type errorList []error

func (l errorList) Unwrap() []error { return l }

func (l errorList) Error() string {
	if len(l) <= maxErrors {
		return errors.Join(l...).Error()
	}
	return fmt.Sprintf("%v\nand %d more mistakes", errors.Join(l[:maxErrors]...), len(l)-maxErrors)
}

// Join makes one error of many, ordered by file and line. It is nil if all are.
func Join(errs []error) error {
	var all errorList
	for _, err := range errs {
		all = append(all, Errors(err)...)
	}
	if len(all) == 0 {
		return nil
	}
	slices.SortStableFunc(all, func(a, b error) int {
		left, right := positionOf(a), positionOf(b)
		return cmp.Or(cmp.Compare(left.File, right.File), cmp.Compare(left.Line, right.Line))
	})
	return all
}

// IsOfFiles reports whether Join made an error, which is then one in the input.
func IsOfFiles(err error) bool { return errors.As(err, new(errorList)) }

// Errors returns the errors that Join made err from. Those with a place are *Error.
func Errors(err error) []error {
	if list := errorList(nil); errors.As(err, &list) {
		return list
	}
	if err == nil {
		return nil
	}
	return []error{err}
}

// Located returns the first *Error in err, or one that has no place.
func Located(err error) *Error {
	if found := (*Error)(nil); errors.As(err, &found) {
		return found
	}
	return &Error{Cause: err.Error()}
}

func positionOf(err error) Position {
	found := Located(err)
	return Position{found.File, found.Line}
}
