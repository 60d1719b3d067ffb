package endpoint

import (
	"context"
	"encoding/csv"
	"io"
	"strings"
	"unicode"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/report/conceal"
)

// ForExport returns as much of an answer as the caller would get in JSON. The rows of a CSV are made from that.
func ForExport[Answer any](ctx context.Context, answer Answer) Answer {
	if access.HidesCarriers(ctx) {
		return conceal.Answer(answer)
	}
	return answer
}

// CSV streams rows as a download. It begins with a byte order mark, without which Excel does not take it for UTF-8.
func CSV(name string, rows func(write func(cells ...string) error) error) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		ctx.SetHeader("Content-Type", "text/csv; charset=utf-8")
		ctx.SetHeader("Content-Disposition", `attachment; filename="`+name+`"`)
		_, _ = io.WriteString(ctx.BodyWriter(), "\ufeff") // the rows will fail too
		out := csv.NewWriter(ctx.BodyWriter())
		write := func(cells ...string) error {
			for i, cell := range cells {
				cells[i] = escapeFormula(cell)
			}
			return out.Write(cells)
		}
		if err := rows(write); err != nil {
			_ = write("INCOMPLETE: " + err.Error()) // the status has left, so this is all that can be said
		}
		out.Flush()
	}}
}

// escapeFormula keeps a spreadsheet from taking any of a cell for a formula. One that
// splits at semicolons or tabs ignores our quotes, so each of those may begin a cell too.
// An amount below zero is a number to it, and must stay one.
func escapeFormula(cell string) string {
	if strings.HasPrefix(cell, "-") {
		if amount, err := price.Parse(cell); err == nil && amount.String() == cell {
			return cell
		}
	}
	var b strings.Builder
	opening := true
	for _, r := range cell {
		if opening && strings.ContainsRune("=+-@＝＋－＠", r) {
			b.WriteByte('\'')
		}
		opening = strings.ContainsRune(";\t\r\n", r) || (opening && (r == '"' || unicode.IsSpace(r) || !unicode.IsGraphic(r)))
		b.WriteRune(r)
	}
	return b.String()
}
