package credit_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/credit"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/report/ledger"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

var seeds = flag.Uint64("seeds", 3, "how many seeds the model test tries")

// A purchase is a request, and the credit that it takes.
type purchase struct {
	body           string
	price, reserve price.Amount
}

func purchases() []purchase {
	return []purchase{
		{body: `{"to": "` + uk + `", "text": "x"}`, price: toUK},
		{body: `{"to": "` + france + `", "text": "x"}`, price: toFrance},
		{body: `{"to": ["` + uk + `", "` + france + `", "` + uk + `"], "text": "x"}`, price: 2*toUK + toFrance},
		{body: `{"to": "` + uk + `", "text": "x", "respond_by": "1h", "on_no_response": [{"to": "` + france + `", "text": "y"}]}`, price: toUK, reserve: toFrance},
	}
}

// The seed chooses the requests and the faults. The scheduler chooses how they interleave.
func TestCreditIsNeverOverdrawnNorChargedTwiceAndIsSpentToTheLast(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, []int{3, 1, 2}[seed%3], fmt.Sprintf("prepaid = true\noverdraft = \"0.%d\"", seed%2))
			m := &model{cluster: c, paid: make(map[string]price.Amount)}
			m.race(seed)
			m.compare()
			m.spendAll(rand.New(rand.NewPCG(seed, 99)))
			m.compare()
		})
	}
}

// A model knows what the callers were told.
type model struct {
	*cluster
	told     sync.Mutex
	credited price.Amount
	paid     map[string]price.Amount // by idempotency key, before any refund
	open     []timeline.ID           // that can be cancelled
	refunded price.Amount
	serial   int
}

// race has several callers use every node at once, while nodes crash and the shared log fails.
func (m *model) race(seed uint64) {
	m.with(func() { m.flaky = rand.New(rand.NewPCG(seed, 0)) })
	steps := make(chan struct{})
	var callers sync.WaitGroup
	for caller := range uint64(6) {
		callers.Go(func() {
			random := rand.New(rand.NewPCG(seed, 1+caller))
			for range steps {
				_, _ = m.step(random) // among others, any step may be refused
			}
		})
	}
	faults := rand.New(rand.NewPCG(seed, 7))
	for range 8 {
		for range 20 + faults.IntN(40) {
			steps <- struct{}{}
		}
		m.nodes[faults.IntN(len(m.nodes))].restart()
	}
	close(steps)
	callers.Wait()
	m.with(func() { m.flaky = nil })
}

// step does one thing, and repeats it under its key for as long as the answer leaves a doubt. It returns the credit that it needed, and the refusal, if any.
func (m *model) step(random *rand.Rand) (needed price.Amount, refused error) {
	n := m.nodes[random.IntN(len(m.nodes))]
	m.told.Lock()
	m.serial++
	key := fmt.Sprint("key ", m.serial)
	m.told.Unlock()
	switch choice := random.IntN(20); {
	case choice < 2:
		return 0, m.enter(n, price.Amount(1+random.IntN(100))*cent, key)
	case choice < 3:
		needed = price.Amount(1+random.IntN(30)) * cent
		return needed, m.enter(n, -needed, key)
	case choice < 6:
		m.cancelOne()
		return 0, nil
	default:
		p := purchases()[random.IntN(len(purchases()))]
		return p.price + p.reserve, m.buy(n, p, key)
	}
}

func (m *model) untilSure(call func() error) (err error) {
	rig.Eventually(m.t, "a sure answer", func() bool {
		err = call()
		return codeOf(err) != refusal.Unavailable || errors.Is(err, credit.ErrOverdraws)
	})
	return err
}

func (m *model) enter(n *node, amount price.Amount, key string) error {
	err := m.untilSure(func() error { return n.add(amount, key) })
	m.told.Lock()
	defer m.told.Unlock()
	if err == nil {
		m.credited += amount
	}
	return err
}

func (m *model) buy(n *node, p purchase, key string) error {
	var ids []timeline.ID
	err := m.untilSure(func() (err error) {
		ids, err = n.send(key, p.body)
		return err
	})
	m.told.Lock()
	defer m.told.Unlock()
	if err == nil {
		m.paid[key] = p.price
	}
	if err == nil && p.price == toUK && p.reserve == 0 {
		m.open = append(m.open, ids[0])
	}
	return err
}

func (m *model) cancelOne() {
	m.told.Lock()
	if len(m.open) == 0 {
		m.told.Unlock()
		return
	}
	id := m.open[0]
	m.open = m.open[1:]
	m.refunded += toUK
	m.told.Unlock()
	rig.Eventually(m.t, "a cancel", func() (cancelled bool) {
		_ = m.cancel(id) // the disk has the last word
		m.with(func() { cancelled = m.messages[id].State == timeline.Cancelled })
		return cancelled
	})
}

// compare requires that every node's balance is what the callers were told, and that a recount finds the same.
func (m *model) compare() {
	m.t.Helper()
	want := m.credited + m.refunded
	for _, amount := range m.paid {
		want -= amount
	}
	for _, n := range m.nodes {
		b := n.balance()
		rig.Equal(m.t, "the balance", b.Amount(), want)
		rig.Equal(m.t, "what is available", b.Available(m.account().Overdraft), m.available())
		recount, err := ledger.Recount(m.t.Context(), n.life.Load().db)
		rig.Must(m.t, err)
		rig.Equal(m.t, "the recount", recount.Charges["app"].Counted, recount.Charges["app"].Running)
	}
}

// spendAll has one caller, so each answer is known beforehand. It ends with too little left for the cheapest message.
func (m *model) spendAll(random *rand.Rand) {
	m.t.Helper()
	for i := range 80 {
		if i%30 == 29 {
			m.nodes[random.IntN(len(m.nodes))].restart()
		}
		available := m.available()
		if needed, refused := m.step(random); (refused != nil) != (needed > available) {
			m.t.Fatalf("with %v available, what needs %v was answered with %v", available, needed, refused)
		}
	}
	rig.Must(m.t, m.enter(m.nodes[0], 10*toUK-m.available()%toUK, "the rest"))
	for i := 0; m.available() > 0; i++ {
		rig.Must(m.t, m.buy(m.nodes[random.IntN(len(m.nodes))], purchases()[0], fmt.Sprint("last ", i)))
	}
	for _, n := range m.nodes {
		rig.Equal(m.t, "one more", codeOf(m.buy(n, purchases()[0], "one more")), refusal.NoCredit)
	}
}
