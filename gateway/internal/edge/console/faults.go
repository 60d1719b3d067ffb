package console

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// A fieldRefusal is a refusal that says which parts of the request are at fault.
type fieldRefusal struct {
	*refusal
	details []*huma.ErrorDetail
}

func (r *fieldRefusal) Unwrap() error { return r.refusal }

// invalidField refuses one field of a form, as the API would.
func invalidField(name, text string) error {
	detail := &huma.ErrorDetail{Location: "body." + name, Message: text}
	return &fieldRefusal{refusal: &refusal{http.StatusUnprocessableEntity, name + ": " + text}, details: []*huma.ErrorDetail{detail}}
}

// A fault is something that is wrong with what was typed into a form.
type fault struct {
	Field string // empty if it is about the whole form
	Text  string
}

type faults []fault

// faultsOf separates a refusal that the user can mend in the form, or by sending it again later, from any other error.
// It also returns the status for the page.
func faultsOf(err error) (status int, all faults, other error) {
	refused, ok := errors.AsType[*refusal](err)
	if !ok || refused.Status == http.StatusNotFound || refused.Status == http.StatusInternalServerError {
		return http.StatusOK, nil, err
	}
	detailed, ok := errors.AsType[*fieldRefusal](err)
	if !ok {
		return refused.Status, faults{{Text: refused.Detail}}, nil
	}
	for _, d := range detailed.details {
		_, field, _ := strings.Cut(d.Location, ".")
		all = append(all, fault{Field: field, Text: strings.TrimSuffix(d.Message, ", without quotes")}) // which is advice for a file
	}
	return refused.Status, all, nil
}

// at gives each fault to the longest of the fields that it lies within, and those within none to the whole form.
func (all faults) at(fields ...string) faults {
	placed := slices.Clone(all)
	for i, f := range all {
		placed[i].Field = ""
		for _, field := range fields {
			within := f.Field == field || strings.HasPrefix(f.Field, field+".") || strings.HasPrefix(f.Field, field+"[")
			if within && len(field) > len(placed[i].Field) {
				placed[i].Field = field
			}
		}
	}
	return placed
}

// Of returns what is wrong with one field or, for "", with the whole form.
func (all faults) Of(field string) string {
	var texts []string
	for _, f := range all {
		if f.Field == field {
			texts = append(texts, strings.TrimSuffix(f.Text, "."))
		}
	}
	return strings.Join(texts, "; ")
}

// unavailable separates the refusal of a cluster that lacks a node from any other error.
func unavailable(err error) (why string, other error) {
	if r, refused := errors.AsType[*refusal](err); refused && r.Status == http.StatusServiceUnavailable {
		return r.Detail, nil
	}
	return "", err
}
