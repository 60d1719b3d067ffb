package console

import (
	"html"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// upload posts the form for price sheets. The field sheet is a file.
func (b tab) upload(fields url.Values) rig.Answer {
	var body strings.Builder
	form := multipart.NewWriter(&body)
	fields.Set("csrf", b.csrf)
	for name := range fields {
		if name != "sheet" {
			rig.Must(b.r.T, form.WriteField(name, fields.Get(name)))
			continue
		}
		file, err := form.CreateFormFile(name, "rates.csv")
		rig.Must(b.r.T, err)
		_, err = file.Write([]byte(fields.Get(name)))
		rig.Must(b.r.T, err)
	}
	rig.Must(b.r.T, form.Close())
	return b.r.Do("", http.MethodPost, priceListsPath, body.String(), "Cookie", b.cookie, "Content-Type", form.FormDataContentType())
}

func TestSheetIsStoredOnlyAfterItsPreview(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: "price_list = \"retail\"\nhide_carriers = true"})
	admin := logIn(r, rig.Operator)
	refused := admin.upload(url.Values{"name": {"retail"}, "sheet": {"Country,Price\n<b>,1\n"}})
	rig.Contains(t, refused.Body, "nothing has changed", "Line 2", "&lt;b&gt;")

	padding := strings.Repeat("\n", 2*maxForm)
	preview := admin.upload(url.Values{"name": {"retail"}, "sheet": {"Country,Price\nGB,4\n" + padding}, "unit": {"cents"}})
	rig.Contains(t, preview.Body, "1 added", "0.04")
	rig.Contains(t, admin.get(priceListsPath).Body, "not stored yet")
	confirmed := make(url.Values)
	for _, field := range regexp.MustCompile(`type="hidden" name="(\w+)" value="([^"]*)"`).FindAllStringSubmatch(preview.Body, -1) {
		confirmed.Set(field[1], html.UnescapeString(field[2]))
	}
	rig.Equal(t, "the status of storing it", admin.upload(confirmed).Status, http.StatusSeeOther)
	rig.Equal(t, "the status of a preview that is out of date", admin.upload(confirmed).Status, http.StatusPreconditionFailed)
	rig.Contains(t, admin.get("/price-lists/retail?q="+handset).Body, "costs <b>0.04")
	rig.Contains(t, admin.get("/audit").Body, "1 added")
	rig.Contains(t, logIn(r, rig.App).get("/account/prices").Body, "GB", "0.04")
}
