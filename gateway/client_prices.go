package gateway

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/prices"
	"github.com/smsgw/smsgw/gateway/internal/model/price/sheet"
)

// What is read and answered about prices. docs/prices.md describes the fields.
type (
	SheetOptions    = sheet.Options
	SheetReading    = prices.Reading
	Price           = prices.Price
	PriceLists      = prices.PriceLists
	PriceListPage   = prices.PriceListPage
	PriceListUpdate = prices.PriceListUpdate
	PriceChanges    = prices.PriceChanges
)

// MaxSheetSize is the most bytes that a price sheet may have.
const MaxSheetSize = sheet.MaxSize

// ReadSheet reads a price sheet in CSV or XLSX. It needs no gateway.
func ReadSheet(file []byte, o SheetOptions) (SheetReading, error) {
	return prices.Read(file, o, time.Now())
}

func priceListPath(name string) string { return "/v1/price-lists/" + url.PathEscape(name) }

// PriceLists describes them all.
func (c Client) PriceLists(ctx context.Context) (PriceLists, error) {
	return call[PriceLists](ctx, c, http.MethodGet, "/v1/price-lists", nil)
}

// PriceList takes the parameters of GET /v1/price-lists/{name}.
func (c Client) PriceList(ctx context.Context, name string, query url.Values) (PriceListPage, error) {
	return call[PriceListPage](ctx, c, http.MethodGet, priceListPath(name)+"?"+query.Encode(), nil)
}

// ExportPriceList writes a list as CSV.
func (c Client) ExportPriceList(ctx context.Context, name string, w io.Writer) error {
	return c.copy(ctx, http.MethodGet, priceListPath(name)+"/prices.csv", w)
}

// PutPriceList stores a sheet. It takes the parameters of PUT /v1/price-lists/{name}.
func (c Client) PutPriceList(ctx context.Context, name string, file []byte, query url.Values) (PriceListUpdate, error) {
	return call[PriceListUpdate](ctx, c, http.MethodPut, priceListPath(name)+"?"+query.Encode(), file)
}

// RemovePriceList removes a stored list that nothing uses.
func (c Client) RemovePriceList(ctx context.Context, name string) error {
	return c.copy(ctx, http.MethodDelete, priceListPath(name), io.Discard)
}
