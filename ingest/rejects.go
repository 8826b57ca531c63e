package ingest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/sqltext"
)

const (
	// RejectDays is how long a rejected row is kept.
	RejectDays = 30
	// maxRejectText is the most bytes of it that are.
	maxRejectText = 64 << 10
)

// Reject is a row that was left out.
type Reject struct {
	Arrived time.Time `json:"arrived" doc:"When it was last delivered."`
	Line    uint32    `json:"line" doc:"Where it started in its delivery."`
	Reason  string    `json:"reason" doc:"The first thing wrong with it."`
	Text    string    `json:"text" doc:"The row as it came."`
}

// RejectPage is some of a stream's rejected rows.
type RejectPage struct {
	Count   uint64   `json:"count" doc:"All that are kept, and that match."`
	Rejects []Reject `json:"rejects" nullable:"false" doc:"Newest first."`
}

func (s *stream) rejectsTable() string { return s.table + "_rejects" }

func (s *stream) keepRejects(ctx context.Context, db *clickhouse.DB, b *batch, revision uint64) error {
	var (
		ids, arrived   proto.ColUInt64
		lines          proto.ColUInt32
		reasons, texts proto.ColStr
	)
	now := uint64(s.now().UnixMicro())
	for _, row := range b.rows {
		if row.problem != "" {
			ids, arrived, lines = append(ids, row.id), append(arrived, now), append(lines, uint32(row.line))
			reasons.Append(row.problem)
			texts.Append(strings.ToValidUTF8(row.raw[:min(len(row.raw), maxRejectText)], "\uFFFD"))
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return db.Insert(ctx, s.rejectsTable(), proto.Input{
		{Name: "id", Data: ids}, {Name: "arrived", Data: arrived}, {Name: "line", Data: lines}, {Name: "reason", Data: &reasons}, {Name: "text", Data: &texts},
		{Name: revisionColumn, Data: slices.Repeat(proto.ColUInt64{revision}, len(ids))},
	})
}

// Rejects lists a stream's rejected rows whose reason holds some text.
func (v *Service) Rejects(ctx context.Context, name, reason string, offset, limit int) (RejectPage, error) {
	page := RejectPage{Rejects: []Reject{}}
	s, err := v.find(name)
	if err != nil {
		return page, err
	}
	if _, err := s.current(ctx); err != nil {
		return page, err
	}
	from := fmt.Sprintf("FROM %s FINAL WHERE positionCaseInsensitiveUTF8(reason, %s) > 0", s.rejectsTable(), sqltext.String(reason))
	var (
		reject  Reject
		arrived uint64
	)
	err = s.home.Read(ctx, func(ctx context.Context, on copies.Copy) error {
		page.Rejects = page.Rejects[:0]
		if err := on.Row(ctx, "SELECT count() "+from, &page.Count); err != nil {
			return err
		}
		return on.Each(ctx, fmt.Sprintf("SELECT arrived, line, reason, text %s ORDER BY arrived DESC, line, id LIMIT %d OFFSET %d", from, limit, offset), func() error {
			reject.Arrived = time.UnixMicro(int64(arrived)).In(s.zone)
			page.Rejects = append(page.Rejects, reject)
			return nil
		}, &arrived, &reject.Line, &reject.Reason, &reject.Text)
	})
	return page, err
}
