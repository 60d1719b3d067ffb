package sheet

import (
	"slices"
	"strings"
)

// A currency is the ISO 4217 codes that a sign or a word may stand for, with a space between them. An empty one is any.
type currency string

// commonCurrencies are recognised within a text. Codes that are also words, such as ALL and TOP, count only in a cell of their own.
const commonCurrencies = "EUR USD GBP CHF AUD CAD NZD SGD HKD JPY CNY RMB INR SEK NOK DKK ISK PLN CZK HUF RON BGN RSD UAH RUB ILS AED SAR QAR KWD " +
	"ZAR NGN KES GHS EGP TZS UGX XOF XAF BRL MXN ARS CLP IDR MYR THB PHP VND KRW TWD PKR BDT"

const dollars currency = "USD AUD CAD NZD SGD HKD MXN ARS CLP COP TWD"

// currencySigns has the longer of two that end alike first.
var currencySigns = [...]struct {
	sign  string
	means currency
}{
	{"US$", "USD"}, {"AU$", "AUD"}, {"CA$", "CAD"}, {"NZ$", "NZD"}, {"HK$", "HKD"}, {"A$", "AUD"}, {"C$", "CAD"}, {"S$", "SGD"}, {"R$", "BRL"},
	{"$", dollars}, {"€", "EUR"}, {"£", "GBP"}, {"¥", "JPY CNY"}, {"₹", "INR"}, {"₦", "NGN"}, {"₽", "RUB"}, {"₺", "TRY"}, {"₴", "UAH"},
	{"₪", "ILS"}, {"₩", "KRW"}, {"₱", "PHP"}, {"฿", "THB"}, {"zł", "PLN"}, {"Kč", "CZK"},
}

func currencyOfWord(word string) currency {
	switch word {
	case "euro", "euros", "eurocent", "eurocents", "eurc":
		return "EUR"
	case "usdc":
		return "USD"
	case "dollar", "dollars":
		return dollars
	case "pound", "pounds", "sterling", "pence":
		return "GBP"
	case "kr":
		return "SEK NOK DKK ISK"
	}
	if code := strings.ToUpper(word); len(code) == 3 && isIn(commonCurrencies, code) {
		return currency(code)
	}
	return ""
}

// currenciesIn returns each that a text mentions.
func currenciesIn(text string) (all []currency) {
	for _, s := range currencySigns {
		if strings.Contains(text, s.sign) {
			all = append(all, s.means)
			text = strings.ReplaceAll(text, s.sign, " ")
		}
	}
	for _, word := range wordsOf(text) {
		if c := currencyOfWord(word); c != "" {
			all = append(all, c)
		}
	}
	return all
}

// currencyIn returns the first that a text mentions, if any.
func currencyIn(text string) currency {
	if all := currenciesIn(text); len(all) > 0 {
		return all[0]
	}
	return ""
}

// currencySignIn returns a text that [currencyIn] reads as it does a number format.
func currencySignIn(format string) string {
	c := currencyIn(format)
	for _, s := range currencySigns {
		if s.means == c {
			return s.sign
		}
	}
	code, _, _ := strings.Cut(string(c), " ")
	return code
}

func withoutCurrencies(w words) words {
	return slices.DeleteFunc(slices.Clone(w), func(word string) bool { return currencyOfWord(word) != "" && !isIn(centWords, word) })
}

// and returns what both may stand for, or false if they have nothing in common.
func (c currency) and(other currency) (currency, bool) {
	switch {
	case c == "":
		return other, true
	case other == "" || other == c:
		return c, true
	}
	common := slices.DeleteFunc(strings.Fields(string(c)), func(code string) bool { return !isIn(string(other), code) })
	return currency(strings.Join(common, " ")), len(common) > 0
}

// String names the likeliest.
func (c currency) String() string {
	code, _, _ := strings.Cut(string(c), " ")
	return code
}

// A denomination is what a text says of the money that a price is in.
type denomination struct {
	currency currency
	cents    bool
}

// denominationOf reads what stands beside a number, or in a column for the currency. It reports false if that is no money.
func denominationOf(text string) (d denomination, ok bool) {
	if len(text) > maxName || hasStrayByte(text) {
		return d, false
	}
	rest := text
	for _, s := range currencySigns {
		rest = strings.ReplaceAll(rest, s.sign, " ")
	}
	rest = strings.NewReplacer("¢", " cent ", "/", " ", "(", " ", ")", " ").Replace(rest)
	mentioned := currenciesIn(text)
	for field := range strings.FieldsSeq(rest) {
		switch word := strings.TrimSuffix(strings.ToLower(field), "."); {
		case isIn(centWords+" c", word):
			d.cents = true
		case word == "p":
			d.cents = true
			mentioned = append(mentioned, "GBP")
		case currencyOfWord(word) != "", isIn("us per 1 each sms msg message part segment", word):
		case len(field) == 3 && strings.Trim(field, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" && !isIn("MIN MAX OLD NEW", field):
			mentioned = append(mentioned, currency(field))
		default:
			return d, false
		}
	}
	for _, c := range mentioned {
		if d.currency, ok = d.currency.and(c); !ok {
			return d, false
		}
	}
	return d, true
}
