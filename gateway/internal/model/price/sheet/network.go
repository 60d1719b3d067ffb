package sheet

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
)

// Spreadsheets drop an MNC's leading zeros, and its MCC tells how many it had.
const (
	longMNCs  = "302 310 311 312 313 314 315 316 330 334 338 342 344 346 348 352 354 356 358 360 365 366 376 708 722 732 750"
	mixedMNCs = "338 350 374 405 714" // have both lengths, so zeros that are written count
)

// networkOf returns the destination of an MCC and an MNC of one to three digits.
func networkOf(mcc, mnc string) price.Destination {
	value, _ := strconv.Atoi(mnc) // it is digits
	switch {
	case isIn(mixedMNCs, mcc) && len(mnc) > 1 && mnc[0] == '0':
		return price.Destination(mcc + "-" + mnc)
	case isIn(longMNCs, mcc), mcc == "405" && 25 <= value && value <= 48:
		return price.Destination(fmt.Sprintf("%s-%03d", mcc, value))
	default:
		return price.Destination(fmt.Sprintf("%s-%02d", mcc, value))
	}
}

// meansAny reports whether a cell for a code stands for the rest of a country.
func meansAny(text string) bool {
	if text == "" || isDigit(rune(text[0])) {
		return text == ""
	}
	return strings.Trim(text, "*-xX") == "" || wordsOf(text).are("all any other others na default rest none allnetworks allothers othernetworks")
}

// readMCC returns "" for a cell that gives none.
func readMCC(text string) (string, error) {
	text = wholeNumber(text)
	switch {
	case meansAny(text) || strings.Trim(text, "0") == "":
		return "", nil
	case len(text) != 3 || !isDigits(text):
		return "", fmt.Errorf("%.40q is not an MCC; give its three digits", text)
	default:
		return text, nil
	}
}

// readMNCs returns the networks of a cell such as "10" or "01; 02; 05", or none for the rest of the country.
func readMNCs(mcc, text string, decimalCommas bool) (networks []price.Destination, err error) {
	text = wholeNumber(text)
	if meansAny(text) {
		return nil, nil
	}
	if before, after, _ := strings.Cut(text, ","); isDigits(before) && isDigits(after) && before[0] != '0' && (decimalCommas || len(after) == 1) {
		return nil, fmt.Errorf("the MNC %q may be two networks or a decimal number; separate networks with a semicolon or a space", text)
	}
	for _, mnc := range splitList(text, ",;/|& \n") {
		if len(mnc) >= 5 {
			mnc = strings.TrimPrefix(mnc, mcc)
		}
		if len(mnc) > 3 || !isDigits(mnc) {
			return nil, fmt.Errorf("%.40q is not an MNC; give two or three digits, or nothing for the rest of the country", text)
		}
		networks = append(networks, networkOf(mcc, mnc))
	}
	return networks, nil
}

// readJoined reads a cell such as "23410", "234-10" or "23410, 23415". For an MCC alone it returns only that.
func readJoined(text string) (mcc string, networks []price.Destination, err error) {
	text = wholeNumber(text)
	if meansAny(text) || strings.Trim(text, "0") == "" {
		return "", nil, nil
	}
	codes := splitList(text, ",;|\n")
	for _, code := range codes {
		mcc = code[:min(3, len(code))]
		mnc := strings.TrimLeft(code[len(mcc):], "-/_: ")
		switch isMCC := len(mcc) == 3 && isDigits(mcc); {
		case isMCC && meansAny(mnc) && len(codes) == 1:
		case isMCC && len(mnc) <= 3 && isDigits(mnc):
			networks = append(networks, networkOf(mcc, mnc))
		default:
			return "", nil, fmt.Errorf("%.40q is not an MCC with its MNC; write it as 23410 or 234-10", text)
		}
	}
	return mcc, networks, nil
}

// looksJoined reports whether a text could be a known MCC with an MNC.
func looksJoined(text string) bool {
	mcc, networks, err := readJoined(text)
	return err == nil && len(networks) > 0 && len(text) >= 5 && (mcc == "901" || len(price.CountriesOf(mcc)) > 0)
}

// splitList cuts a cell at any of some separators, and drops empty items.
func splitList(text, separators string) (items []string) {
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}
