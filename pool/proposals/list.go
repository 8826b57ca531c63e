package proposals

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/export"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

const maxPage = 10_000

// exportColumns go around the fields, which follow the first three.
var exportColumns = []string{keyColumn, "merchant", "state", "failed", "reason", "submitted", "decider", "id", "rivals"}

// Own lists a merchant's proposals, as the merchant sees them.
func (s *Service) Own(ctx context.Context, name string, filter Filter, paging Paging) (*ProposalPage, error) {
	d, err := s.ownDesk(ctx, name, filter.Merchant)
	if err != nil {
		return nil, err
	}
	filter.Merchant = d.merchant
	page, err := s.page(ctx, name, filter, paging)
	if err != nil {
		return nil, err
	}
	// Even the gaps between ids would tell how much others have proposed.
	for i := range page.Proposals {
		p := &page.Proposals[i]
		p.ID, p.Decider, p.Rivals = 0, "", 0
	}
	return page, nil
}

// List lists every merchant's proposals for a pool.
func (s *Service) List(ctx context.Context, name string, filter Filter, paging Paging) (*ProposalPage, error) {
	if _, err := s.find(ctx, name, auth.ReadPools); err != nil {
		return nil, err
	}
	// First, so that it covers nothing that came after the page.
	through, err := newestID(s.Store.DB(ctx), name)
	if err != nil {
		return nil, fmt.Errorf("read the proposals for pool %q: %w", name, err)
	}
	page, err := s.page(ctx, name, filter, paging)
	if err == nil {
		page.Through = through
	}
	return page, err
}

func (s *Service) page(ctx context.Context, name string, filter Filter, paging Paging) (*ProposalPage, error) {
	if _, err := selection.CheckLimit(&paging.Limit, 0, maxPage); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkText("key", filter.Key, maxValue), checkText("merchant", filter.Merchant, maxName)); err != nil {
		return nil, err
	}
	var counts []struct {
		State string
		Total int
	}
	stateless := Filter{Key: filter.Key, Merchant: filter.Merchant}
	if err := stateless.narrow(rowsOf(s.Store.DB(ctx), name)).Select("state, COUNT(*) AS total").Group("state").Scan(&counts).Error; err != nil {
		return nil, fmt.Errorf("count the proposals for pool %q: %w", name, err)
	}
	page := &ProposalPage{States: map[string]int{Pending: 0, Failed: 0, Accepted: 0, Rejected: 0, Withdrawn: 0}}
	for _, each := range counts {
		if page.States[each.State] = each.Total; filter.State == "" || filter.State == each.State {
			page.Count += each.Total
		}
	}
	var err error
	page.Proposals, page.Next, err = s.read(ctx, name, filter, paging)
	return page, err
}

func (f Filter) narrow(query *gorm.DB) *gorm.DB {
	for column, value := range map[string]string{"state": f.State, "product": tags.Clean(f.Key), "merchant": tags.Key(f.Merchant)} {
		if value != "" {
			query = query.Where(column+" = ?", value)
		}
	}
	return query
}

const countRivals = `(SELECT COUNT(*) FROM proposals AS rival WHERE rival.pool = proposals.pool AND rival.product = proposals.product
	AND rival.merchant <> proposals.merchant AND rival.state IN ('pending', 'accepted')) AS rivals`

func (s *Service) read(ctx context.Context, name string, filter Filter, paging Paging) (found []Proposal, next string, err error) {
	query := filter.narrow(rowsOf(s.Store.DB(ctx), name))
	if paging.Cursor != "" {
		var after []string
		text, err := base64.RawURLEncoding.DecodeString(paging.Cursor)
		if err != nil || json.Unmarshal(text, &after) != nil || len(after) != 2 || strings.ContainsRune(after[0]+after[1], 0) {
			return nil, "", fault.Invalid("that is no cursor of proposals; send the next of the page before")
		}
		query = query.Where("(product, merchant) > (?, ?)", after[0], after[1])
	}
	var rows []*row
	if err := query.Select("proposals.*, " + countRivals).Order("product, merchant").Limit(paging.Limit + 1).Find(&rows).Error; err != nil {
		return nil, "", fmt.Errorf("list the proposals for pool %q: %w", name, err)
	}
	if len(rows) > paging.Limit {
		if rows = rows[:paging.Limit]; len(rows) > 0 {
			text, _ := json.Marshal([]string{rows[len(rows)-1].Product, rows[len(rows)-1].Merchant})
			next = base64.RawURLEncoding.EncodeToString(text)
		}
	}
	zone := time.UTC
	if gen, err := s.Store.Current(ctx); err == nil {
		zone = gen.Zone.Location
	}
	found = make([]Proposal, len(rows))
	for i, r := range rows {
		found[i] = r.public(zone)
	}
	return found, next, nil
}

// Export returns what writes all of a List to a file, a page at a time.
func (s *Service) Export(ctx context.Context, name string, filter Filter, format export.Format) (func(io.Writer) error, error) {
	version, err := s.find(ctx, name, auth.ReadPools)
	if err != nil {
		return nil, err
	}
	counted, err := s.page(ctx, name, filter, Paging{})
	if err != nil {
		return nil, err
	}
	var fields []string
	if version.Proposals != nil {
		fields = fieldNames(version.Proposals.Fields)
	}
	rows := func(emit func([]any) error) error {
		for paging := (Paging{Limit: maxPage}); ; {
			page, next, err := s.read(ctx, name, filter, paging)
			for i := 0; err == nil && i < len(page); i++ {
				err = emit(page[i].cells(fields))
			}
			if paging.Cursor = next; err != nil || next == "" {
				return err
			}
		}
	}
	columns := slices.Concat(exportColumns[:3], fields, exportColumns[3:])
	return func(w io.Writer) error { return export.Write(w, format, columns, rows) }, format.Check(counted.Count)
}

func (p Proposal) cells(fields []string) []any {
	number := func(n int64) json.Number { return json.Number(strconv.FormatInt(n, 10)) }
	cells := []any{p.Key, p.Merchant, p.State}
	for _, field := range fields {
		value := p.Fields[field]
		if whole, isWhole := value.(int64); isWhole {
			value = number(whole)
		}
		cells = append(cells, value)
	}
	return append(cells, p.Failed, p.Reason, p.Submitted.Format(time.RFC3339), p.Decider, number(p.ID), number(int64(p.Rivals)))
}
