package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strings"
)

//go:embed assets pages
var files embed.FS

// A site is the templates and the assets.
type site struct {
	pages map[string]*template.Template
	// assets has the files of each kind joined into one, by extension.
	assets  map[string][]byte
	version string
}

// loadSite reads only what is in the binary, so an error is a fault of the build.
func loadSite() *site {
	s := &site{pages: make(map[string]*template.Template), assets: make(map[string][]byte)}
	sum := sha256.New()
	shared := template.Must(template.New("").Funcs(functions()).ParseFS(files, "pages/shared/*.html"))
	for _, name := range must(fs.Glob(files, "pages/*.html")) {
		s.pages[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(template.Must(shared.Clone()).ParseFS(files, name))
	}
	for _, name := range must(fs.Glob(files, "assets/*")) {
		content := must(files.ReadFile(name))
		s.assets[path.Ext(name)] = append(s.assets[path.Ext(name)], content...)
		sum.Write(content)
	}
	s.version = fmt.Sprintf("%.6x", sum.Sum(nil))
	return s
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Asset returns the address of the style sheet, the script or the icon. It changes with their content.
func (v *visit) Asset(extension string) string { return "/assets/" + v.site.version + extension }

func asset(v *visit) error {
	extension := path.Ext(v.r.URL.Path)
	content, ok := v.site.assets[extension]
	if !ok || v.r.URL.Path != v.Asset(extension) {
		return &refusal{http.StatusNotFound, "there is no such file"}
	}
	v.w.Header().Set("Content-Type", mime.TypeByExtension(extension))
	v.w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	_, _ = v.w.Write(content) // the caller has gone
	return nil
}

// A view is what a template is given.
type view[T any] struct {
	*visit
	Data T
}

func render[T any](v *visit, name string, data T) error {
	return renderAs(v, http.StatusOK, name, data)
}

func renderAs[T any](v *visit, status int, name string, data T) error {
	var html bytes.Buffer // so that an error leaves no half page
	if err := v.site.pages[name].ExecuteTemplate(&html, "layout", view[T]{v, data}); err != nil {
		return err
	}
	if unused := v.unused(); unused != nil && v.Ignored == nil && status == http.StatusOK { // that is known only now
		v.Ignored = unused
		return renderAs(v, status, name, data)
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = html.WriteTo(v.w) // the caller has gone
	return nil
}

func (v *visit) fail(err error) {
	shown, ok := errors.AsType[*refusal](err)
	if !ok {
		v.log.Error("rendering a page of the console", "route", v.r.Pattern, "error", err)
		shown = &refusal{http.StatusInternalServerError, "the page failed; the gateway's log has the cause"}
	}
	if renderAs(v, shown.Status, "refusal", shown) != nil {
		http.Error(v.w, shown.Detail, shown.Status)
	}
}

// mistyped separates a refusal of what the user typed, which is shown beside the form, from any other error.
func mistyped(err error) (status int, detail string, other error) {
	if r, ok := errors.AsType[*refusal](err); ok && r.Status == http.StatusUnprocessableEntity {
		return r.Status, r.Detail, nil
	}
	return http.StatusOK, "", err
}
