//go:build integration

package console

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// A browser is Chromium at a rig's console. Any script error, dialog or breach of the policy fails its test.
type browser struct {
	*rig.Rig
	ctx    context.Context
	origin string

	mu         sync.Mutex
	complaints []string
}

// browse starts one in a zone that is not the gateway's, and logs in.
func browse(r *rig.Rig, name string) *browser {
	r.T.Helper()
	return browseAt(r, "http://"+r.HTTP, name)
}

// browseAt takes any certificate, since a test makes its own.
func browseAt(r *rig.Rig, origin, name string) *browser {
	r.T.Helper()
	path, err := exec.LookPath("chromium")
	rig.Must(r.T, err)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.Env("TZ=Asia/Tokyo"),
		chromedp.DisableGPU, chromedp.WindowSize(1280, 900), chromedp.StartTimeout(rig.Patience), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.IgnoreCertErrors, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	b := &browser{Rig: r, origin: origin}
	b.ctx, _ = chromedp.NewContext(ctx, chromedp.WithListener(b.listen))
	r.T.Cleanup(func() {
		stop()
		if complaints := b.takeComplaints(); complaints != "" {
			r.T.Errorf("the browser complained:\n%s", complaints)
		}
	})
	rig.Must(r.T, chromedp.Do(b.ctx)) // it lives as long as the context of the first call
	b.open("/")
	b.fill("[name=name]", name)
	b.fill("[name=password]", rig.Password)
	b.enter()
	return b
}

func (b *browser) listen(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		b.complaints = append(b.complaints, fmt.Sprintf("%s %+v", e.ExceptionDetails.Text, e.ExceptionDetails.Exception))
	case *cdppage.EventJavascriptDialogOpening:
		b.complaints = append(b.complaints, "a dialog: "+e.Message)
	case *log.EventEntryAdded:
		if e.Entry.Level == log.EntryLevelError {
			b.complaints = append(b.complaints, e.Entry.Text+" "+e.Entry.URL)
		}
	}
}

func (b *browser) takeComplaints() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	all := strings.Join(b.complaints, "\n")
	b.complaints = nil
	return all
}

func run[T any](b *browser, action chromedp.Action[T]) T {
	b.T.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, rig.Patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	rig.Must(b.T, err)
	return result
}

// load does what leads to another page, and waits for that.
func (b *browser) load(action chromedp.Action[chromedp.Void]) {
	b.T.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, rig.Patience)
	defer cancel()
	_, err := chromedp.RunResponse(ctx, action)
	rig.Must(b.T, err)
}

func (b *browser) open(path string) {
	b.T.Helper()
	b.load(chromedp.Navigate(b.origin + path))
}
func (b *browser) enter() { b.T.Helper(); b.load(chromedp.KeyEvent("\r")) }

// press sends each key with its character, as a keyboard does, so that a script can keep the character from being typed.
func (b *browser) press(keys string) {
	b.T.Helper()
	for _, key := range keys {
		_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: string(key), Text: string(key)})
		rig.Must(b.T, err)
	}
}

func eval[T any](b *browser, format string, args ...any) T {
	b.T.Helper()
	return run(b, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
}

// fill sets a field, and leaves the focus there.
func (b *browser) fill(field, value string) {
	b.T.Helper()
	got := eval[string](b, `{ const field = document.querySelector(%q); field.focus(); field.value = %q; field.value }`, field, value)
	rig.Equal(b.T, "the value of "+field, got, value)
}

// tick ticks a box.
func (b *browser) tick(box string) {
	b.T.Helper()
	eval[bool](b, `document.querySelector(%q).checked = true`, box)
}

// follow goes by keyboard to the first link or button with these words, inside an element.
func (b *browser) follow(inside, words string) {
	b.T.Helper()
	if !eval[bool](b, `{ const it = [...document.querySelectorAll(%q + " :is(a, button)")].find((e) => e.innerText.includes(%q)); it?.focus(); !!it }`, inside, words) {
		b.T.Fatalf("%s has no link or button %q:\n%s", inside, words, b.text("main"))
	}
	b.enter()
}

func (b *browser) text(selector string) string {
	b.T.Helper()
	return eval[string](b, `[...document.querySelectorAll(%q)].map((e) => e.innerText).join("\n")`, selector)
}

func (b *browser) expect(selector string, pieces ...string) {
	b.T.Helper()
	rig.Contains(b.T, b.text(selector), pieces...)
}

// await waits for a page to refresh itself.
func (b *browser) await(selector, piece string) {
	b.T.Helper()
	rig.Eventually(b.T, fmt.Sprintf("%q in %s", piece, selector), func() bool { return strings.Contains(b.text(selector), piece) })
}

// download fetches what a link leads to, with an octet to a character.
func (b *browser) download(words string) string {
	b.T.Helper()
	return eval[string](b, `fetch([...document.links].find((a) => a.innerText === %q).href)
		.then((response) => response.bytes()).then((octets) => String.fromCharCode(...octets))`, words)
}
