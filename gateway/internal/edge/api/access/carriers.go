package access

import "context"

// HidesCarriers reports whether the caller is an account that may learn nothing of the carriers.
func HidesCarriers(ctx context.Context) bool {
	u := User(ctx)
	return u.Account != nil && u.Account.HideCarriers
}
