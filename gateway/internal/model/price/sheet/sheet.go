// Package sheet reads price lists from files.
package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
)

// Options say what a sheet itself may not.
type Options struct {
	Currency string
}

// Sheet is what a file says.
type Sheet struct {
	Entries []price.Entry
}

// Read reads a CSV file with the columns Country or Prefix, and Price.
func Read(file []byte, _ Options) (*Sheet, error) {
	rows, err := csv.NewReader(bytes.NewReader(file)).ReadAll()
	if err != nil {
		return nil, err
	}
	if len(rows) < 2 || len(rows[0]) != 2 || rows[0][1] != "Price" {
		return nil, errors.New("line 1: the columns must be Country or Prefix, and Price")
	}
	s := new(Sheet)
	seen := make(map[string]bool)
	for i, row := range rows[1:] {
		destination := row[0]
		if plan.For(destination) == nil {
			destination = "+" + strings.TrimPrefix(destination, "+")
		}
		amount, err := price.Parse(row[1])
		known := destination[0] != '+' || (strings.Trim(destination[1:], "0123456789") == "" && len(destination) <= 1+price.MaxPrefix)
		if err != nil || amount < 0 || amount > price.MaxPrice || !known || seen[destination] {
			return nil, fmt.Errorf("line %d: give each country or prefix once, with its price", i+2)
		}
		seen[destination] = true
		s.Entries = append(s.Entries, price.Entry{Destination: price.Destination(destination), Price: amount})
	}
	return s, nil
}
