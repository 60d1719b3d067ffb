package auth

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// A memoryStore joins verifiers as the shared log joins nodes.
type memoryStore struct {
	t *testing.T

	mu        sync.Mutex
	documents *shared.Documents
	verifiers []*Verifier
	edits     int
	failure   error
}

func newStore(t *testing.T) *memoryStore { return &memoryStore{t: t, documents: new(shared.Documents)} }

// start returns the verifier of one more node.
func (m *memoryStore) start(c *config.Config) *Verifier {
	m.t.Helper()
	v := NewStored(c, m)
	m.verifiers = append(m.verifiers, v)
	if _, err := v.Load(m.documents); err != nil {
		m.t.Fatal(err)
	}
	return v
}

// restart stops every verifier without a flush, and starts one.
func (m *memoryStore) restart(c *config.Config) *Verifier {
	m.verifiers = nil
	return m.start(c)
}

func (m *memoryStore) Edit(_ context.Context, decide func(*shared.Documents) ([]shared.Document, error)) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.failure != nil {
		return m.failure
	}
	changes, err := decide(m.documents)
	if err != nil {
		return err
	}
	m.edits++
	m.documents = m.documents.With(changes...)
	for _, v := range m.verifiers {
		if _, err := v.Load(m.documents); err != nil {
			return err
		}
	}
	return nil
}

func (m *memoryStore) CatchUpIfBehind(context.Context) error { return m.failure }

func (m *memoryStore) NoNodeHas(_ context.Context, o apikey.Owner) bool {
	return !slices.ContainsFunc(m.verifiers, func(v *Verifier) bool { return v.Has(o) })
}

func (m *memoryStore) write(change shared.Document) {
	m.t.Helper()
	if err := m.Edit(m.t.Context(), func(*shared.Documents) ([]shared.Document, error) { return []shared.Document{change}, nil }); err != nil {
		m.t.Fatal(err)
	}
}

// add stores a key of the account app, unless k says otherwise, and returns its secret.
func (m *memoryStore) add(k *apikey.Key) string {
	m.t.Helper()
	if k.Owner.Name == "" {
		k.Owner.Name = "app"
	}
	if k.Scope == "" {
		k.Scope = apikey.Full
	}
	secret := k.Generate()
	change, err := apikey.Collection.Put(k.Path(), *k)
	if err != nil {
		m.t.Fatal(err)
	}
	m.write(change)
	return secret
}

// upkeep does what [Verifier.Run] does at each tick.
func upkeep(t *testing.T, v *Verifier) {
	t.Helper()
	v.findOrphans(t.Context())
	if err := v.upkeep(t.Context(), keyUseLag, sessionUseLag); err != nil {
		t.Fatal(err)
	}
}
