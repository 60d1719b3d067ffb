package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
)

// destinationColumns read what a row's price is for.
type destinationColumns struct {
	mcc, mnc, joined *column
	prefixes         []*column
	places           []*column // whose values tell what they are
	networkNames     []*column

	decimalCommas bool
	known         map[string]place // by the text that was read
}

// A target is all that a row says of its destination.
type target struct {
	place
	unknownPlace string // a name that is no country's
	disagrees    bool   // its columns name two countries

	callingCodes, prefixes []string
	mcc                    string
	networks               []price.Destination
}

func newDestinationColumns(t *table) (*destinationColumns, error) {
	h := t.header
	d := &destinationColumns{
		mcc: h.first(mccRole), mnc: h.first(mncRole), joined: h.first(mccMNCRole), known: make(map[string]place),
		prefixes: h.all(prefixRole, callingCodeRole), places: h.all(countryRole, destinationRole), networkNames: h.all(networkNameRole),
	}
	for _, c := range d.networkNames {
		switch isCode := c.words.has("code"); {
		case isCode && d.mcc != nil && d.mnc == nil && d.joined == nil:
			d.mnc = c
		case d.mcc == nil && d.joined == nil && !c.words.has("id") && mostLookJoined(t, c):
			d.joined = c
		}
	}
	if d.mnc != nil && d.mcc == nil && d.joined == nil {
		return nil, faultAt(h.line, "there is a column for the MNC, but none for the MCC; add one, or call it MCC")
	}
	for _, c := range h.all(destinationRole) {
		if line, value := ambiguousCode(t, c); line > 0 && d.mcc == nil && d.joined == nil {
			return nil, faultAt(line, "%q may be a prefix or a network; call the column Prefix or MCCMNC", value)
		}
	}
	return d, nil
}

// mostLookJoined tells a column of networks' codes from one of their names.
func mostLookJoined(t *table, c *column) bool {
	joined, others := 0, 0
	for i := range t.body[:min(len(t.body), 1000)] {
		if text := t.body[i].at(c).text; looksJoined(text) {
			joined++
		} else if !meansAny(text) {
			others++
		}
	}
	return joined > others
}

// ambiguousCode returns the first bare number in a column if all of them could be networks as well as prefixes.
func ambiguousCode(t *table, c *column) (line int, value string) {
	for i := range t.body {
		switch text := t.body[i].at(c).text; {
		case !isDigits(text) || len(text) <= 3:
		case !looksJoined(text):
			return 0, ""
		case line == 0:
			line, value = t.body[i].line, text
		}
	}
	return line, value
}

func (d *destinationColumns) read(r *row) (t target, err error) {
	if t.mcc, t.networks, err = d.readNetworks(r); err != nil {
		return t, err
	}
	for _, c := range d.prefixes {
		if err := t.addPrefixes(r.at(c).text, c.role == callingCodeRole); err != nil && t.networks == nil {
			return t, err
		}
	}
	for _, c := range d.places {
		if err := d.readPlace(&t, c, r.at(c).text); err != nil && t.networks == nil {
			return t, err
		}
	}
	if len(d.places) == 0 && len(d.prefixes) > 0 && d.place(r.at(d.prefixes[0]).text).country == string(price.Elsewhere) {
		t.country = string(price.Elsewhere)
	}
	return t, nil
}

func (d *destinationColumns) readNetworks(r *row) (mcc string, networks []price.Destination, err error) {
	joinedMCC, joined, joinedErr := readJoined(r.at(d.joined).text)
	mcc, err = readMCC(r.at(d.mcc).text)
	mnc := r.at(d.mnc).text
	switch {
	case err != nil:
		return "", nil, err
	case mcc == "" && joinedMCC == "" && strings.Trim(mnc, "0") != "" && !meansAny(mnc):
		return "", nil, fmt.Errorf("the MNC %.40q has no MCC; give it in every row", mnc)
	case mcc == "" || d.mnc == nil:
		return cmp.Or(joinedMCC, mcc), joined, joinedErr
	}
	networks, err = readMNCs(mcc, mnc, d.decimalCommas)
	if len(networks) == 1 && len(joined) == 1 && networks[0] != joined[0] {
		return "", nil, fmt.Errorf("the row is for the network %s and also for %s; correct one", networks[0], joined[0])
	}
	return mcc, networks, err
}

func (t *target) addPrefixes(text string, mayBeCountry bool) error {
	prefixes, err := readPrefixes(text)
	for _, digits := range prefixes {
		if digits == callingCode(digits) || (mayBeCountry && isWholeCountry(digits)) {
			t.callingCodes = append(t.callingCodes, digits)
		} else if !slices.Contains(t.prefixes, digits) {
			t.prefixes = append(t.prefixes, digits)
		}
	}
	return err
}

