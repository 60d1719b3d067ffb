package console

import (
	"cmp"
	"slices"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
)

// status returns the accounts and carriers, for a page that an account sees too, but without them.
func (v *visit) status() (monitor.Status, error) {
	if !v.Operator() {
		return monitor.Status{}, nil
	}
	if v.standing == nil {
		status, err := get[monitor.Status](v, "/v1/status", nil)
		if err != nil {
			return status, err
		}
		v.standing = &status
	}
	return *v.standing, nil
}

// maxOutages are shown at the top of a page. The overview has the rest.
const maxOutages = 5

// outages are the carriers that send nothing.
type outages struct {
	Carriers []monitor.CarrierStatus
	Omitted  int
	Unknown  string // why they are not known
}

// Outages returns those that an operator is told of on every page, beginning with what no operator has asked for.
func (v *visit) Outages() (o outages) {
	status, err := v.status()
	if err != nil {
		return outages{Unknown: err.Error()}
	}
	o.Carriers = slices.DeleteFunc(slices.Clone(status.Carriers), monitor.CarrierStatus.Sends)
	slices.SortStableFunc(o.Carriers, func(a, b monitor.CarrierStatus) int { return cmp.Or(cmp.Compare(a.Hold, b.Hold), b.Waiting-a.Waiting) })
	if len(o.Carriers) > maxOutages {
		o.Carriers, o.Omitted = o.Carriers[:maxOutages], len(o.Carriers)-maxOutages
	}
	return o
}

// maxChoices is the longest list of accounts to choose from. With more, the name is typed.
const maxChoices = 200

// A choice is a field that names an account or a carrier.
type choice struct {
	Field, Chosen string
	Names         []string
	Gone          bool // the chosen one is not among them: it has been removed, or never was
}

func choiceOfAccounts(field, chosen string, status monitor.Status) choice {
	c := choice{Field: field, Chosen: chosen}
	if len(status.Accounts) > maxChoices {
		return c
	}
	for _, a := range status.Accounts {
		c.Names = append(c.Names, a.Name)
	}
	c.Gone = chosen != "" && !slices.Contains(c.Names, chosen)
	return c
}

func choiceOfCarriers(chosen string, status monitor.Status) choice {
	c := choice{Field: "carrier", Chosen: chosen}
	for _, carrier := range status.Carriers {
		c.Names = append(c.Names, carrier.Name)
	}
	c.Gone = chosen != "" && !slices.Contains(c.Names, chosen)
	return c
}
