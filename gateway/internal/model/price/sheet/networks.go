package sheet

import (
	"errors"
	"fmt"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
)

// ReadNetworks reads a table of prefixes and their networks, which may be written in the same ways as in a price sheet.
func ReadNetworks(file []byte) (*price.Networks, error) {
	t, err := findTable(file, Options{}, func(h *header) bool {
		return len(h.all(prefixRole, callingCodeRole)) > 0 && len(h.all(mccRole, mccMNCRole, networkNameRole)) > 0
	})
	if errors.Is(err, errNoHeader) {
		return nil, fmt.Errorf("%w; it needs one such as Prefix,MCC,MNC", err)
	}
	if err != nil {
		return nil, err
	}
	if len(t.body) > MaxEntries {
		return nil, fmt.Errorf("it has more than %d rows; remove those that are not needed", MaxEntries)
	}
	columns, err := newDestinationColumns(t)
	if err != nil {
		return nil, err
	}
	var faults findings
	networks := make(map[string]price.Destination, len(t.body))
	for i := range t.body {
		if err := addNetwork(networks, columns, &t.body[i]); err != nil {
			faults.add(t.body[i].line, "%v", err)
		}
	}
	if len(networks) == 0 {
		faults.add(t.header.line, "there are no prefixes with a network below this header")
	}
	if err := faults.err(); err != nil {
		return nil, err
	}
	return price.NewNetworks(networks), nil
}

func addNetwork(networks map[string]price.Destination, columns *destinationColumns, r *row) error {
	if r.cells[0].text != "" && isComment(r.cells[0].text) {
		return nil
	}
	t, err := columns.read(r)
	if err != nil {
		return err
	}
	if len(t.prefixes) == 0 {
		t.prefixes = t.callingCodes
	}
	if len(t.networks) != 1 || len(t.prefixes) == 0 {
		return errors.New("give an international prefix, and one network by its MCC and MNC")
	}
	if err := t.checkCallingCodes(); err != nil {
		return err
	}
	for _, digits := range t.prefixes {
		if other, taken := networks[digits]; taken && other != t.networks[0] {
			return fmt.Errorf("+%s belongs to %s here, but to %s above; keep one of them", digits, t.networks[0], other)
		}
		networks[digits] = t.networks[0]
	}
	return nil
}