// readPlace judges a cell by its value, since a "Country code" is GB in one sheet and 44 in another.
func (d *destinationColumns) readPlace(t *target, c *column, text string) error {
	text = wholeNumber(text)
	isNumber := strings.IndexFunc(strings.TrimLeft(text, "(+ "), isDigit) == 0
	switch {
	case text == "":
	case !isNumber:
		t.addPlace(d.place(text), text)
	case c.words.has("iso"):
		t.addPlace(place{country: countryOfCode(strings.Repeat("0", max(0, 3-len(text))) + text), byCode: true}, text)
	case c.role == destinationRole && strings.IndexByte(text, '-') == 3 && looksJoined(text):
		var err error
		t.mcc, t.networks, err = readJoined(text)
		return err
	case c.role == destinationRole:
		return t.addPrefixes(text, false)
	default:
		prefixes, err := readPrefixes(text)
		if err != nil || (text[0] != '+' && slices.ContainsFunc(prefixes, func(digits string) bool { return !isWholeCountry(digits) })) {
			return fmt.Errorf("%.40q is no country and no calling code; call the column Prefix, MCC or ISO if it is one of those", text)
		}
		return t.addPrefixes(text, true)
	}
	return nil
}

func (d *destinationColumns) place(text string) place {
	if text == "" || isDigits(text) || text[0] == '+' {
		return place{}
	}
	p, known := d.known[text]
	if !known {
		p = placeOf(text)
		d.known[text] = p
	}
	return p
}

// addPlace prefers a code to a name.
func (t *target) addPlace(p place, text string) {
	t.network += p.network
	t.disagrees = t.disagrees || (p.country != "" && t.country != "" && p.country != t.country)
	switch {
	case p.country == "":
		t.unknownPlace = text
	case t.country == "" || (p.byCode && !t.byCode):
		t.country, t.byCode = p.country, p.byCode
	}
}

// namesTwoCountries reports whether the row's columns, or its MCC, are not all of one country.
func (t *target) namesTwoCountries() bool {
	if t.disagrees || t.mcc == "" || plan.For(t.country) == nil {
		return t.disagrees
	}
	byMCC := price.CountriesOf(t.mcc)
	return len(byMCC) > 0 && !slices.ContainsFunc(byMCC, func(country string) bool { return plan.For(country) == plan.For(t.country) })
}

// networkName returns what tells a row from the others of its country.
func (d *destinationColumns) networkName(r *row, t *target) string {
	name := t.mcc + t.network + t.unknownPlace
	for _, digits := range t.callingCodes {
		name += strings.TrimPrefix(digits, callingCode(digits)) // a country may have 1809 and 1829
	}
	for _, c := range d.networkNames {
		name += "\n" + r.at(c).text
	}
	return strings.ToLower(name)
}

var (
	errNoDestination = errors.New("the row has no country, prefix or network; give one, or remove the row")
	errWorldwide     = errors.New("the MCC belongs to no country, so the row was left out")
)

// destinations returns the most specific that the row gives.
func (t *target) destinations() ([]price.Destination, error) {
	if len(t.networks) > 0 {
		return t.networks, nil
	}
	if err := t.checkCallingCodes(); err != nil {
		return nil, err
	}
	byMCC := price.CountriesOf(t.mcc)
	switch {
	case len(t.prefixes) > 0:
		return prefixDestinations(t.prefixes), nil
	case t.country != "" && (t.country != string(price.Elsewhere) || (t.callingCodes == nil && t.mcc == "")):
		return []price.Destination{price.Destination(t.country)}, nil
	case len(byMCC) > 0:
		return []price.Destination{price.Destination(byMCC[0])}, nil
	case len(t.callingCodes) > 0:
		return prefixDestinations(t.callingCodes), nil
	case t.mcc == "901":
		return nil, errWorldwide
	case hasStrayByte(t.unknownPlace):
		return nil, fmt.Errorf("%.40q %s", t.unknownPlace, saveAsUTF8)
	case t.unknownPlace != "" || t.mcc != "":
		return nil, fmt.Errorf("%.40q is no country that is known; use its two letters in ISO 3166, such as GB", cmp.Or(t.unknownPlace, t.mcc))
	default:
		return nil, errNoDestination
	}
}

// checkCallingCodes refuses a row whose columns are about different parts of the world, as when a prefix lacks its calling code.
func (t *target) checkCallingCodes() error {
	code, from := "", t.country
	if p := plan.For(t.country); p != nil {
		code = p.Code
	}
	for _, digits := range slices.Concat(t.callingCodes, t.prefixes) {
		if code == "" {
			code = callingCode(digits)
			from = "+" + digits
		}
		if !strings.HasPrefix(digits, code) {
			return fmt.Errorf("+%s does not belong with %s; begin each prefix with its country's calling code", digits, from)
		}
	}
	return nil
}

func prefixDestinations(prefixes []string) (destinations []price.Destination) {
	for _, digits := range prefixes {
		destinations = append(destinations, price.Destination("+"+digits))
	}
	return destinations
}
