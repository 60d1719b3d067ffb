package webhook

import (
	"net/http"
	"strings"
	"testing"
)

// FuzzTemplate holds that what a handset or a carrier wrote stays one value of the URL, whatever codes follow the path.
func FuzzTemplate(f *testing.F) {
	f.Add("dlr", "type=%d&text=%a&first=%k&then=%s%S%r&at=%t", "STOP &admin=1 #* /..", "?smpp?a=b&")
	f.Add("%P/%zz 100%", "m=%#smpp#a#&%%%#&hex=%e%C", "\xff?\r\n", "?smpp?a=%26")
	f.Add("café/%a", "", "../a/b", "")
	f.Fuzz(func(t *testing.T, path, query, said, meta string) {
		template := "http://app.example/" + path + "?" + query
		build := func(said, meta string) (*http.Request, error) {
			c := codes{text: said, handset: said, own: said, carrierID: said, udh: said, metaData: meta, coding: unset}
			return c.request(t.Context(), http.MethodGet, template, nil)
		}
		plain, plainErr := build("a b c", "")
		got, err := build(said, meta)
		if plainErr != nil {
			return
		} else if err != nil {
			t.Fatalf("the text makes the call impossible: %v", err)
		}
		for _, separator := range []string{"/", "?", "&", "="} {
			if strings.Count(got.URL.String(), separator) != strings.Count(plain.URL.String(), separator) || got.Host != "app.example" {
				t.Fatalf("%v has another shape than %v", got.URL, plain.URL)
			}
		}
	})
}
