package auth

import (
	"bytes"
	"errors"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// Key is a stored key, with what this node knows of it besides.
type Key struct {
	apikey.Key
	body  []byte
	local *keyState // the same for each version of the document
}

type keyState struct {
	used      atomic.Int64 // in Unix seconds
	abandoned atomic.Bool  // its owner was removed, so it waits to be removed too
}

// Use notes a use of the key, in memory.
func (k *Key) Use(now time.Time) {
	if second := now.Unix(); k.local.used.Load() < second {
		k.local.used.Store(second)
	}
}

// LastUse returns the later of the stored use and this node's, or zero.
func (k *Key) LastUse() time.Time {
	if second := k.local.used.Load(); second != 0 && second > k.UsedAt.Unix() {
		return time.Unix(second, 0).UTC()
	}
	return k.UsedAt
}

// A keyring is all keys at one moment.
type keyring struct {
	byID   map[string]*Key
	byPath map[string]*Key
}

// next returns the keyring of other documents. It reads only those that have changed, and leaves out any that it cannot.
func (r *keyring) next(d *shared.Documents) (_ *keyring, err error) {
	next := &keyring{byID: make(map[string]*Key, len(r.byID)), byPath: make(map[string]*Key, len(r.byID))}
	for path := range apikey.Collection.Names(d) {
		k := r.byPath[path]
		if body := apikey.Collection.Body(d, path); k == nil || !bytes.Equal(k.body, body) {
			stored, readErr := apikey.Collection.Get(d, path)
			if readErr != nil {
				err = errors.Join(err, readErr)
				continue
			}
			local := new(keyState)
			if k != nil {
				local = k.local
			}
			k = &Key{Key: *stored, body: body, local: local}
		}
		next.byID[k.ID] = k
		next.byPath[path] = k
	}
	return next, err
}

// live returns the key with an id, or nil if that does not work.
func (r *keyring) live(id string, now time.Time) *Key {
	if k := r.byID[id]; k != nil && !k.local.abandoned.Load() && !k.Expired(now) {
		return k
	}
	return nil
}

// abandon ends the keys of the owners who are gone from the file.
func (r *keyring) abandon(gone func(apikey.Owner) bool) {
	for _, k := range r.byID {
		if !k.OwnerStored && gone(k.Owner) {
			k.local.abandoned.Store(true)
		}
	}
}

// Keys returns an owner's keys, in no order.
func (v *Verifier) Keys(o apikey.Owner) (keys []*Key) {
	for _, k := range v.keys.Load().byID {
		if k.Owner == o && !k.local.abandoned.Load() {
			keys = append(keys, k)
		}
	}
	return keys
}
