package proposals

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/export"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/meta/metatest"
	"github.com/assort-dev/assort/internal/nightly"
	"github.com/assort-dev/assort/pool"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

const products = "sku,price,secret\n007,10,1\n008,12.50,1\n009,,1\n010,10,0\n"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fair is a pool p with a call, on a real store and ClickHouse.
type fair struct {
	*Service
	t                 testing.TB
	staff, acme, borg context.Context
	definition        pool.Definition
	snapshots         *snapshot.Store
	build             func(csv string)
}

func newFair(t testing.TB) *fair {
	merchant := func(name string) context.Context {
		return auth.With(t.Context(), auth.Actor{Name: name, Merchant: name, Role: auth.Merchant})
	}
	f := &fair{t: t, staff: auth.With(t.Context(), auth.System), acme: merchant("acme"), borg: merchant("borg")}
	dir, db, log := t.TempDir(), buildtest.Open(t), slog.New(slog.DiscardHandler)
	source := Source{Store: must(meta.Open(t.Context(), metatest.Location(t, dir))), Reader: selection.NewReader(db, nil)}
	t.Cleanup(func() { source.Store.Close() })
	f.snapshots = snapshot.New(snapshot.Deps{Meta: source.Store, DB: db, Reader: source.Reader, Scratch: dir})
	pools := must(pool.New(pool.Config{}, pool.Deps{Store: source.Store, Reader: source.Reader, Snapshots: f.snapshots, Proposals: source, Log: log}))
	f.Service = &Service{Source: source, Pools: pools, Now: time.Now}
	builder := must(nightly.New(nightly.Config{}, nightly.Deps{
		Store: source.Store, DB: db, Pools: pools, Base: dir, Scratch: filepath.Join(dir, "scratch"), Log: log,
		Reload: func() (c widetable.Config, _ error) {
			c.Products.Input = widetable.Input{Path: "products.csv", Key: "sku"}
			return c, nil
		},
	}))
	t.Cleanup(builder.Close)
	day := must(tags.ParseDate("2026-03-01"))
	f.build = func(csv string) {
		must(0, os.WriteFile(filepath.Join(dir, "products.csv"), []byte(csv), 0o600))
		f.same(must(builder.Wait(f.staff, must(builder.Start(f.staff, nightly.Request{Day: new(day), Force: true})))).Error, "")
		day++
	}
	f.build(products)
	f.definition = pool.Definition{Rule: "secret = 1", Proposals: &snapshot.Call{
		Deadline:   time.Now().Add(time.Hour),
		Fields:     []snapshot.Field{{Name: "promo", Type: tags.Decimal, Required: true}, {Name: "ships", Type: tags.Day}},
		Conditions: []snapshot.Term{{Name: "cheap", Rule: "promo <= price * 0.8"}},
	}}
	must(0, f.edit(func(*snapshot.Call) {}))
	return f
}

func (f *fair) edit(change func(*snapshot.Call)) error {
	d := f.definition
	d.Proposals = new(*d.Proposals)
	change(d.Proposals)
	_, err := f.Pools.Save(f.staff, "p", pool.Draft{Definition: d})
	return err
}

func (f *fair) same(got any, want string) {
	f.t.Helper()
	if fmt.Sprint(got) != want {
		f.t.Errorf("got  %v\nwant %s", got, want)
	}
}

func (f *fair) refused(err, kind error, words string) {
	f.t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		f.t.Errorf("got %v, want %q with %q", err, kind, words)
	}
}

func errOf[T any](_ T, err error) error { return err }

func summary(r *Receipt) string {
	lines := make([]string, len(r.Results))
	for i, x := range r.Results {
		lines[i] = strings.Join(strings.Fields(fmt.Sprint(x.State, " ", strings.Join(x.Failed, ","), x.Problem, " ", x.Stands)), " ")
	}
	return strings.Join(lines, " | ")
}

// offer takes pairs such as 007=7.99.
func offer(pairs string) (s Submission) {
	for pair := range strings.FieldsSeq(pairs) {
		key, price, _ := strings.Cut(pair, "=")
		s.Proposals = append(s.Proposals, Entry{Key: key, Fields: map[string]json.RawMessage{"Promo": json.RawMessage(price)}})
	}
	return s
}

func (f *fair) send(as context.Context, pairs string) string {
	return summary(must(f.Submit(as, "p", "", offer(pairs))))
}

func (f *fair) list(filter Filter) *ProposalPage {
	return must(f.List(f.staff, "p", filter, Paging{Limit: 100}))
}

