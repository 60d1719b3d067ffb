package console

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/prices"
	"github.com/smsgw/smsgw/gateway/internal/model/price/sheet"
)

const (
	priceListsPath = "/price-lists"
	// maxSheetForm has room for a sheet in base64.
	maxSheetForm = sheet.MaxSize * 3 / 2
)

func priceListPath(name string) string { return priceListsPath + "/" + url.PathEscape(name) }

// PriceListPath is the address of a list's page.
func (*visit) PriceListPath(name string) string { return priceListPath(name) }

type priceListsPage struct {
	prices.PriceLists
	// Faults are those of a sheet that was refused.
	Faults []string
}

func listPriceLists(v *visit) error { return showPriceLists(v, http.StatusOK, nil) }

func showPriceLists(v *visit, status int, faults []string) error {
	all, err := get[prices.PriceLists](v, "/v1"+priceListsPath, nil)
	if err != nil {
		return err
	}
	return renderAs(v, status, "price-lists", priceListsPage{PriceLists: all, Faults: faults})
}

func pricesQuery(v *visit) url.Values {
	query := v.params("q", "cursor")
	query.Set("limit", "250")
	return query
}

func priceList(v *visit) error {
	page, err := get[prices.PriceListPage](v, "/v1"+priceListPath(v.r.PathValue("name")), pricesQuery(v))
	if err != nil {
		return err
	}
	return render(v, "price-list", page)
}

// ownPrices shows an account what it pays.
func ownPrices(v *visit) error {
	if v.Operator() {
		return v.redirect(priceListsPath)
	}
	page, err := get[prices.PricePage](v, "/v1/accounts/"+url.PathEscape(v.Name())+"/prices", pricesQuery(v))
	if err != nil {
		return err
	}
	return render(v, "own-prices", page)
}

func hasPrices(v *visit) bool { return v.user.Account != nil && v.user.Account.PriceList != "" }

type pricePreviewPage struct {
	prices.PriceListUpdate
	// Fields carry the sheet and its options to the form that stores it, so nothing is kept meanwhile.
	Fields url.Values
}

type changesOfKind struct {
	Title string
	prices.PriceChanges
}

// Kinds are the four kinds of change.
func (p pricePreviewPage) Kinds() []changesOfKind {
	return []changesOfKind{{"Rises", p.Rises}, {"Falls", p.Falls}, {"Added", p.Added}, {"Removed", p.Removed}}
}

// uploadPrices shows what a sheet would change and, once that is confirmed, stores it.
func uploadPrices(v *visit) error {
	if !v.Admin() {
		return errOnlyLooks
	}
	name := v.Param("name")
	file, err := v.sheet()
	if err != nil || name == "" {
		return showPriceLists(v, http.StatusUnprocessableEntity, []string{"give the list a name, and choose a file of up to 32 MiB"})
	}
	query := v.params("partial", "from", "tab", "price_column", "unit", "decimal", "date_order", "replaces")
	if !query.Has("replaces") {
		query.Set("dry_run", "true")
	}
	update, err := ask[prices.PriceListUpdate](v, http.MethodPut, address("/v1"+priceListPath(name), query), file)
	status, fault, err := mistyped(err)
	switch {
	case err != nil:
		return err
	case fault != "":
		return showPriceLists(v, status, strings.Split(strings.TrimPrefix(fault, "body: "), "; body: "))
	case !update.DryRun:
		return v.done(priceListPath(name), "The price list "+name+" is in force.")
	}
	packed, err := packSheet(file)
	if err != nil {
		return err
	}
	query.Del("dry_run")
	query.Set("name", name)
	query.Set("replaces", update.Replaces)
	query.Set("packed", packed)
	return render(v, "price-preview", pricePreviewPage{PriceListUpdate: update, Fields: query})
}

// sheet returns the file of the form, or the one that a preview has passed on.
func (v *visit) sheet() ([]byte, error) {
	var (
		from io.ReadCloser
		err  error
	)
	if packed := v.Param("packed"); packed != "" {
		from, err = gzip.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(packed)))
	} else {
		from, _, err = v.r.FormFile("sheet")
	}
	if err != nil {
		return nil, err
	}
	file, err := io.ReadAll(io.LimitReader(from, sheet.MaxSize+1))
	return file, errors.Join(err, from.Close())
}

func packSheet(file []byte) (string, error) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(file)
	err = errors.Join(err, w.Close())
	return base64.RawURLEncoding.EncodeToString(packed.Bytes()), err
}

func removePriceList(v *visit) error {
	name := v.r.PathValue("name")
	if v.Param("confirmed") == "" {
		return render(v, "confirm", confirmation{
			Question: "Remove the price list " + name + "?", Verb: "Remove", Grave: true, Back: priceListPath(name),
			Effect: "Messages that have been priced keep their prices.", Fields: url.Values{"confirmed": {"yes"}},
		})
	}
	if _, err := ask[struct{}](v, http.MethodDelete, "/v1"+priceListPath(name), nil); err != nil {
		return err
	}
	return v.done(priceListsPath, "The price list "+name+" is removed.")
}
