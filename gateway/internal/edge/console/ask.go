package console

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
)

// A refusal is an error that the user is shown.
type refusal struct {
	Status int
	Detail string
}

func (r *refusal) Error() string { return r.Detail }

// get returns the API's answer to the visit's user.
func get[Answer any](v *visit, path string, query url.Values) (Answer, error) {
	return ask[Answer](v, http.MethodGet, address(path, query), nil)
}

// An apiCall is a request to the API.
type apiCall struct {
	method, target string
	header         http.Header
	body           []byte
}

func ask[Answer any](v *visit, method, target string, body []byte) (Answer, error) {
	return askWith[Answer](v, apiCall{method: method, target: target, body: body})
}

func askWith[Answer any](v *visit, c apiCall) (answer Answer, err error) {
	reply := reply{header: make(http.Header)}
	if err := v.call(&reply, c); err != nil || reply.body.Len() == 0 {
		return answer, err
	}
	return answer, json.Unmarshal(reply.body.Bytes(), &answer)
}

// download passes on a file that the API makes, as it is made.
func download(v *visit) error {
	reply := reply{header: make(http.Header), through: v.w}
	return v.call(&reply, apiCall{method: http.MethodGet, target: strings.TrimPrefix(v.r.URL.RequestURI(), "/download")})
}

// call is the console's only way to the gateway.
func (v *visit) call(reply *reply, c apiCall) error {
	r, err := http.NewRequestWithContext(v.r.Context(), c.method, c.target, bytes.NewReader(c.body))
	if err != nil {
		return err
	}
	r.RemoteAddr, r.TLS = v.r.RemoteAddr, v.r.TLS
	r.Header.Set("Content-Type", "application/json")
	maps.Copy(r.Header, c.header)
	v.api.ServeHTTP(reply, access.OnBehalf(r, v.user))
	if reply.status < http.StatusMultipleChoices {
		return nil
	}
	problem := huma.ErrorModel{Detail: "there is nothing at this address"}
	if json.Unmarshal(reply.body.Bytes(), &problem) != nil {
		reply.status = http.StatusNotFound // the router's own answer to an odd path
	}
	var details []string
	for _, detail := range problem.Errors {
		details = append(details, strings.TrimPrefix(detail.Location, "query.")+": "+detail.Message)
	}
	if details != nil {
		return &fieldRefusal{refusal: &refusal{reply.status, strings.Join(details, "; ")}, details: problem.Errors}
	}
	return &refusal{reply.status, problem.Detail}
}

// A reply keeps the API's answer, unless that is a success and has somewhere to go through to.
type reply struct {
	header  http.Header
	status  int
	body    bytes.Buffer
	through http.ResponseWriter
}

func (r *reply) Header() http.Header { return r.header }

func (r *reply) WriteHeader(status int) {
	if r.status != 0 {
		return
	}
	r.status = status
	if status != http.StatusOK {
		r.through = nil
	}
	if r.through != nil {
		for name, values := range r.header {
			r.through.Header()[name] = values
		}
	}
}

func (r *reply) Write(p []byte) (int, error) {
	r.WriteHeader(http.StatusOK)
	if r.through != nil {
		return r.through.Write(p)
	}
	return r.body.Write(p)
}
