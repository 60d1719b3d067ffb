package httpout

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
)

// Limits on one body. A batch of reports has about 25 fields for each, three deep.
const (
	maxDepth  = 32
	maxFields = 250_000
)

var errTooComplex = errors.New("it has too many fields, or they are nested too deeply")

// A field is a named value of a query, a form, JSON or XML, with any fields within it. Suppliers' fields come and go, and change
// between numbers and strings, so each value is text and a missing one is empty. The elements of a list are fields of one name.
type field struct {
	name, value string
	fields      []field
}

// all returns the fields at a path such as messages.status. Case does not matter, and a number picks one element of a list.
func (f field) all(path string) []field {
	found := f.named("") // the elements of a list that is the whole body
	if found == nil {
		found = []field{f}
	}
	if path == "" {
		return found
	}
	if dotted := f.named(path); dotted != nil {
		return dotted
	}
	for step := range strings.SplitSeq(path, ".") {
		var next []field
		for _, parent := range found {
			next = append(next, parent.named(step)...)
		}
		if i, err := strconv.ParseUint(step, 10, 16); err == nil && next == nil && int(i) < len(found) {
			next = found[i : i+1]
		}
		found = next
	}
	return found
}

func (f field) named(name string) (found []field) {
	for _, child := range f.fields {
		if strings.EqualFold(child.name, name) && (name != "" || child.fields != nil) {
			found = append(found, child)
		}
	}
	return found
}

// text returns the first value at a path as it came, or "" for an empty path.
func (f field) text(path string) string {
	if found := f.all(path); path != "" && found != nil {
		return found[0].value
	}
	return ""
}

// get is text without the spaces around it.
func (f field) get(path string) string { return strings.TrimSpace(f.text(path)) }

func (f field) has(path string) bool { return f.all(path) != nil }

// readFields returns those of a query and a body. Suppliers mislabel JSON and XML, so those are known by how they begin.
// A body that is none of the three becomes the one field "body", as does one that cannot be read.
func readFields(query, contentType, body string) (root field, err error) {
	r := reader{left: maxFields}
	switch trimmed := strings.TrimSpace(strings.TrimPrefix(body, "\uFEFF")); {
	case trimmed == "":
	case trimmed[0] == '{' || trimmed[0] == '[':
		root, err = r.json(trimmed)
	case trimmed[0] == '<':
		root, err = r.xml(trimmed)
	case strings.Contains(strings.ToLower(contentType), formType):
		root.fields = formFields(trimmed)
	default:
		root.fields = []field{{name: "body", value: trimmed}}
	}
	if err != nil {
		root = field{fields: []field{{name: "body", value: body}}}
	}
	root.fields = append(root.fields, formFields(query)...)
	return root, err
}

// readForm leaves out a pair that is not well escaped, such as one with a code that Kannel did not fill in.
func readForm(encoded string) url.Values {
	form, _ := url.ParseQuery(strings.ReplaceAll(encoded, ";", "%3B"))
	return form
}

func formFields(encoded string) (fields []field) {
	form := readForm(encoded)
	for _, name := range slices.Sorted(maps.Keys(form)) {
		for _, value := range form[name] {
			fields = append(fields, field{name: name, value: value})
		}
	}
	return fields
}

// A reader counts the fields of one body.
type reader struct{ left int }

func (r *reader) enter(depth int) error {
	r.left--
	if r.left < 0 || depth > maxDepth {
		return errTooComplex
	}
	return nil
}

func (r *reader) json(body string) (field, error) {
	d := json.NewDecoder(strings.NewReader(body))
	d.UseNumber()
	values, err := r.jsonValue(d, "", 0, nil)
	if body[0] == '{' && err == nil {
		return values[0], nil
	}
	return field{fields: values}, err
}

// jsonValue appends the next value to fields: nothing for null, and each element for a list.
func (r *reader) jsonValue(d *json.Decoder, name string, depth int, fields []field) ([]field, error) {
	token, err := d.Token()
	if err = errors.Join(err, r.enter(depth)); err != nil || token == nil {
		return fields, err
	}
	opening, nests := token.(json.Delim)
	if !nests {
		return append(fields, field{name: name, value: fmt.Sprint(token)}), nil
	}
	object := field{name: name}
	for err == nil && d.More() {
		if opening == '[' {
			fields, err = r.jsonValue(d, name, depth+1, fields)
		} else if token, err = d.Token(); err == nil {
			object.fields, err = r.jsonValue(d, fmt.Sprint(token), depth+1, object.fields)
		}
	}
	if err == nil {
		_, err = d.Token() // the closing one
	}
	if opening == '{' {
		fields = append(fields, object)
	}
	return fields, err
}

// xml returns the outermost element, so paths begin within that. Attributes are fields too.
func (r *reader) xml(body string) (field, error) {
	d := xml.NewDecoder(strings.NewReader(body))
	d.CharsetReader = func(charset string, input io.Reader) (io.Reader, error) {
		encoding, err := htmlindex.Get(charset)
		if err != nil {
			return nil, errors.New("its charset is not known")
		}
		return encoding.NewDecoder().Reader(input), nil
	}
	for {
		token, err := d.Token()
		if err != nil {
			return field{}, err
		}
		if start, ok := token.(xml.StartElement); ok {
			return r.xmlElement(d, start, 0)
		}
	}
}

func (r *reader) xmlElement(d *xml.Decoder, start xml.StartElement, depth int) (field, error) {
	element := field{name: start.Name.Local}
	for _, a := range start.Attr {
		element.fields = append(element.fields, field{name: a.Name.Local, value: a.Value})
	}
	r.left -= len(start.Attr)
	var value strings.Builder
	for err := r.enter(depth); ; {
		var token xml.Token
		if err == nil {
			token, err = d.Token()
		}
		if err != nil {
			return field{}, err
		}
		switch t := token.(type) {
		case xml.CharData:
			value.Write(t)
		case xml.StartElement:
			var child field
			child, err = r.xmlElement(d, t, depth+1)
			element.fields = append(element.fields, child)
		case xml.EndElement:
			element.value = value.String()
			return element, nil
		}
	}
}
