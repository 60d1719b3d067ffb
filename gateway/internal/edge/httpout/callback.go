package httpout

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/capture"
)

const (
	// maxCallback bounds a callback's body, and holds a batch of some thousand reports.
	maxCallback = 4 << 20
	// maxUnproved bounds one that must be read before its sender is known. Such a supplier sends no batches.
	maxUnproved = 128 << 10
)

// A rejection is why a callback was not taken.
type rejection struct {
	status int
	reason string
}

// Serve returns a handler that takes suppliers' callbacks, and passes any other request on.
// While ready reports false, the carriers and their keys may not all be known, so a supplier is told to call again.
func (e *Edge) Serve(next http.Handler, ready func() bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, config.CallbackPath) {
			next.ServeHTTP(w, r)
			return
		}
		escaped, key, _ := strings.Cut(strings.TrimPrefix(r.URL.EscapedPath(), config.CallbackPath), "/")
		name, _ := url.PathUnescape(escaped) // no carrier has the name that a mistake gives
		switch s := e.supplier(name); {
		case !ready():
			callAgain(w, "this node is joining the cluster")
		case s == nil || s.CallbackURL == "": // as for a wrong secret, so that nobody learns the carriers' names
			http.Error(w, notProved, http.StatusForbidden)
		default:
			s.serveCallback(w, r, strings.TrimSuffix(key, "/"))
		}
	})
}

const notProved = "this callback has neither the signature nor the address that it needs"

// serveCallback answers 200 only once all that a callback tells is on the disk.
func (s *supplier) serveCallback(w http.ResponseWriter, r *http.Request, key string) {
	kept := capture.Exchange{At: time.Now(), Incoming: true, Method: shorten(r.Method, 16), Path: config.CallbackPath + s.name, Status: http.StatusOK}
	fields, refused := s.readCallback(w, r, key)
	kept.Unproved = refused != nil && refused.status != http.StatusBadRequest
	if !kept.Unproved {
		kept.Request = s.evidence.fields(fields)
	}
	if refused == nil {
		refused = s.takeCallback(r, fields)
	}
	if refused != nil {
		kept.Status, kept.Fault = refused.status, refused.reason
	}
	s.capture.Keep(kept)
	switch {
	case refused == nil:
		s.acknowledge(w)
	case refused.status == http.StatusServiceUnavailable:
		callAgain(w, refused.reason)
	case refused.status == http.StatusForbidden:
		s.warnOf(refused, r)
		http.Error(w, notProved, refused.status)
	default:
		s.warnOf(refused, r)
		http.Error(w, refused.reason, refused.status)
	}
}

func callAgain(w http.ResponseWriter, why string) {
	w.Header().Set("Retry-After", "1")
	http.Error(w, why, http.StatusServiceUnavailable)
}

func (s *supplier) warnOf(refused *rejection, r *http.Request) {
	s.callbackWarnings.Do(func() { s.log.Warn("a callback was refused", "peer", r.RemoteAddr, "reason", refused.reason) })
}

// readCallback returns the fields of a callback that has proved to be the supplier's.
func (s *supplier) readCallback(w http.ResponseWriter, r *http.Request, key string) (field, *rejection) {
	if !s.ownsKey(key) {
		return field{}, &rejection{http.StatusForbidden, "its address ends wrongly; smsgw callbacks shows the right one"}
	}
	limit := int64(maxCallback)
	if s.CallbackKey == "" {
		limit = maxUnproved
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return field{}, &rejection{http.StatusRequestEntityTooLarge, "its body is too large"}
	} else if err != nil {
		return field{}, &rejection{http.StatusRequestTimeout, "its body did not arrive"}
	}
	fields, err := readFields(r.URL.RawQuery, formType, string(body))
	if kind, signs := s.kind.(signer); signs && !kind.verify(r, string(body), fields) {
		return field{}, &rejection{http.StatusForbidden, "its signature is missing or wrong; check public_url, and what the supplier signs with"}
	}
	if err != nil {
		return fields, &rejection{http.StatusBadRequest, "its body is neither a form nor well-formed JSON or XML, or is nested too deeply"}
	}
	return fields, nil
}

func (s *supplier) takeCallback(r *http.Request, fields field) *rejection {
	if fields.fields == nil { // suppliers test an address so
		return nil
	}
	told := s.kind.read(fields)
	if told.dropInvalid() > 0 && told.count() == 0 {
		return &rejection{http.StatusBadRequest, "it is neither a status with an id nor a handset's message, or a value is too long"}
	}
	if !s.deliver(r.Context(), told) {
		return &rejection{http.StatusServiceUnavailable, "it could not be stored at present"}
	}
	return nil
}

// acknowledge sends no text unless it is asked to, since some suppliers pass that on to the handset.
func (s *supplier) acknowledge(w http.ResponseWriter) {
	contentType, body := "text/plain", ""
	if kind, replies := s.kind.(replier); replies {
		contentType, body = kind.reply()
	}
	w.Header().Set("Content-Type", contentType)
	_, _ = io.WriteString(w, body) // the supplier has gone, and calls again
}