func (f *fair) acceptAll() *ReviewOutcome {
	return must(f.Accept(f.staff, "p", Review{Through: f.list(Filter{}).Through}))
}

func (f *fair) publish() *pool.OfferEffect {
	return must(f.Pools.Publish(f.staff, "p", pool.PublishRequest{Force: true})).Proposals
}

func (f *fair) served(day string) (offers []string) {
	for _, item := range must(f.Pools.Members(f.staff, pool.MembersRequest{Pool: "p", Day: day})).Items {
		offers = append(offers, fmt.Sprint(item.Key, "=", item.Fields["promo"], "/", item.Merchant))
	}
	return offers
}

func TestEachProposalIsToldWhatItFailed(t *testing.T) {
	t.Parallel()
	f := newFair(t)
	f.same(f.send(f.acme, `007=8 008=10.000000001 009=1 010=9 7=1`), "pending | failed cheap | failed cheap | failed rule,cheap | failed catalogue")
	f.same(f.send(f.borg, `007=null 008="x" 009=[1] =1 010=1 010=2`), `refused promo is required | refused promo: "x" is not a number | `+
		"refused promo: give one value, not a list or an object | refused the key is empty | refused the key comes again further on, and the last counts | failed rule")
	f.same(f.list(Filter{}).States, "map[accepted:0 failed:5 pending:1 rejected:0 withdrawn:0]")

	var walked []string
	for paging := (Paging{Limit: 2}); len(walked) == 0 || paging.Cursor != ""; {
		page := must(f.Own(f.acme, "p", Filter{}, paging))
		for _, p := range page.Proposals {
			walked = append(walked, fmt.Sprint(p.Key, ":", p.ID+int64(p.Rivals)+page.Through))
		}
		paging.Cursor = page.Next
	}
	f.same(walked, "[007:0 008:0 009:0 010:0 7:0]")
}

func TestWhatAMerchantCanLearnIsBounded(t *testing.T) {
	t.Parallel()
	f := newFair(t)
	must(0, f.edit(func(c *snapshot.Call) { c.MaxTries, c.MaxKeys, c.Merchants = new(2), new(2), []string{"Acme"} }))
	f.same(f.send(f.acme, "007=1"), "pending")
	f.same(f.send(f.acme, "007=1.0"), "pending")
	f.same(f.send(f.acme, "007=9"), "failed cheap pending")
	must(f.Withdraw(f.acme, "p", "", Withdrawal{Keys: []string{"007"}}))
	f.same(f.send(f.acme, "007=8.5"), "refused this key has used all of its 2 tries; the pool's operators can allow more")
	f.refused(errOf(f.Submit(f.acme, "p", "", offer("008=1 nothing=1"))), fault.ErrConflict, "takes 2")
	f.refused(errOf(f.Submit(f.borg, "p", "", offer("007=1"))), fault.ErrNotFound, "no pool")
	f.refused(errOf(f.List(f.acme, "p", Filter{}, Paging{})), fault.ErrForbidden, "")
	f.same(must(f.Invitations(f.borg)), "[]")

	f.build("sku,price,secrets\n007,10,1\n")
	f.same(errOf(f.Submit(f.acme, "p", "", offer("008=1"))), `pool "p" cannot check proposals until its operators have mended it; nothing was stored`)
	f.refused(errOf(f.Submit(f.staff, "p", "acme", offer("008=1"))), fault.ErrInvalid, `did you mean "secrets"`)
}

