package sheet

import "strings"

// A role is what a column's name says that it holds.
type role byte

const (
	unknown role = iota
	priceRole
	oldPriceRole
	currencyRole
	unitRole

	countryRole     // a name, an ISO code or a calling code, as its values show
	destinationRole // any of those, a prefix or a network
	callingCodeRole
	prefixRole
	mccRole
	mncRole
	mccMNCRole
	networkNameRole

	fromRole
	untilRole
	statusRole   // may say that a destination is withdrawn
	coverageRole // says yes or no
	serviceRole  // may say that a row is not for outbound SMS
)

// The words of columns' names, in English and the commonest other languages.
const (
	priceWords = "price prices pricing rate rates cost costs tariff charge fee amount unitprice smsprice newprice newrate " +
		"preis preise kosten tarif prix cout precio tarifa coste costo prezzo tariffa preco prijs tarief pris cena"
	// notPriceWords make a name such as "Rate change" or "Delivery rate" none of a price.
	notPriceWords = "change changes changed diff difference delta variation increase decrease trend percent pct id code plan list type " +
		"delivery dlr success conversion exchange fx limit minute min monthly setup margin anderung"
	oldWords     = "old oldprice oldrate previous prev former prior last was before alt alter bisher bisheriger ancien anterior precedente vecchio oud oude"
	currentWords = "current existing present actual aktuell aktueller actuel attuale"
	newWords     = "new newprice newrate next future revised proposed neu neuer nouveau nuevo nuovo novo nieuw nieuwe"
	centWords    = "cent cents ct cts eurocent eurocents eurc usdc centime centimes centimos centesimi pence"

	dateWords    = "date datum fecha effective effectivedate valid validfrom validity gultig effet start since"
	countryWords = "country countries countrycode countryname iso cc alpha land landercode pays pais paese kraj territory"
	networkWords = "network networks operator operators carrier provider mno brand description netz netzbetreiber betreiber operateur reseau operador operatore"
)

func roleOf(c *column) role {
	if r := moneyRoleOf(c); r != unknown {
		return r
	}
	switch w := c.words; {
	case w.has("modified updated update created issued published"):
		return unknown
	case w.has(dateWords) && w.has("to until till thru through end bis"), w.has("expiry expires expiration"), w.are("until end endtime"):
		return untilRole
	case w.has(dateWords) && !w.has(oldWords+" "+priceWords), w.has(dateWords) && w.has("date effective from") && !w.has(oldWords), w.are("from ab"):
		return fromRole
	case w.has("status state action flag change changes trend indicator comment comments remark remarks note notes"):
		return statusRole
	case w.only("coverage covered supported available availability active enabled reachable is sms"):
		return coverageRole
	case w.only("direction service channel product type message traffic"):
		return serviceRole
	default:
		return destinationRoleOf(w)
	}
}

func moneyRoleOf(c *column) role {
	w := c.words
	namesPrice := w.has(priceWords + " oldprice oldrate")
	rest := withoutCurrencies(w)
	switch {
	case w.has("currency cur curr ccy wahrung waehrung devise moneda valuta") && (!namesPrice || w.are("pricecurrency ratecurrency costcurrency")):
		return currencyRole
	case w.are("unit units priceunit rateunit einheit per quantity qty"):
		return unitRole
	case w.has(notPriceWords) && !w.are("listprice"), w.has(otherServices) && !w.has("outbound mt"), w.has("mms voice"), w.has("status"), strings.Contains(c.name, "%"):
		return unknown
	case w.has(dateWords) && !strings.ContainsFunc(c.name, isDigit): // "Price from 1 March" is a price, and "Price effective date" is not
		return unknown
	case !namesPrice && !w.are("old previous current new alt neu sms mt smsmt mtsms outboundsms persms permessage") && !namesOnlyMoney(c, rest):
		return unknown
	case w.has(oldWords):
		return oldPriceRole
	default:
		return priceRole
	}
}

// namesOnlyMoney reports whether a name is like "EUR", "€/SMS" or "Cents per message". rest is its words but for currencies.
func namesOnlyMoney(c *column, rest words) bool {
	hasMoney := currencyIn(c.name) != "" || rest.has(centWords)
	return hasMoney && (len(rest) == 0 || rest.only("per in sms mt msg message part segment outbound "+centWords+" "+oldWords+" "+currentWords+" "+newWords))
}

func destinationRoleOf(w words) role {
	switch {
	case w.has("mcc") && w.has("mnc"), w.has("mccmnc plmn mwx hni nnc"), w.are("e212 imsiprefix"):
		return mccMNCRole
	case w.has("mcc"), w.are("mobilecountrycode"):
		return mccRole
	case w.has("mnc mncs"), w.are("mobilenetworkcode"):
		return mncRole
	case w.has("dial dialing dialling calling dialcode dialcodes phone idd isd vorwahl landesvorwahl indicatif") && !w.has("prefix"), w.are("e164 countryprefix"):
		return callingCodeRole
	case w.has("prefix prefixes praefix prefixe prefijo prefisso range msisdn"):
		return prefixRole
	case w.has(networkWords) && !w.has(countryWords), w.are("uniquename"):
		return networkNameRole
	case w.has(countryWords) && !w.has("id group"):
		return countryRole
	case w.has("destination destinations dest ziel destino destinazione") && !w.has("id type group"), w.are("code"):
		return destinationRole
	default:
		return unknown
	}
}
