package httpsim

import (
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"net/url"
)

func isJSON(r *http.Request) bool {
	mediaType, _, err := mime.ParseMediaType(r.Header.Get("Content-Type"))
	return err == nil && mediaType == jsonType
}

// readFields returns the fields of a query, of a form, or of a JSON object whose values are not nested.
func readFields(r *http.Request) (url.Values, error) {
	if err := r.ParseForm(); err != nil || !isJSON(r) {
		return r.Form, err
	}
	var object map[string]json.RawMessage
	if err := json.NewDecoder(r.Body).Decode(&object); err != nil {
		return nil, err
	}
	for name, raw := range object {
		value := string(raw)
		switch raw[0] {
		case '{', '[':
			return nil, fmt.Errorf("%s must be a string, a number or a boolean", name)
		case 'n':
			continue
		case '"':
			if err := json.Unmarshal(raw, &value); err != nil {
				return nil, err
			}
		}
		r.Form.Set(name, value)
	}
	return r.Form, nil
}