func TestOnlyAPublishChangesWhatConsumersPay(t *testing.T) {
	t.Parallel()
	f := newFair(t)
	f.send(f.acme, "007=8 008=9")
	f.send(f.borg, "007=7")
	rivals := f.list(Filter{Key: "007"}).Proposals
	f.same(f.acceptAll(), "&{1 [{1 007 several merchants propose this key; accept one of them by its id} {3 007 several merchants propose this key; accept one of them by its id}]}")
	f.same(must(f.Accept(f.staff, "p", Review{IDs: []int64{rivals[1].ID}})).Decided, "1")
	f.same(f.acceptAll().Skipped, "[{1 007 the proposal of borg is accepted for this key; reject that one first}]")
	f.publish()
	f.same(f.served(""), "[007=7/borg 008=9/acme]")

	seen := f.list(Filter{})
	f.same(f.send(f.acme, "008=9 007=6"), "accepted | pending")
	f.same(f.send(f.acme, "008=9.5"), "pending")
	must(f.Withdraw(f.borg, "p", "", Withdrawal{Keys: []string{"007"}}))
	f.same(must(f.Accept(f.staff, "p", Review{Through: seen.Through})).Decided, "0")
	f.same(must(f.Accept(f.staff, "p", Review{IDs: []int64{rivals[0].ID, rivals[1].ID}})).Decided, "0")
	f.same(f.acceptAll().Decided, "2")
	f.build(strings.Replace(products, "12.50", "11", 1))
	f.same(f.served(""), "[007=7/borg 008=9/acme]")

	effect := f.publish()
	f.same([]any{effect.Failing, *effect.Changes[0].From, *effect.Changes[0].To}, "[1 {borg map[promo:7 ships:<nil>]} {acme map[promo:6 ships:<nil>]}]")
	f.same(f.served(""), "[007=6/acme]")
	f.same(f.served("2026-03-01"), "[007=7/borg 008=9/acme]")
	for _, format := range []export.Format{export.Parquet, export.XLSX, export.JSONLines} {
		var file bytes.Buffer
		must(0, f.snapshots.Export(f.staff, &file, must(f.Pools.Snapshot(f.staff, "p", "", 0)), format, nil))
		if format == export.JSONLines {
			f.same(file.String(), `{"sku":"007","promo":6,"ships":null,"proposed_by":"acme"}`+"\n")
		}
	}
	must(0, f.edit(func(c *snapshot.Call) { c.Fields = []snapshot.Field{{Name: "promo", Type: tags.Int}} }))
	f.same(f.publish().Failing, "2")
}

func TestFilesAreReadAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	f := newFair(t)
	upload := func(text string) (*Receipt, error) {
		return f.Upload(f.acme, "p", "", strings.NewReader(text), FileOptions{})
	}
	f.same(summary(must(upload("June offers\n\nKey;Promo;Ships\n007;7,99 €;31.03.2026\n008;abc;01.04.2026\n;;\n"))), `pending | refused promo: "abc" is not a number with a decimal comma`)
	f.same(f.list(Filter{}).Proposals[0].Fields, "map[promo:7.99 ships:2026-03-31]")
	f.refused(errOf(upload("key,promo,ships\n007,1,01/02/2026\n")), fault.ErrInvalid, "no other value shows which; write numbers like")
	f.refused(errOf(upload("key,price\n007,1\n")), fault.ErrInvalid, `no column "promo"`)
	f.refused(errOf(upload("item,promo\n007,1\n")), fault.ErrInvalid, `no column is named "key"`)
	f.refused(errOf(upload("key,promo\n")), fault.ErrInvalid, "no proposals")
	f.refused(errOf(upload("key,promo\n"+strings.Repeat("007,1\n", MaxBatch+1))), fault.ErrInvalid, "at most 100,000")

	var template bytes.Buffer
	must(0, must(f.Template(f.acme, "p", export.XLSX))(&template))
	book := must(excelize.OpenReader(&template))
	f.same(must(book.GetStyle(must(book.GetColStyle("Sheet1", "A")))).NumFmt, "49")
	must(0, book.SetSheetRow("Sheet1", "A2", &[]any{"008", 12.5 * 0.8, time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC)}))
	f.same(summary(must(upload(must(book.WriteToBuffer()).String()))), "pending")
	f.same(f.list(Filter{Key: "008"}).Proposals[0].Fields, "map[promo:10 ships:2026-04-01]")
}

func TestAFaultyCallIsNotSaved(t *testing.T) {
	t.Parallel()
	f := newFair(t)
	for words, spoil := range map[string]func(*snapshot.Call){
		"deadline needs":             func(c *snapshot.Call) { c.Deadline = time.Time{} },
		"is the name of a tag":       func(c *snapshot.Call) { c.Fields = []snapshot.Field{{Name: "Price", Type: tags.Int}} },
		`"key" is taken`:             func(c *snapshot.Call) { c.Fields = []snapshot.Field{{Name: "key", Type: tags.Int}} },
		`"rule" is taken`:            func(c *snapshot.Call) { c.Conditions = []snapshot.Term{{Name: "rule", Rule: "promo > 1"}} },
		`unknown tag "promo"`:        func(c *snapshot.Call) { c.Fields = nil },
		`owner: "price" is of type`:  func(c *snapshot.Call) { c.Owner = "price" },
		"merchants is an empty list": func(c *snapshot.Call) { c.Merchants = []string{} },
	} {
		f.refused(f.edit(spoil), fault.ErrInvalid, words)
	}
}
